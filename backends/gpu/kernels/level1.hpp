#pragma once

#include "gpu/kernels/items.hpp"
#include "support/math/numerics.hpp"

// The level-1 routines that compute.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu {

struct Offsets {
  Index x;
  Index y;
};

/// Of the element at i + j m.
SHOAL_DEVICE Offsets offsets_at(const Shape& shape, Index position) {
  const Division at = shape.n == 1 ? Division{0, position} : divide(position, shape.m);
  return {offset_of(shape.inputs.a, at.remainder, at.quotient),
          offset_of(shape.inputs.b, at.remainder, at.quotient)};
}

/// Element by element.
template <class T>
struct Update {
  static constexpr int threads = geometry_of(Kernel::update).threads;
  struct Shared {};

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& /*shared*/, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, args.team);
    const Shape& shape = unit.bin.shape;
    const Action action = args.action;
    const T alpha = scalar<T>(args, args.alpha, unit.item, shape.conjugate_scalars);
    if (!unit.exists || (action == Action::add && equals(alpha, 0)) ||
        (action == Action::rotate_modified && equals(alpha, math::no_rotation))) {
      return;
    }
    const T beta = scalar<T>(args, args.beta, unit.item, shape.conjugate_scalars);
    math::Rotation<T> turn{alpha, beta, negated(conjugate_if(true, beta)), alpha};
    if constexpr (!is_complex<T>) {
      if (action == Action::rotate_modified) {
        turn = math::modified_rotation(address<T>(args, args.alpha.indirect, unit.item));
      }
    }

    T* const xs = address<T>(args, args.a, unit.item);
    T* const ys = address<T>(args, args.b, unit.item);
    const bool conjugate = shape.inputs.a.conjugate;
    const Index first = unit.part * unit.bin.span + unit.member;
    Offsets at[elements_per_thread] = {};
    T x[elements_per_thread] = {};
    T y[elements_per_thread] = {};
    SHOAL_DEVICE_UNROLL for (int i = 0; i < elements_per_thread; ++i) {
      if (first + i * args.team < shape.m * shape.n) {
        at[i] = offsets_at(shape, first + i * args.team);
        x[i] = action == Action::scale ? T{} : conjugate_if(conjugate, xs[at[i].x]);
        y[i] = ys[at[i].y];
      }
    }
    SHOAL_DEVICE_UNROLL for (int i = 0; i < elements_per_thread; ++i) {
      if (first + i * args.team >= shape.m * shape.n) {
        continue;
      }
      if (action == Action::scale) {
        ys[at[i].y] = scaled(alpha, y[i]);
      } else if (action == Action::add) {
        ys[at[i].y] = plus(scaled(alpha, x[i]), y[i]);
      } else if (action == Action::divide) {
        address<T>(args, args.c, 0)[first + i * args.team] =
            equals(x[i], 0) && equals(y[i], 0) ? T{} : divided(x[i], y[i]);
      } else {
        const bool swaps = action == Action::swap;
        xs[at[i].x] = conjugate_if(
            conjugate, swaps ? y[i] : plus(scaled(turn.xx, x[i]), scaled(turn.xy, y[i])));
        ys[at[i].y] = swaps ? x[i] : plus(scaled(turn.yx, x[i]), scaled(turn.yy, y[i]));
      }
    }
  }
};

/// Each thread adds up one element of an output, term after term, so that bits repeat.
template <class T>
struct Accumulate {
  static constexpr int threads = geometry_of(Kernel::accumulate).threads;
  struct Shared {};

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& /*shared*/, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, args.team);
    const Shape& shape = unit.bin.shape;
    const auto [i, j] = position_in(shape.m, shape.n, shape.c, unit.part * args.team + unit.member);
    if (!unit.exists || i >= shape.m || j >= shape.n) {
      return;
    }
    T& y = address<T>(args, args.c, unit.item)[offset_of(shape.c, i, j)];
    const Index first = table<Index>(args, args.starts)[unit.item];
    const Index end = table<Index>(args, args.starts)[unit.item + 1];
    T total = conjugate_if(shape.c.conjugate, y);
    T rest{};
    const bool is_long = end - first > math::short_sum;
    for (Index term = first; term < end; ++term) {
      if (const T alpha = scalar<T>(args, args.alpha, term, false); !equals(alpha, 0)) {
        const math::Layout layout = args.layouts == no_table
                                        ? shape.inputs.a
                                        : table<math::Layout>(args, args.layouts)[term];
        const T x = address<T>(args, args.a, term)[offset_of(layout, i, j)];
        T& sum = is_long ? rest : total;
        sum = plus(sum, scaled(alpha, conjugate_if(layout.conjugate, x)));
      }
      if (is_long && ((term - first) % math::sum_block == 0 || term + 1 == end)) {
        settle(total, rest);
      }
    }
    y = conjugate_if(shape.c.conjugate, total);
  }
};

