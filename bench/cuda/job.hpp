#pragma once

#include <shoal/shoal.hpp>

#include <optional>

#include "cuda/tiled.hpp"
#include "cuda/values.hpp"

namespace shoal::bench {

/// A cell's operands in a device's own memory, and Shoal's call on them.
template <class T>
class Job {
 public:
  Job(Queue& queue, const Cell& cell, Index tiles)
      : queue_(queue),
        cell_(cell),
        tiles_(tiles),
        matrices_{Tiled<T>{queue, tile_values<T>(cell, Operand::a), tiles},
                  Tiled<T>{queue, tile_values<T>(cell, Operand::b), tiles},
                  Tiled<T>{queue, tile_values<T>(cell, Operand::c), tiles}} {
    if (cell.routine == Routine::getrf || cell.routine == Routine::getrs) {
      pivots_.emplace(queue, tile_pivots(cell, 0), tiles);
    }
    // Mixed sizes and fused functions take the host a while to prepare, which a plan does once.
    if (cell.is_mixed()) {
      const auto views = [&](Operand operand) { return list(operand); };
      plan_ = queue.plan([&] { call_with(views); });
    } else if (cell.routine == Routine::solve || cell.routine == Routine::inverse ||
               cell.routine == Routine::density) {
      plan_ = queue.plan([&] { call_strided(); });
    }
  }

  [[nodiscard]] Queue& queue() const { return queue_; }
  [[nodiscard]] const Cell& cell() const { return cell_; }
  [[nodiscard]] Index tiles() const { return tiles_; }
  [[nodiscard]] Index count() const { return std::ssize(orders_) * tiles_; }
  [[nodiscard]] Tiled<T>& matrices(Operand operand) {
    return matrices_.at(static_cast<std::size_t>(operand));
  }

  /// Calls `visit(order, use, first element)` for each item of an operand.
  template <class Visit>
  void for_each_item(Operand operand, const Visit& visit) {
    std::vector<Use> uses;
    uses.reserve(orders_.size());
    for (const Index n : orders_) {
      uses.push_back(use_of(cell_, operand, n));
    }
    T* item = matrices(operand).data();
    for (Index tile = 0; tile < tiles_; ++tile) {
      for (std::size_t i = 0; i < uses.size(); item += uses[i++].elements()) {
        visit(orders_[i], uses[i], item);
      }
    }
  }

  /// Neither of these blocks.
  void reset() { std::ranges::for_each(matrices_, &Tiled<T>::reset); }
  void call() { plan_ ? queue_.run(*plan_) : call_strided(); }

 private:
  static Matrix<T> view(const Use& use, T* first) {
    return use.row_major ? row_major(first, use.rows, use.cols)
                         : col_major(first, use.rows, use.cols);
  }

  std::vector<Matrix<T>> list(Operand operand) {
    std::vector<Matrix<T>> views;
    for_each_item(operand,
                  [&](Index, const Use& use, T* first) { views.push_back(view(use, first)); });
    return views;
  }

  void call_strided() {
    call_with([&](Operand operand) {
      const Use use = use_of(cell_, operand, cell_.order);
      return strided(view(use, matrices(operand).data()), use.elements(), count());
    });
  }

  template <class Views>
  void call_with(const Views& views) {
    const auto a = views(Operand::a);
    const auto b = views(Operand::b);
    const auto c = views(Operand::c);
    switch (cell_.routine) {
      case Routine::gemm: return gemm(queue_, 1, a, b, 1, c);
      case Routine::syrk: return syrk(queue_, Uplo::lower, 1, a, 1, c);
      case Routine::trsm: return trsm(queue_, Side::left, Uplo::lower, Diag::non_unit, 1, a, c);
      case Routine::potrf: return potrf(queue_, Uplo::lower, c, info_.span());
      case Routine::getrf: return getrf(queue_, c, pivots_->span(), info_.span());
      case Routine::potrs: return potrs(queue_, Uplo::lower, a, c);
      case Routine::getrs: return getrs(queue_, Op::none, a, pivots_->span(), c);
      case Routine::solve: return solve(queue_, a, c, c, info_.span());
      case Routine::inverse: return inverse(queue_, a, c, info_.span());
      case Routine::density: break;
    }
    if constexpr (std::is_floating_point_v<T>) {
      const auto density = [](auto& result, auto covariance, auto x) {
        const auto l = cholesky(covariance);
        const auto y = solve_triangular(Uplo::lower, l, x);
        result = -0.5 * dot(y, y) - sum(log(diagonal(l)));
      };
      queue_.run(fuse(queue_, info_.span(), density, c, a, b));
    } else {
      throw InvalidArgument("a density takes real numbers");
    }
  }

  Queue& queue_;
  Cell cell_;
  Index tiles_;
  std::vector<Index> orders_ = tile_orders(cell_);
  std::array<Tiled<T>, 3> matrices_;
  std::optional<Tiled<std::int32_t>> pivots_;
  Buffer<std::int32_t> info_{queue_, count()};
  std::optional<Plan> plan_;
};

}  // namespace shoal::bench
