// The job of a batch of factorisations or solves, whose units are groups of items.

#include "cpu/job.hpp"
#include "cpu/linalg/lapack_blocks.hpp"
#include "ops/linalg/pivot_checks.hpp"
#include "support/format.hpp"

#include <tuple>
#include <vector>

namespace shoal::cpu {
namespace {

using ops::Lapack;
using ops::System;

enum class Method : std::uint8_t {
  blocks,
  bundles,         ///< Each item goes whole into a slot.
  factor_columns,  ///< One real right-hand side, along the contiguous lines of the factors.
  factor_rows,
};

// With more right-hand sides than a bundle takes, those fill a vector better.
Method method_for(const Lapack& op, const System& system) {
  if (op.factorises()) {
    return std::max(system.m, system.n) <= small_size ? Method::bundles : Method::blocks;
  }
  if (!op.solves() || system.m == 0 || system.m > small_size) {
    return Method::blocks;
  }
  if (system.n == 1 && !op.inverts && !math::is_complex(op.type)) {
    if (system.factors.row_stride == 1 || system.m == 1) {
      return Method::factor_columns;
    }
    if (system.factors.col_stride == 1) {
      return Method::factor_rows;
    }
  }
  return op.items > 2 && (system.n <= 3 || std::max(system.m, system.n) <= 7) ? Method::bundles
                                                                              : Method::blocks;
}

constexpr Index most_columns = 16;

// Tiny items need many turns to fill the time of a division, and large ones must share the L1
// cache.
Index columns_together(Index order) { return order <= 8 ? most_columns : order <= 24 ? 8 : 4; }

/// Groups that start in one bin. Except in blocks, the last may go on into the bins that follow.
/// They depend on the batch alone, so neither do the bits depend on the threads.
struct Stretch {
  const Lapack::Bin* bin;
  Index first;
  Index end;
  Index width;
  Method method;
};

template <class T>
class LapackJob final : public Job {
 public:
  LapackJob(const Lapack& op, Isa isa)
      : op_(op), kernels_(*kernel_set<T>(isa)), bundles_(*bundle_set<T>(isa)), isa_(isa) {
    const auto bins = op.bins();
    stretches_.reserve(bins.size());
    Index next = 0;
    for (std::size_t i = 0; i < bins.size(); ++i) {
      if (next < bins[i].first + bins[i].count) {
        next = add_stretch(bins.subspan(i), next);
      }
    }
  }

  void run(backend::Workers& workers) const override {
    schedule_.run(workers, [&](const Schedule::Share& share, Scratch& scratch) {
      const Stretch& stretch = stretches_[share.segment];
      const Index first = stretch.first + share.begin * stretch.width;
      const Index last = std::min(stretch.end, stretch.first + share.end * stretch.width);
      if (stretch.method != Method::blocks) {
        stretch.method == Method::bundles ? run_bundles(stretch.bin, first, last, scratch)
                                          : run_columns(stretch, first, last, scratch);
        return;
      }
      for (Index item = first; item < last; item += stretch.width) {
        LapackBlocks<T>({kernels_, scratch}, bundles_, share.workers, op_, stretch.bin->shape)
            .run(item, std::min(stretch.width, last - item));
      }
    });
  }

  [[nodiscard]] std::string kernel_name() const override {
    const auto all_use = [&](auto... methods) {
      return (std::ranges::count(stretches_, methods, &Stretch::method) + ...) ==
             std::ssize(stretches_);
    };
    return formatted("{} {}", name_of(isa_),
                     op_.action == Lapack::Action::swap_rows                ? "row swaps"
                     : all_use(Method::bundles)                             ? "an item in each lane"
                     : all_use(Method::blocks)                              ? "blocks"
                     : all_use(Method::factor_columns, Method::factor_rows) ? "one column"
                                                                            : "lanes and blocks");
  }

 private:
  // Returns the first item that is left.
  Index add_stretch(std::span<const Lapack::Bin> bins, Index first) {
    const System& system = bins.front().shape;
    const Method method = method_for(op_, system);
    const bool in_blocks = method == Method::blocks;
    const Index width = in_blocks ? LapackBlocks<T>::group_size(op_, system, bundles_)
                        : method == Method::bundles ? bundles_.slots
                                                    : columns_together(system.m);
    Index end = bins.front().first + bins.front().count;
    const Index full = first + round_up(end - first, width);
    for (const Lapack::Bin& bin : bins.subspan(1)) {
      if (in_blocks || end == full || method_for(op_, bin.shape) != method ||
          bin.shape.transposed != system.transposed ||
          bin.shape.factors.conjugate != system.factors.conjugate) {
        break;
      }
      end = std::min(full, end + bin.count);
    }
    stretches_.push_back({bins.data(), first, end, width, method});
    // A bundle that is short of items takes as long as a full one.
    const Index groups = ceil_div(end - first, width);
    const ops::Cost cost =
        op_.cost({system, first, method == Method::bundles ? groups * width : end - first});
    schedule_.add(groups, Schedule::time_of(cost, op_.type, 1.25),
                  in_blocks ? Schedule::Sharing::by_all : Schedule::Sharing::none);
    return end;
  }

