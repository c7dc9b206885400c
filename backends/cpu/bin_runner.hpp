#pragma once

#include "backend/level3.hpp"
#include "cpu/driver.hpp"

#include <algorithm>
#include <array>

namespace shoal::cpu {

/// Computes outputs of one bin on one thread: it settles the edge cases of alpha, beta and k,
/// gathers small items into runs, and hands large ones over singly.
template <class T>
class BinRunner {
  using Structure = backend::Structure;

 public:
  // NOLINTNEXTLINE(*-member-init): the run's arrays are filled as it grows
  BinRunner(Driver<T> driver, const backend::Level3& op, const backend::Shape& shape)
      : driver_(driver), op_(op), shape_(shape) {}

  /// The outputs [begin, end), whole.
  void run(Index begin, Index end) {
    if (op_.starts.empty() && op_.alpha.same_for_all() && op_.beta.same_for_all() &&
        is_small(shape_, shape_.factors)) {
      if (const T alpha = scalar(op_.alpha, begin); alpha != T{0} && shape_.factors.k > 0) {
        run_uniform(begin, end, alpha, scalar(op_.beta, begin));
        return;
      }
    }
    for (Index output = begin; output < end; ++output) {
      run(output, Part{});
    }
    flush();
  }

  /// One part of one output. Only whole small outputs are left in the run for `flush`.
  void run(Index output, Part part) {
    T* const c = static_cast<T*>(op_.c[output]);
    T beta = scalar(op_.beta, output);
    bool touched = false;
    const Index end = op_.first_product(output + 1);
    for (Index product = op_.first_product(output), next = 0; product < end; product = next) {
      const backend::Factors& factors = op_.factors(shape_, product);
      const T alpha = scalar(op_.alpha, product);
      const bool small = part.count == 1 && is_small(shape_, factors);
      next = small ? end_of_like_products(product, end) : product + 1;
      if (factors.k == 0 || alpha == T{0}) {
        continue;
      }
      if (small) {
        add(c, factors, product, next, alpha, beta);
      } else {
        flush();
        run_large(c, factors, product, alpha, beta, part);
      }
      beta = T{1};
      touched = true;
    }
    if (!touched && part.index == 0) {
      scale(c, beta);
    }
  }

 private:
  // What a run may touch with its scratch: three quarters of the smallest L1 cache in use.
  static constexpr Index run_bytes = Index{24} << 10;

  // Not initialised, unlike an array of std::complex.
  union ScalarArray {
    ScalarArray() {}  // NOLINT(*-member-init, *-use-equals-default)
    T values[max_run];
  };

  [[nodiscard]] Index run_length(const backend::Factors& factors) const {
    const Index bytes =
        (shape_.m * shape_.n + (shape_.m + shape_.n) * factors.k) * Index{sizeof(T)};
    const bool staged = shape_.a_structure != Structure::general ||
                        (shape_.c_structure != Structure::general && !driver_.kernels.masks);
    return std::clamp<Index>(run_bytes / (staged ? 2 * bytes : bytes), 1, max_run);
  }

  [[nodiscard]] T scalar(const backend::Scalars& scalars, Index i) const {
    return scalars.as<T>(i, shape_.conjugate_scalars);
  }

  // Products of one shape and one alpha are summed in registers.
  [[nodiscard]] Index end_of_like_products(Index first, Index end) const {
    if (op_.factor_ids.empty() && op_.alpha.same_for_all()) {
      return end;
    }
    Index next = first + 1;
    while (next < end && &op_.factors(shape_, next) == &op_.factors(shape_, first) &&
           op_.alpha[next] == op_.alpha[first]) {
      ++next;
    }
    return next;
  }

  static void list(const backend::Addresses& addresses, Index first, Index count, T** out) {
    if (addresses.list.empty()) {
      const Index stride = addresses.stride;
      void* address = addresses[first];
      for (Index r = 0; r < count; ++r, address = displaced(address, stride)) {
        out[r] = static_cast<T*>(address);
      }
    } else {
      for (Index r = 0; r < count; ++r) {
        out[r] = static_cast<T*>(addresses.list[first + r]);
      }
    }
  }

  void run_uniform(Index begin, Index end, T alpha, T beta) {
    if ((shape_.m == 1 || shape_.n == 1) && shape_.a_structure == Structure::general &&
        shape_.c_structure == Structure::general &&
        multiply_columns(driver_.kernels, op_, shape_, begin, end, alpha, beta)) {
      return;
    }
    const Index length = end - begin == 1 ? 1 : run_length(shape_.factors);
    for (Index first = begin; first < end; first += length) {
      const Index count = std::min(length, end - first);
      list(op_.a, first, count, a_.data());
      list(op_.b, first, count, b_.data());
      list(op_.c, first, count, c_.data());
      alphas_.values[0] = alpha;
      compute(shape_.factors, count, one_product_each.data(), 0, {&beta}, nullptr);
    }
  }

