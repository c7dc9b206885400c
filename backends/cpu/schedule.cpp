#include "cpu/schedule.hpp"

#include "cpu/multiply/driver.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::cpu {
namespace {

// Costs are in double-precision multiply-adds, of which a core does some twenty in a nanosecond.
constexpr double cost_per_element = 4;
constexpr double cost_per_product = 100;
constexpr double least_task = 40e3;  // a few times what it takes to bring in a spinning thread
constexpr double least_part = 400e3;
constexpr double longest_brief = 4e6;
constexpr Index tasks_per_thread = 8;

double bytes_of(const ops::Level3& op, const ops::Bin& bin) {
  const ops::Shape& shape = bin.shape;
  const auto m = static_cast<double>(shape.m);
  const auto n = static_cast<double>(shape.n);
  const Index products = op.first_product(bin.first + bin.count) - op.first_product(bin.first);
  const bool has_b = !math::is_triangular(shape.a_structure) &&
                     (shape.c_structure == math::Structure::general || op.mirrored);
  return static_cast<double>(math::size_of(op.c_type)) *
         (static_cast<double>(bin.count) * m * n + static_cast<double>(products) *
                                                       static_cast<double>(shape.inputs.k) *
                                                       (has_b ? m + n : m));
}

}  // namespace

Schedule::Schedule(const ops::Level3& op, int threads) : op_(op), threads_(threads) {
  const auto bins = op.bins();
  for (const ops::Bin& bin : bins) {
    total_ += cost(bin);
    bytes_ += bytes_of(op, bin);
    if (bins.size() > 1) {
      ends_.push_back(total_);
    }
  }
  const auto most = static_cast<double>(threads == 1 ? 1 : threads * tasks_per_thread);
  tasks_ = static_cast<Index>(std::clamp(total_ / least_task, 1.0, most));
  // Each thread gets as many, and no more than it needs to make up for another's delay.
  if (tasks_ > threads) {
    tasks_ =
        threads *
        std::max<Index>(1, static_cast<Index>(std::min(most, total_ / (3 * least_task))) / threads);
  }
  if (bins.size() == 1) {
    tasks_ = std::min(tasks_, bins[0].count * parts(bins[0], total_));
  }
}

backend::Duration Schedule::duration() const {
  return total_ < longest_brief * threads_ ? backend::Duration::brief : backend::Duration::unknown;
}

double Schedule::cost(const ops::Bin& bin) const {
  const ops::Shape& shape = bin.shape;
  const Index first = op_.first_product(bin.first);
  const Index products = op_.first_product(bin.first + bin.count) - first;
  const auto m = static_cast<double>(shape.m);
  const auto n = static_cast<double>(shape.n);
  // Products of mixed shapes are judged by their first.
  const auto k = static_cast<double>(products > 0 ? op_.inputs(shape, first).k : 0);
  const bool halved = math::is_triangular(shape.a_structure) ||
                      (shape.c_structure != math::Structure::general && !op_.mirrored);
  const double arithmetic = m * n * k * (halved ? 0.5 : 1) * (math::is_complex(op_.c_type) ? 2 : 1);
  const double width = static_cast<double>(math::size_of(op_.c_type)) / sizeof(double);
  return static_cast<double>(products) *
             (width * (arithmetic + cost_per_element * (m + n) * k) + cost_per_product) +
         static_cast<double>(bin.count) * width * cost_per_element * m * n;
}

// Each part packs operands of its own, so an item is cut only as far as the balance needs.
Index Schedule::parts(const ops::Bin& bin, double bin_cost) const {
  const double item = bin_cost / static_cast<double>(bin.count);
  const double threads_worth = item / total_ * threads_;
  // Whole, a small output sums its products in registers; in parts it would get other bits.
  const bool sums_in_registers =
      (!op_.starts.empty() || op_.mirrored) && std::max(bin.shape.m, bin.shape.n) <= small_size;
  if (threads_worth <= 0.25 || sums_in_registers) {
    return 1;
  }
  const double wanted = std::min<double>(std::ceil(4 * threads_worth), threads_);
  return static_cast<Index>(std::max(1.0, std::min(wanted, item / least_part)));
}

double Schedule::boundary(Index task) const {
  return task == tasks_ ? total_ : total_ * static_cast<double>(task) / static_cast<double>(tasks_);
}

void Schedule::for_each_share(Index task, detail::FunctionRef<const Share&> visit) const {
  const auto bins = op_.bins();
  const double low = boundary(task);
  const double high = boundary(task + 1);
  for (auto i = static_cast<std::size_t>(std::ranges::lower_bound(ends_, low) - ends_.begin());
       i < bins.size(); ++i) {
    const double start = i == 0 ? 0 : ends_[i - 1];
    const double end = ends_.empty() ? total_ : ends_[i];
    if (start > high) {
      break;
    }
    const Index part_count = parts(bins[i], end - start);
    const Index units = bins[i].count * part_count;
    // Neighbouring tasks get the same answer for the boundary between them.
    const auto unit_at = [&](Index at_task, double cost) -> Index {
      if (at_task == 0 || at_task == tasks_) {
        return at_task == 0 ? 0 : units;
      }
      const double share = cost >= end ? 1 : cost <= start ? 0 : (cost - start) / (end - start);
      return std::min<Index>(units, std::llround(share * static_cast<double>(units)));
    };
    if (const Share share{bins[i], part_count, unit_at(task, low), unit_at(task + 1, high)};
        share.begin < share.end) {
      visit(share);
    }
  }
}

}  // namespace shoal::cpu