  [[gnu::noinline]] void run_columns(const Stretch& stretch, Index begin, Index end,
                                     Scratch& scratch) const {
    const bool by_rows = stretch.method == Method::factor_rows;
    const Lapack::Bin* bin = stretch.bin;
    // NOLINTBEGIN(*-member-init): they are filled as far as they are used
    std::array<typename ColumnSystems<T>::Item, most_columns> items;
    std::array<const System*, most_columns> systems;
    std::array<T*, most_columns> factors;
    std::array<T*, most_columns> given;
    std::array<std::int32_t*, most_columns> pivots;
    // NOLINTEND(*-member-init)
    bool all_contiguous = true;
    for (Index first = begin; first < end; first += stretch.width) {
      const Index count = std::min(stretch.width, end - first);
      // A group has the shapes of the one before if both lie within one bin.
      const bool as_before =
          first > begin && first + count <= bin->end() && systems[0] == &bin->shape;
      for (Index i = 0; i < count && !as_before; ++i) {
        while (first + i >= bin->end()) {
          ++bin;
        }
        const System& system = *(systems[i] = &bin->shape);
        items[i].order = system.m;
        items[i].ld = by_rows ? system.factors.row_stride : system.factors.col_stride;
        all_contiguous &= system.m == 1 || system.x.row_stride == 1;
      }
      op_.factors.write_out(first, count, factors.data());
      op_.x.write_out(first, count, given.data());
      op_.pivots.write_out(first, count, pivots.data());
      for (Index i = 0; i < count; ++i) {
        std::tie(items[i].factors, items[i].x, items[i].pivots) =
            std::tie(factors[i], given[i], pivots[i]);
      }
      const auto each_row = [&](const auto& visit) {
        for (Index i = 0; i < count && !all_contiguous; ++i) {
          for (Index row = 0; row < items[i].order; ++row) {
            visit(given[i][row * systems[i]->x.row_stride], items[i].x[row]);
          }
        }
      };
      Scratch::Frame frame(scratch);
      for (Index i = 0; i < count && !all_contiguous; ++i) {
        items[i].x = frame.take<T>(items[i].order);
      }
      each_row([](T theirs, T& own) { own = theirs; });
      bundles_.solve_columns({std::span(items).first(count), by_rows, op_.is_cholesky(),
                              stretch.bin->shape.transposed});
      each_row([](T& theirs, T own) { theirs = own; });
      for (Index i = 0; i < count && op_.finds_zeros; ++i) {
        *static_cast<std::int32_t*>(op_.info[first + i]) =
            ops::first_zero_pivot<T>(factors[i], *systems[i]);
      }
    }
  }

  // It is not inlined, so that its bundle is not on the stack beneath the blocks' own.
  [[gnu::noinline]] void run_bundles(const Lapack::Bin* bin, Index begin, Index end,
                                     Scratch& scratch) const {
    const int slots = bundles_.slots;
    Bundle<T> bundle;  // NOLINT(*-member-init): each kernel reads only what is set for it
    bundle.transposed = bin->shape.transposed;
    bundle.conjugate = bin->shape.factors.conjugate;
    bundle.inverts = op_.inverts;
    bundle.screens_pivots = op_.finds_lost_pivots;
    const Lapack::Bin* reported = bin;
    for (Index first = begin; first < end; first += slots) {
      const int count = static_cast<int>(std::min<Index>(slots, end - first));
      if (first == begin || first + count > bin->first + bin->count) {
        describe(bin, first, count, bundle);
      }
      const auto list = [&]<class U>(const ops::Addresses& addresses,
                                     std::array<U*, max_slots>& pointers) {
        addresses.write_out(first, count, pointers.data());
        std::fill(pointers.begin() + count, pointers.begin() + slots, pointers[count - 1]);
      };
      bundle.count = count;
      list(op_.x, bundle.x.data);
      if (!op_.is_cholesky()) {
        list(op_.pivots, bundle.pivots);
      }
      Index room = bundle_room(bundle.x.most_rows(), bundle.x.most_cols());
      if (op_.solves()) {
        list(op_.factors, bundle.factors.data);
        room += bundle_room(bundle.x.most_rows(), bundle.x.most_rows());
      }
      Scratch::Frame frame(scratch);
      bundle.room = frame.take<T>(room * slots);
      kernel_for(bundles_, op_.action)(bundle);
      if (op_.writes_info()) {
        report(reported, first, bundle);
      }
    }
  }

  // It moves `bin` on to that of the last item which it has had to look at.
  void report(const Lapack::Bin*& bin, Index first, const Bundle<T>& bundle) const {
    const auto system = [&](int slot) -> const System& {
      while (first + slot >= bin->first + bin->count) {
        ++bin;
      }
      return bin->shape;
    };
    for (int slot = 0; slot < bundle.count; ++slot) {
      *static_cast<std::int32_t*>(op_.info[first + slot]) =
          op_.finds_zeros ? ops::first_zero_pivot<T>(bundle.factors.data[slot], system(slot))
          : bundle.info[slot] != 0 && op_.finds_lost_pivots
              ? ops::first_lost_pivot<T>(bundle.x.data[slot], system(slot))
              : bundle.info[slot];
    }
  }

  void describe(const Lapack::Bin* bin, Index first, int count, Bundle<T>& bundle) const {
    for (int slot = 0; slot < bundles_.slots; ++slot) {
      while (first + std::min(slot, count - 1) >= bin->first + bin->count) {
        ++bin;
      }
      const System& system = bin->shape;
      bundle.x.describe(slot, system.m, system.n, system.x);
      if (op_.solves()) {
        bundle.factors.describe(slot, system.m, system.m, system.factors);
      }
    }
  }

  const Lapack& op_;
  const KernelSet<T>& kernels_;
  const BundleSet<T>& bundles_;
  std::vector<Stretch> stretches_;
  Schedule schedule_;  // with a segment for each of those
  Isa isa_;
};

}  // namespace

void prepare(const Lapack& op, Isa isa, Prepared& prepared) {
  math::visit_element(op.type, [&]<class T>(T) { prepared.make<LapackJob<T>>(op, isa); });
}

}  // namespace shoal::cpu
