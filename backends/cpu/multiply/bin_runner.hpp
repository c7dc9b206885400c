#pragma once

#include "cpu/multiply/driver.hpp"
#include "cpu/multiply/generated_bin.hpp"
#include "cpu/multiply/long_sum.hpp"
#include "cpu/multiply/run.hpp"
#include "ops/blas/level3.hpp"

#include <algorithm>
#include <array>

namespace shoal::cpu {

/// Computes outputs of one bin on one thread: it settles the edge cases of alpha, beta and k,
/// gathers small items into runs, and hands large ones over singly.
template <class T>
class BinRunner {
  using Structure = math::Structure;

 public:
  // NOLINTNEXTLINE(*-member-init): the run's arrays are filled as it grows
  BinRunner(Driver<T> driver, const ops::Level3& op, const ops::Shape& shape)
      : driver_(driver), op_(op), shape_(shape), run_(driver, op.action, op.mirrored, shape) {}

  /// The outputs [begin, end), whole.
  void run(Index begin, Index end) {
    if (driver_.from_memory && is_small(shape_, shape_.inputs) && op_.input_ids.empty() &&
        shape_.inputs.k > 0) {
      run_.ahead = &ahead_.emplace(op_, shape_, begin, end);
    }
    if (op_.input_ids.empty() && op_.alpha.same_for_all() && op_.beta.same_for_all() &&
        is_small(shape_, shape_.inputs) && shape_.inputs.k > 0) {
      const T alpha = scalar(op_.alpha, 0);
      if (alpha != T{0} && op_.starts.empty()) {
        run_alike(begin, end, alpha, scalar(op_.beta, 0));
        return;
      }
      if (alpha != T{0} && !ahead_ && sums_in_place()) {
        run_sums(begin, end, alpha, scalar(op_.beta, 0));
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
    if (is_long(output)) {
      run_long(output, part);
      return;
    }
    T* const c = static_cast<T*>(op_.c[output]);
    T beta = scalar(op_.beta, output);
    bool touched = false;
    const Index end = op_.first_product(output + 1);
    for (Index product = op_.first_product(output), next = 0; product < end; product = next) {
      const ops::Inputs& inputs = op_.inputs(shape_, product);
      const T alpha = scalar(op_.alpha, product);
      const bool small = part.count == 1 && is_small(shape_, inputs);
      next = small ? end_of_like_products(product, end) : product + 1;
      if (inputs.k == 0 || alpha == T{0}) {
        continue;
      }
      if (small) {
        add(c, inputs, product, next, alpha, beta);
      } else {
        flush();
        run_large(c, inputs, product, alpha, beta, part);
      }
      beta = T{1};
      touched = true;
    }
    if (!touched && part.index == 0) {
      scale(c, beta);
    }
  }

 private:
  [[nodiscard]] T scalar(const ops::Scalars& scalars, Index i) const {
    return scalars.as<T>(i, shape_.conjugate_scalars);
  }

  // Products of one shape and one alpha are summed in registers.
  [[nodiscard]] Index end_of_like_products(Index first, Index end) const {
    if (op_.input_ids.empty() && op_.alpha.same_for_all()) {
      return end;
    }
    Index next = first + 1;
    while (next < end && &op_.inputs(shape_, next) == &op_.inputs(shape_, first) &&
           op_.alpha[next] == op_.alpha[first]) {
      ++next;
    }
    return next;
  }

  // Whether the products of a summed output are too many to be added in one chain.
  [[nodiscard]] bool is_long(Index output) const {
    constexpr Index few_products = 4;
    const Index first = op_.first_product(output);
    const Index end = op_.first_product(output + 1);
    if (end - first <= few_products) {
      return false;
    }
    if (op_.input_ids.empty()) {
      return std::min(shape_.inputs.k, math::short_sum) * (end - first) > math::short_sum;
    }
    Index terms = 0;
    for (Index product = first; product < end && terms <= math::short_sum; ++product) {
      terms += std::min(op_.inputs(shape_, product).k, math::short_sum);
    }
    return terms > math::short_sum;
  }

  [[gnu::noinline]] void run_long(Index output, Part part) {
    flush();
    T* const c = static_cast<T*>(op_.c[output]);
    const T beta = scalar(op_.beta, output);
    const Index end = op_.first_product(output + 1);
    Index first = op_.first_product(output);
    while (first < end && (op_.inputs(shape_, first).k == 0 || scalar(op_.alpha, first) == T{0})) {
      ++first;
    }
    if (first == end) {
      scale(c, part.index == 0 ? beta : T{1});
      return;
    }
    LongSum<T>::for_each_window(
        rectangle_part(shape_.m, shape_.n, part), [&](const Window& window) {
          const LongSum<T> sum(driver_, Run<T>::views(&c, shape_.c), window);
          add_in_blocks(sum, window, first, end, part);
          sum.finish(beta);
        });
  }

  // A small output is one window, so a run can add to the block in the output's place.
  void add_in_blocks(const LongSum<T>& sum, const Window& window, Index begin, Index end,
                     Part part) {
    const Views<T> block = sum.block();
    run_.c_layout = {block.row_stride, block.col_stride};
    const bool in_place = op_.input_ids.empty() && !ahead_ && sums_in_place();
    Index terms = 0;
    for (Index product = begin, next = 0; product < end; product = next) {
      const ops::Inputs& inputs = op_.inputs(shape_, product);
      const T alpha = scalar(op_.alpha, product);
      next = product + 1;
      if (inputs.k > 0 && alpha != T{0}) {
        if (part.count == 1 && is_small(shape_, inputs)) {
          // Each call of a kernel must have enough to do, so tiny products make longer blocks.
          const Index room = (inputs.k <= 8 ? math::short_sum : math::sum_block) / inputs.k;
          next = end_of_like_products(product, std::min(end, product + room));
          const std::array starts{product, next};
          in_place ? multiply_listed(block, 1, starts.data(), alpha, T{1})
                   : add(block.item(0), inputs, product, next, alpha, T{1});
        } else {
          flush();
          T* const a = static_cast<T*>(op_.a[product]);
          T* const b = static_cast<T*>(op_.b[product]);
          multiply_window<T>(driver_,
                             {shape_.m,
                              shape_.n,
                              inputs.k,
                              Run<T>::views(&a, inputs.a),
                              Run<T>::views(&b, inputs.b),
                              block,
                              {&alpha},
                              ones<T>},
                             window);
        }
        terms += (next - product) * inputs.k;
      }
      if (terms >= math::sum_block || (next == end && terms > 0)) {
        flush();
        sum.settle();
        terms = 0;
      }
    }
    run_.c_layout = shape_.c;
  }

  // As `multiply_batch`. A kernel cannot follow nested strides, so those go run by run, as lists.
  bool run_as_batch(Index first, Index end, T alpha, T beta) {
    const bool nested = op_.a.is_nested() || op_.b.is_nested() || op_.c.is_nested();
    for (Index count = 0; first < end; first += count) {
      count = nested ? std::min(max_run, end - first) : end - first;
      const auto cursor = [&](const ops::Addresses& addresses, std::array<T*, max_run>& room) {
        if (addresses.is_nested()) {
          addresses.write_out(first, count, room.data());
          return ItemCursor<T>(Views<T>{room.data()});
        }
        return addresses.is_listed() ? ItemCursor<T>(&addresses.list[first])
                                     : ItemCursor<T>(addresses[first], addresses.stride);
      };
      if (!multiply_batch<T>(driver_.kernels, shape_,
                             {cursor(op_.a, run_.a), cursor(op_.b, run_.b), cursor(op_.c, run_.c)},
                             count, alpha, beta)) {
        return false;
      }
    }
    return true;
  }

  void run_alike(Index begin, Index end, T alpha, T beta) {
    const GeneratedBin<T> code(driver_, op_, shape_, begin, end, alpha, beta);
    if (!code) {
      run_uniform(begin, end, alpha, beta);
      return;
    }
    for (Index next = code.run(begin, end); next < end; next = code.run(next + 1, end)) {
      run_uniform(next, next + 1, alpha, beta);
    }
  }

  void run_uniform(Index begin, Index end, T alpha, T beta) {
    // Up to this size, items are read so nearly in order that the processor fetches them ahead
    // itself.
    const bool streams = !ahead_ || shape_.m * shape_.n * Index{sizeof(T)} <= 2048;
    if (streams && shape_.a_structure == Structure::general &&
        shape_.c_structure == Structure::general && run_as_batch(begin, end, alpha, beta)) {
      return;
    }
    const Index length = end - begin == 1 ? 1 : run_.length(shape_.inputs);
    // A masked vector reaches into the next item, whose loads would wait for its store. So the even
    // items go first.
    const Index contiguous = shape_.c.col_stride == 1 ? shape_.n : shape_.m;
    const bool alternate = driver_.kernels.masks && contiguous < driver_.kernels.slots &&
                           contiguous != driver_.kernels.padded(contiguous);
    run_.describe(shape_.inputs, products_each<1>.data(), {&alpha}, {&beta}, [&](auto& run) {
      for (Index first = begin; first < end; first += length) {
        run.count = std::min(length, end - first);
        const auto list_all = [&](Index start, Index count, Index step, Index at) {
          op_.a.write_out(start, count, &run_.a[at], step);
          op_.c.write_out(start, count, &run_.c[at], step);
          if (!math::is_triangular(shape_.a_structure)) {
            op_.b.write_out(start, count, &run_.b[at], step);
          }
        };
        if (const Index odd = run.count / 2; alternate && odd > 0) {
          list_all(first, run.count - odd, 2, 0);
          list_all(first + 1, odd, 2, run.count - odd);
        } else {
          list_all(first, run.count, 1, 0);
        }
        if (ahead_) {
          ahead_->reach(first + run.count, run.count);
        }
        run_.compute(run);
      }
    });
  }

  [[nodiscard]] bool sums_in_place() const {
    return (shape_.c.row_stride == 1 && shape_.inputs.a.row_stride == 1) ||
           (shape_.c.col_stride == 1 && shape_.inputs.b.col_stride == 1);
  }

  // Sums that need no staging run straight from the operation's own lists.
  void run_sums(Index begin, Index end, T alpha, T beta) {
    const Index length = run_.length(shape_.inputs);
    const GeneratedBin<T> code(driver_, op_, shape_, begin, end, alpha, beta);
    for (Index first = begin, last = 0; first < end; first = last) {
      if (last = first + 1; op_.starts[first] == op_.starts[last]) {
        scale(static_cast<T*>(op_.c[first]), beta);
        continue;
      }
      if (is_long(first)) {
        run_long(first, Part{});
        continue;
      }
      if (code) {
        code.sum(first);
        continue;
      }
      while (last < end && op_.starts[last] < op_.starts[last + 1] &&
             op_.starts[last + 1] - op_.starts[first] <= length && !is_long(last)) {
        ++last;
      }
      multiply_listed(Run<T>::views(listed(op_.c) + first, shape_.c), last - first,
                      &op_.starts[first], alpha, beta);
    }
  }

  static T* const* listed(const ops::Addresses& addresses) {
    return reinterpret_cast<T* const*>(addresses.list.data());
  }

  void multiply_listed(const Views<T>& c, Index count, const Index* starts, T alpha, T beta) const {
    multiply_small<T>(driver_, {shape_.m,
                                shape_.n,
                                shape_.inputs.k,
                                Run<T>::views(listed(op_.a), shape_.inputs.a),
                                Run<T>::views(listed(op_.b), shape_.inputs.b),
                                c,
                                {&alpha},
                                {&beta},
                                count,
                                starts});
  }

  // A sum is cut at multiples of the run's length from its own start, wherever in a run it
  // falls, so that its bits do not depend on how threads share the bin.
  void add(T* c, const ops::Inputs& inputs, Index begin, Index end, T alpha, T beta) {
    if (&inputs != inputs_) {
      flush();
      inputs_ = &inputs;
      capacity_ = run_.length(inputs);
    }
    for (Index first = begin; first < end; first += capacity_) {
      const Index count = std::min(capacity_, end - first);
      if (products_ + count > capacity_) {
        flush();
      }
      op_.a.write_out(first, count, &run_.a[products_]);
      op_.b.write_out(first, count, &run_.b[products_]);
      run_.c[outputs_] = c;
      alphas_.values[outputs_] = alpha;
      betas_.values[outputs_] = first == begin ? beta : T{1};
      starts_[outputs_++] = products_;
      products_ += count;
      last_product_ = first + count;
    }
  }

  void flush() {
    if (outputs_ > 0) {
      if (ahead_) {
        ahead_->reach(last_product_, products_);
      }
      starts_[outputs_] = std::exchange(products_, 0);
      run_.describe(*inputs_, starts_.data(), {alphas_.values, 1}, {betas_.values, 1},
                    [&](auto& run) {
                      run.count = std::exchange(outputs_, 0);
                      run_.compute(run);
                    });
    }
  }

  void run_large(T* c, const ops::Inputs& inputs, Index product, T alpha, T beta, Part part) {
    run_.a[0] = static_cast<T*>(op_.a[product]);
    run_.b[0] = static_cast<T*>(op_.b[product]);
    run_.c[0] = c;
    run_.describe(inputs, products_each<1>.data(), {&alpha}, {&beta},
                  [&](const auto& run) { run_.compute(run, &part); });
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
  const ops::Level3& op_;
  const ops::Shape& shape_;

  std::optional<Lookahead> ahead_;

  // The run that is being gathered.
  Run<T> run_;
  const ops::Inputs* inputs_ = nullptr;
  Index capacity_ = 0;
  Index outputs_ = 0;
  Index products_ = 0;
  Index last_product_ = 0;
  std::array<Index, max_run + 1> starts_;
  typename Run<T>::ScalarArray alphas_;
  typename Run<T>::ScalarArray betas_;
};

}  // namespace shoal::cpu