  // A long sum is cut at multiples of the run's length from its own start, wherever in a run it
  // falls, so that its bits do not depend on how threads share the bin.
  void add(T* c, const backend::Factors& factors, Index begin, Index end, T alpha, T beta) {
    if (&factors != factors_) {
      flush();
      factors_ = &factors;
      capacity_ = run_length(factors);
    }
    for (Index first = begin; first < end; first += capacity_) {
      const Index count = std::min(capacity_, end - first);
      if (products_ + count > capacity_) {
        flush();
      }
      list(op_.a, first, count, &a_[products_]);
      list(op_.b, first, count, &b_[products_]);
      c_[outputs_] = c;
      alphas_.values[outputs_] = alpha;
      betas_.values[outputs_] = first == begin ? beta : T{1};
      starts_[outputs_++] = products_;
      products_ += count;
    }
  }

  void flush() {
    if (outputs_ > 0) {
      starts_[outputs_] = std::exchange(products_, 0);
      compute(*factors_, std::exchange(outputs_, 0), starts_.data(), 1, {betas_.values, 1},
              nullptr);
    }
  }

  void run_large(T* c, const backend::Factors& factors, Index product, T alpha, T beta, Part part) {
    a_[0] = static_cast<T*>(op_.a[product]);
    b_[0] = static_cast<T*>(op_.b[product]);
    c_[0] = c;
    alphas_.values[0] = alpha;
    compute(factors, 1, one_product_each.data(), 0, {&beta}, &part);
  }

  static Views<T> views(T* const* items, const backend::Layout& layout) {
    return {items, 0, layout.row_stride, layout.col_stride, layout.conjugate};
  }

  // Does what the run's arrays hold: a run of small items, or `part` of one large item.
  void compute(const backend::Factors& factors, Index count, const Index* starts, Index alpha_step,
               RunScalars<T> beta, const Part* part) {
    const Views<T> a = views(a_.data(), factors.a);
    const Views<T> b = views(b_.data(), factors.b);
    const Views<T> c = views(c_.data(), shape_.c);
    const RunScalars<T> alpha{alphas_.values, alpha_step};
    if (backend::is_triangular(shape_.a_structure)) {
      const Triangular<T> op{shape_.m,
                             shape_.n,
                             a,
                             c,
                             alpha,
                             count,
                             op_.action == backend::Level3::Action::solve,
                             shape_.a_structure == Structure::unit_triangular};
      part != nullptr ? triangular_large(driver_, op, *part) : triangular_small(driver_, op);
      return;
    }

    const bool hermitian = shape_.c_structure == Structure::hermitian;
    const Region region = shape_.c_structure == Structure::general ? Region::full : Region::lower;
    const auto multiply = [&](const Views<T>& left, const Views<T>& right, RunScalars<T> scale_c) {
      Multiply<T> op{shape_.m, shape_.n, factors.k, left,   right,  c,
                     alpha,    scale_c,  count,     starts, region, hermitian};
      part != nullptr ? multiply_large(driver_, op, shape_.a_structure, *part)
                      : multiply_small(driver_, op, shape_.a_structure);
    };
    multiply(a, b, beta);
    if (op_.mirrored) {
      for (Index r = 0; r <= (count - 1) * alpha_step; ++r) {
        alphas_.values[r] = backend::conjugate_if(hermitian, alphas_.values[r]);
      }
      multiply(b.transposed(hermitian), a.transposed(hermitian), ones<T>);
    }
  }

  // C = beta C, for an output that takes no product.
  void scale(T* c, T beta) const {
    if (beta == T{1}) {
      return;
    }
    const bool real_beta = std::imag(beta) == 0;
    for (Index j = 0; j < shape_.n; ++j) {
      for (Index i = shape_.c_structure == Structure::general ? 0 : j; i < shape_.m; ++i) {
        T& element = c[i * shape_.c.row_stride + j * shape_.c.col_stride];
        element = beta == T{0} ? T{0} : real_beta ? element * std::real(beta) : element * beta;
        if (i == j && shape_.c_structure == Structure::hermitian) {
          element = std::real(element);
        }
      }
    }
  }

  Driver<T> driver_;
  const backend::Level3& op_;
  const backend::Shape& shape_;

  // The run that is being gathered.
  const backend::Factors* factors_ = nullptr;
  Index capacity_ = 0;
  Index outputs_ = 0;
  Index products_ = 0;
  std::array<T*, max_run> a_;
  std::array<T*, max_run> b_;
  std::array<T*, max_run> c_;
  std::array<Index, max_run + 1> starts_;
  ScalarArray alphas_;
  ScalarArray betas_;
};

}  // namespace shoal::cpu
