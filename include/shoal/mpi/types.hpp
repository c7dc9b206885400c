#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/detail/range.hpp>
#include <shoal/device.hpp>
#include <shoal/index.hpp>

#include <exception>
#include <initializer_list>
#include <utility>
#include <vector>

// The types of <shoal/mpi.hpp>, none of which needs MPI.
namespace shoal::mpi {

/// What `allreduce` does with the ranks' elements. Complex numbers have only `sum`.
enum class Reduction {
  sum,      ///< Adds them.
  product,  ///< Multiplies them.
  min,      ///< Takes the least.
  max,      ///< Takes the greatest.
};

/// How many elements each rank has: one number for all, or a range with one for each.
class Counts {
 public:
  /// The same on every rank.
  template <detail::IntegerLike I>
  Counts(I each) : values_{static_cast<Index>(each)}, uniform_(true) {}
  /// By rank, in braces.
  Counts(std::initializer_list<AnyIndex> by_rank) : values_(by_rank.begin(), by_rank.end()) {}
  /// By rank.
  template <std::ranges::input_range R>
    requires detail::IntegerLike<detail::RangeValue<R>>
  Counts(const R& by_rank) {
    for (const auto& count : by_rank) {
      values_.push_back(AnyIndex{count});
    }
  }

  /// With one for each of `ranks`, unless it was made of a range of another length.
  [[nodiscard]] std::vector<Index> by_rank(int ranks) const {
    return uniform_ ? std::vector<Index>(static_cast<std::size_t>(ranks), values_.front())
                    : values_;
  }

 private:
  std::vector<Index> values_;
  bool uniform_ = false;
};

/// What `receive` got.
struct Received {
  Index count = 0;  ///< In elements.
  int source = 0;   ///< The rank that sent it.
  int tag = 0;      ///< Its tag.
};

/// A rank's share of its node.
struct Placement {
  Device device;            ///< The device that it is to use.
  int node_rank = 0;        ///< Its number among the node's ranks.
  int node_size = 1;        ///< How many ranks the node has.
  int ranks_on_device = 1;  ///< How many of them use its device, itself included.
  int threads = 1;          ///< The threads of its compute pool.
};

/// A second base of each error that has come from a rank, this one included. The first is
/// `InvalidArgument`, `OutOfMemory` and so on as on that rank, or `Error` for any other exception.
class SHOAL_API RankFailure {
 public:
  /// The rank that failed; the lowest, if several did.
  [[nodiscard]] int rank() const noexcept { return rank_; }
  /// What this rank itself failed with, as it was thrown; null if it did not fail.
  [[nodiscard]] std::exception_ptr cause() const noexcept { return cause_; }

 protected:
  /// Only Shoal makes these.
  RankFailure(int rank, std::exception_ptr cause) noexcept : rank_(rank) {
    cause_ = std::move(cause);
  }

 private:
  int rank_;
  std::exception_ptr cause_;
};

/// Whether the running MPI is given the memory of such a device directly. `SHOAL_MPI_GPU_AWARE`
/// decides if it is set; else the MPI is asked, so it must have been initialised.
SHOAL_API bool is_gpu_aware(const Device& device);

}  // namespace shoal::mpi