/// A team reduces one part of an item, by a fixed tree and with no atomics, so that bits repeat. If
/// the item has several parts, their states go to the scratch, and a second launch combines them.
template <class T>
struct Reduce {
  using R = RealOf<T>;
  static constexpr int threads = geometry_of(Kernel::reduce).threads;

  /// dot: the two parts. asum: the sum. nrm2: `Squares`. iamax: the `Magnitude`, and its position.
  struct State {
    R values[3];
    Index position;
  };
  static_assert(sizeof(State) <= partial_bytes);

  struct Shared {
    State states[threads];
  };

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& shared, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, args.team);
    const Bin& bin = unit.bin;
    const Index partials = args.combines ? bin.span : bin.parts;
    const Index first_partial = bin.first_partial + (unit.item - bin.first) * partials;

    State state{{0, 0, 0}, -1};
    if (unit.exists && args.combines) {
      for (Index part = unit.member; part < partials; part += args.team) {
        state = merged(args.action, state, table<State>(args, args.scratch)[first_partial + part]);
      }
    } else if (unit.exists) {
      const T* const x = address<T>(args, args.a, unit.item);
      const T* const y = address<T>(args, args.b, unit.item);
      const Index elements = bin.shape.m * bin.shape.n;
      const Index start = unit.part * bin.span;
      const Index end = elements - start < bin.span ? elements : start + bin.span;
      R totals[3] = {};
      int terms = 0;
      for (Index position = start + unit.member; position < end; position += args.team) {
        const Offsets at = offsets_at(bin.shape, position);
        const T left = conjugate_if(bin.shape.inputs.a.conjugate, x[at.x]);
        const T right =
            args.action == Action::dot ? conjugate_if(bin.shape.inputs.b.conjugate, y[at.y]) : T{};
        state = merged(args.action, state, state_of(args.action, left, right, position));
        if (++terms == math::sum_block && args.action != Action::largest) {
          SHOAL_DEVICE_UNROLL for (int i = 0; i < 3; ++i) { settle(totals[i], state.values[i]); }
          terms = 0;
        }
      }
      SHOAL_DEVICE_UNROLL for (int i = 0; i < 3; ++i) { state.values[i] += totals[i]; }
    }

    shared.states[block.thread()] = state;
    for (int step = args.team / 2; step > 0; step /= 2) {
      block.barrier();
      if (unit.member < step) {
        state = merged(args.action, state, shared.states[block.thread() + step]);
        shared.states[block.thread()] = state;
      }
    }
    if (unit.exists && unit.member == 0 && bin.parts > 1) {
      table<State>(args, args.scratch)[first_partial + unit.part] = state;
    } else if (unit.exists && unit.member == 0) {
      finish(args.action, state, address<char>(args, args.c, unit.item));
    }
  }

  static SHOAL_DEVICE State state_of(Action action, T x, T y, Index position) {
    if (action == Action::dot) {
      const T product = multiply_add(x, y, T{});
      return {{real_of(product), imag_of(product), 0}, position};
    }
    if (action == Action::norm) {
      math::Squares<R> squares;
      squares.add(real_of(x));
      squares.add(imag_of(x));
      return {{squares.small, squares.medium, squares.large}, position};
    }
    const math::Magnitude<R> size = magnitude_of(x);
    if (action == Action::sum) {
      return {{size.sum, 0, 0}, position};
    }
    if (!(size.sum >= 0)) {  // a NaN wins if it comes first, and else loses
      const R rank = position == 0 ? static_cast<R>(__builtin_huge_valf()) : R{-1};
      return {{rank, rank, 0}, position};
    }
    return {{size.sum, size.half, 0}, position};
  }

  static SHOAL_DEVICE State merged(Action action, State a, State b) {
    if (action != Action::largest) {
      return {{a.values[0] + b.values[0], a.values[1] + b.values[1], a.values[2] + b.values[2]}, 0};
    }
    const math::Magnitude<R> of_a{a.values[0], a.values[1]};
    const math::Magnitude<R> of_b{b.values[0], b.values[1]};
    const bool wins = of_b > of_a || (of_b == of_a && b.position < a.position);
    return a.position < 0 || (b.position >= 0 && wins) ? b : a;
  }

  static SHOAL_DEVICE void finish(Action action, State state, void* result) {
    if (action == Action::dot) {
      *static_cast<T*>(result) = number<T>(state.values[0], state.values[1]);
    } else if (action == Action::largest) {
      *static_cast<Index*>(result) = state.position;
    } else {
      const math::Squares<R> squares{state.values[0], state.values[1], state.values[2]};
      *static_cast<R*>(result) = action == Action::norm ? squares.root() : state.values[0];
    }
  }
};

}  // namespace shoal::gpu
// NOLINTEND(*-c-arrays)
