// The job of a batch of factorisations or solves, whose units are groups of items.

#include "cpu/job.hpp"
#include "cpu/linalg/lapack_blocks.hpp"
#include "ops/linalg/pivot_checks.hpp"
#include "support/format.hpp"

#include <vector>

namespace shoal::cpu {
namespace {

using ops::Lapack;
using ops::System;

// Whether each item goes whole into a slot. With more right-hand sides those fill a vector better.
bool fits_bundle(const Lapack& op, const System& system) {
  if (op.factorises()) {
    return std::max(system.m, system.n) <= small_size;
  }
  return op.solves() && system.m > 0 && system.m <= small_size &&
         (op.items > 2 ? system.n <= 3 || std::max(system.m, system.n) <= 7
                       : system.n == 1 && !math::is_complex(op.type));
}

/// Groups that start in one bin. In bundles, the last may go on into the bins that follow. They
/// depend on the batch alone, so neither do the bits depend on the threads.
struct Stretch {
  const Lapack::Bin* bin;
  Index first;
  Index end;
  Index width;
  bool bundled;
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
      if (stretch.bundled) {
        run_bundles(stretch.bin, first, last, scratch);
        return;
      }
      for (Index item = first; item < last; item += stretch.width) {
        LapackBlocks<T>({kernels_, scratch}, bundles_, share.workers, op_, stretch.bin->shape)
            .run(item, std::min(stretch.width, last - item));
      }
    });
  }

  [[nodiscard]] std::string kernel_name() const override {
    const auto bundled = std::ranges::count_if(stretches_, &Stretch::bundled);
    return formatted("{} {}", name_of(isa_),
                     op_.action == Lapack::Action::swap_rows ? "row swaps"
                     : bundled == std::ssize(stretches_)     ? "an item in each lane"
                     : bundled == 0                          ? "blocks"
                                                             : "lanes and blocks");
  }

 private:
  // Returns the first item that is left.
  Index add_stretch(std::span<const Lapack::Bin> bins, Index first) {
    const System& system = bins.front().shape;
    const bool bundled = fits_bundle(op_, system);
    const Index width =
        bundled ? bundles_.slots : LapackBlocks<T>::group_size(op_, system, bundles_);
    Index end = bins.front().first + bins.front().count;
    const Index full = first + round_up(end - first, width);
    for (const Lapack::Bin& bin : bins.subspan(1)) {
      if (!bundled || end == full || !fits_bundle(op_, bin.shape) ||
          bin.shape.transposed != system.transposed ||
          bin.shape.factors.conjugate != system.factors.conjugate) {
        break;
      }
      end = std::min(full, end + bin.count);
    }
    stretches_.push_back({bins.data(), first, end, width, bundled});
    // A bundle that is short of items takes as long as a full one.
    const Index groups = ceil_div(end - first, width);
    const ops::Cost cost = op_.cost({system, first, bundled ? groups * width : end - first});
    schedule_.add(groups, Schedule::time_of(cost, op_.type, 1.25),
                  bundled ? Schedule::Sharing::none : Schedule::Sharing::by_all);
    return end;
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
