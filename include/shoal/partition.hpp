#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/detail/range.hpp>
#include <shoal/device.hpp>
#include <shoal/index.hpp>

#include <span>
#include <vector>

// Shares a batch of mixed sizes among ranks or devices. It needs no MPI, and the same arguments
// give the same result in every process.
namespace shoal {

/// Which items may form a part.
enum class Split {
  balanced,    ///< Any, for the most even shares.
  contiguous,  ///< A run of neighbours, as `gather` and `scatter` need.
};

/// Roughly what a level-3 call or a factorisation spends on an item whose output is `rows` x
/// `cols`, with sums of `depth` terms. It counts arithmetic, traffic and a fixed overhead, in no
/// set unit.
SHOAL_API double item_cost(AnyIndex rows, AnyIndex cols, AnyIndex depth);

/// An assignment of items to parts.
class SHOAL_API Partition {
 public:
  /// Equal shares, for `parts` ranks. `costs` has a finite number, 0 or more, for each item.
  Partition(std::span<const double> costs, AnyIndex parts, Split split = Split::balanced);
  /// Shares in proportion to `speeds`, one for each part. One of speed 0 gets nothing.
  Partition(std::span<const double> costs, std::span<const double> speeds,
            Split split = Split::balanced);
  /// Shares for devices of one type, in proportion to their multiprocessors.
  Partition(std::span<const double> costs, std::span<const Device> devices,
            Split split = Split::balanced);

  /// The number of parts.
  [[nodiscard]] Index size() const noexcept { return std::ssize(items_); }
  /// A part's items, in rising order.
  [[nodiscard]] std::span<const Index> items(AnyIndex part) const;
  /// The time of the slowest part over that of a perfect share: 1 at best.
  [[nodiscard]] double imbalance() const noexcept { return imbalance_; }

  /// A part's elements of a range that has one for each item, such as its matrices.
  template <std::ranges::random_access_range R>
  [[nodiscard]] std::vector<detail::RangeValue<R>> select(const R& all, AnyIndex part) const {
    require_length(std::ranges::distance(all));
    std::vector<detail::RangeValue<R>> chosen;
    chosen.reserve(items(part).size());
    for (const Index item : items(part)) {
      chosen.push_back(std::ranges::begin(all)[item]);
    }
    return chosen;
  }

 private:
  void require_length(Index length) const;

  std::vector<std::vector<Index>> items_;
  Index count_ = 0;
  double imbalance_ = 1;
};

}  // namespace shoal
