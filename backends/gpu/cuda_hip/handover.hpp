#pragma once

#include "gpu/cuda_hip/stream.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

// What every route to a vendor's library shares.
namespace shoal::SHOAL_VENDOR {

// The libraries have failed where a grid's second or third dimension went past 65,535. A batch
// takes one of those for each item, so a longer one is split. A size takes one for each tile, and
// the narrowest tiles have 8 columns.
inline constexpr Index most_items = 65535;
inline constexpr Index most_size = 8 * most_items;

/// The route that the environment sets for all sizes, if it does.
std::optional<cuda_hip::Route> forced_route();

/// The vendor's complex types are aligned to their whole size.
bool is_aligned(const ops::Addresses& addresses, math::ElementType type);

/// False if the library has no handle to give, or refuses the call; nothing was queued then. Throws
/// for any other failure, and names the route.
bool try_library(Stream& stream, const cuda_hip::LibraryCall& call, char* tables,
                 const std::string& route);

/// The items [first, end) of an operation.
template <class Op>
std::vector<typename Op::Bin> bins_between(const Op& op, Index first, Index end) {
  std::vector<typename Op::Bin> bins;
  for (const auto& bin : op.bins()) {
    const Index from = std::max(first, bin.first);
    if (const Index to = std::min(end, bin.first + bin.count); from < to) {
      bins.push_back({bin.shape, from, to - from});
    }
  }
  return bins;
}

/// Has Shoal's kernels do the items from `first` on, which the library did not take.
template <class Op>
void finish_with_kernels(Stream& stream, const Op& whole, Index first) {
  std::ignore = cudaGetLastError();
  Op rest = whole;
  rest.many_bins = bins_between(whole, first, whole.items);
  stream.issue(gpu::plan(rest));
}

}  // namespace shoal::SHOAL_VENDOR
