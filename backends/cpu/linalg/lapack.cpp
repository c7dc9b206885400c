// Cuts a batch of factorisations or solves into groups of items, and shares those among threads.

#include "cpu/linalg/lapack.hpp"

#include "cpu/isa.hpp"
#include "cpu/linalg/lapack_blocks.hpp"
#include "cpu/thread_scratch.hpp"
#include "ops/linalg/pivot_checks.hpp"
#include "support/format.hpp"
#include "support/host/platform.hpp"

#include <cmath>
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
         (op.items() > 2 ? system.n <= 3 || std::max(system.m, system.n) <= 7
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
  double cost_before;
  double cost_each;  ///< Of a group, in multiply-adds of doubles.

  [[nodiscard]] Index groups() const { return ceil_div(end - first, width); }
};

template <class T>
class LapackRunner {
 public:
  LapackRunner(const Lapack& op, Isa isa)
      : op_(op), kernels_(*kernel_set<T>(isa)), bundles_(*bundle_set<T>(isa)) {
    const auto bins = op.bins();
    stretches_.reserve(bins.size());
    Index next = 0;
    for (std::size_t i = 0; i < bins.size(); ++i) {
      if (next < bins[i].first + bins[i].count) {
        next = add_stretch(bins.subspan(i), next);
      }
    }
  }

  void run(backend::Workers& workers) const {
    constexpr double least_task = 40e3;
    constexpr double longest_brief = 4e6;
    const int threads = workers.threads();
    // A group that is too much for one thread is computed by all.
    const auto is_shared = [&](const Stretch& stretch) {
      return threads > 1 && !stretch.bundled && stretch.cost_each > longest_brief &&
             stretch.cost_each * threads > total_ / 2;
    };
    for (const Stretch& stretch : stretches_) {
      if (is_shared(stretch)) {
        const ThreadScratch scratch;
        run_groups(stretch, 0, stretch.groups(), *scratch, workers);
      }
    }
    auto tasks = static_cast<Index>(std::clamp(total_ / least_task, 1.0, 1.0 * threads));
    if (threads > 1 && tasks == threads) {
      tasks *= static_cast<Index>(std::clamp(total_ / (3 * least_task * threads), 1.0, 8.0));
    }
    const bool brief = total_ < longest_brief * threads;
    workers.parallel(tasks, brief ? backend::Duration::brief : backend::Duration::unknown,
                     [&](Index task) {
                       const ThreadScratch scratch;
                       for (const Stretch& stretch : stretches_) {
                         const Index begin = first_group(stretch, task, tasks);
                         const Index end = first_group(stretch, task + 1, tasks);
                         if (begin < end && !is_shared(stretch)) {
                           run_groups(stretch, begin, end, *scratch, backend::Serial::instance());
                         }
                       }
                     });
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
    const double elements = static_cast<double>(system.m) *
                            static_cast<double>(system.n + (op_.solves() ? system.m : 0));
    const double item =
        100 + (op_.arithmetic(system) * (detail::is_complex<T> ? 2 : 1) + 10 * elements) *
                  sizeof(T) / sizeof(double);
    const Stretch& added = stretches_.emplace_back(
        Stretch{bins.data(), first, end, width, bundled, total_,
                item * static_cast<double>(bundled ? width : std::min(width, end - first))});
    total_ += added.cost_each * static_cast<double>(added.groups());
    return end;
  }

  [[nodiscard]] Index first_group(const Stretch& stretch, Index task, Index tasks) const {
    const double boundary = total_ * static_cast<double>(task) / static_cast<double>(tasks);
    const double groups = (boundary - stretch.cost_before) / stretch.cost_each + 0.5;
    return task == tasks
               ? stretch.groups()
               : static_cast<Index>(std::clamp(groups, 0.0, static_cast<double>(stretch.groups())));
  }

  void run_groups(const Stretch& stretch, Index begin, Index end, Scratch& scratch,
                  backend::Workers& workers) const {
    const Index first = stretch.first + begin * stretch.width;
    const Index last = std::min(stretch.end, stretch.first + end * stretch.width);
    if (stretch.bundled) {
      run_bundles(stretch.bin, first, last, scratch);
      return;
    }
    for (Index item = first; item < last; item += stretch.width) {
      LapackBlocks<T>({kernels_, scratch}, bundles_, workers, op_, stretch.bin->shape)
          .run(item, std::min(stretch.width, last - item));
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
        auto cursor = cursor_at<U>(addresses, first);
        for (int slot = 0; slot < slots; ++slot) {
          pointers[slot] = slot < count ? cursor.next() : pointers[count - 1];
        }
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
    auto info = cursor_at<std::int32_t>(op_.info, first);
    for (int slot = 0; slot < bundle.count; ++slot) {
      *info.next() = op_.finds_zeros
                         ? ops::first_zero_pivot<T>(bundle.factors.data[slot], system(slot))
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
  double total_ = 0;
};

}  // namespace

void compute(const Lapack& op, Isa isa, backend::Workers& workers) {
  const platform::StandardFloatMode float_mode;
  math::visit_element(op.type, [&]<class T>(T) { LapackRunner<T>(op, isa).run(workers); });
}

std::string kernel_name(const Lapack& op, Isa isa) {
  const auto bundled = std::ranges::count_if(
      op.bins(), [&](const Lapack::Bin& bin) { return fits_bundle(op, bin.shape); });
  return formatted("{} {}", name_of(isa),
                   op.action == Lapack::Action::swap_rows ? "row swaps"
                   : bundled == std::ssize(op.bins())     ? "an item in each lane"
                   : bundled == 0                         ? "blocks"
                                                          : "lanes and blocks");
}

}  // namespace shoal::cpu
