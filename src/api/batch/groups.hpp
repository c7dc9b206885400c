#pragma once

#include <shoal/arguments.hpp>

#include <array>
#include <span>

// Runs BLAS calls whose arguments have passed their checks.
namespace shoal::batch {

/// Items that share all but their addresses.
struct Group {
  /// Of the operands in their order, the output last, for an item whose pointers are all null. A
  /// vector with a negative increment starts past its pointer.
  std::array<detail::View, 3> views{};
  std::size_t operands = 0;
  Side side{};
  Uplo uplo{};
  Diag diag{};
  const void* alpha = nullptr;
  const void* beta = nullptr;  // if the routine has one
  Index size = 0;
};

using Addresses = std::array<const void*, 3>;
using Strides = std::array<Index, 3>;

void run_strided(detail::Routine routine, detail::ElementType type, const Group& group,
                 const Addresses& first, const Strides& strides);

/// Each of `lists` is an array with a pointer for each item, group after group.
void run_groups(detail::Routine routine, detail::ElementType type, std::span<const Group> groups,
                const Addresses& lists);

}  // namespace shoal::batch
