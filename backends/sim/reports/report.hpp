#pragma once

#include "sim/memory/ledger.hpp"
#include "sim/order/history.hpp"

#include <optional>
#include <string>
#include <vector>

// What sim says about each mistake. A report holds no address, so it is the same on every run. They
// need the ledger's lock.
namespace shoal::sim::report {

/// An operand, and which of its items is meant if that is known.
struct Operand {
  Access access;
  std::optional<Index> item = std::nullopt;
};

/// Such as "gemm at solver.cpp:42". It alone needs no lock.
std::string name_and_place(const Call& call);

std::string race(const Conflict& conflict, const Access& later, const Allocation& memory);
std::string used_too_early(const Access& access, const Allocation& memory);
std::string use_after_release(const Operand& operand, const Allocation& memory, Range bytes);
std::string released_in_use(const Conflict& conflict, const Allocation& memory);
std::string double_free(const Allocation& memory, SourceLocation where, const QueueRecord& queue);
std::string out_of_bounds(const Operand& operand, const Allocation& memory, Range bytes);
/// For an address of a simulated device that is near no allocation.
std::string no_buffer(const Operand& operand);
/// For pageable memory that the process does not have.
std::string unmapped(const Operand& operand);
std::string pageable_operand(const Operand& operand);
std::string foreign_operand(const Operand& operand, const Allocation& memory);
std::string unwritten(const Operand& operand, const Allocation& memory, Range bytes);
std::string overlap(const Operand& first, const Operand& second, const Allocation& memory,
                    Range bytes);
/// `span` is that of the whole operand.
std::string changed_by_host(const Access& access, const Allocation& memory, Range span,
                            Range bytes);
std::string kernel_wrote_input(const Call& kernel, const Allocation& memory, Range bytes);

// In the rest, `memory` is the allocation that holds the address or is nearest, if there is one.
std::string kernel_overran(const Call& kernel, const Allocation* memory, Range bytes);
std::string kernel_strayed(const Call& kernel, const Allocation* memory, Address address);
std::string host_touched_device(const Allocation* memory, Address address);
std::string host_overran(const Allocation& memory, Address address);
/// `pending` is null if another thread has run it since the fault.
std::string host_raced(const Access* pending, const Allocation* memory, Address address);
std::string leaks(const std::vector<const Allocation*>& allocations);

}  // namespace shoal::sim::report
