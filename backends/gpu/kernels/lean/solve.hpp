#pragma once

#include "gpu/kernels/lean/cholesky.hpp"
#include "gpu/kernels/lean/few_columns.hpp"
#include "gpu/kernels/lean/lu.hpp"
#include "gpu/kernels/lean/many_columns.hpp"
#include "support/math/pivots.hpp"

// trsm and trmm, the solves with given factors, and those that factorise first.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu::lean {

/// All that surrounds the substitutions.
template <class T, Job Which, int Order>
struct System : Class<T, Which, Order> {
  using Base = Class<T, Which, Order>;
  using Base::crew_size;
  using Base::each;
  using Base::stride;
  using R = RealOf<T>;

  static constexpr bool factorises = Which == Job::solve_few || Which == Job::solve_many;
  static constexpr bool has_many = Which == Job::substitute_many || Which == Job::solve_many;
  static constexpr int registers = factorises ? registers_for<T>((each + 1) * Order, 72)
                                   : has_many ? registers_for<T>(each * Order, 64)
                                              : registers_for<T>(4 * each, 48);
  static constexpr int none = INT32_MAX;

  struct FewRoom {
    T tiles[(Order + Base::columns) * stride];  // the triangles, and X
    int pivots[Order];
  };
  struct ManyRoom : FewRoom {
    Divisor<T> divisors[Order];
  };
  using Room = std::conditional_t<has_many, ManyRoom, FewRoom>;
  using Shared = typename Base::template Rooms<Room>;

  static SHOAL_DEVICE T* x_of(Room& room) { return room.tiles + Order * stride; }

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& shared, const Arguments& args,
                               Index index) {
    Worker<System, Block> worker(block, shared, args, index);
    const T alpha = factorises ? number<T>(1) : worker.scalar_of(args.alpha);
    if constexpr (!factorises) {
      worker.set_reads(!equals(alpha, 0));
    }
    const bool swaps = args.has_two_triangles && !args.cholesky;
    const Walk a = worker.get(&Bin::a);
    worker.fetch(a, worker.starts(args.a, a));
    if (worker.is_idle()) {
      return;
    }
    const Sizes sizes = worker.sizes();
    const Walk b = worker.get(&Bin::b);
    const auto of_b = worker.starts(args.b, b);
    if (args.sets_identity) {
      each_in_x(worker, sizes, [](int i, int j, T& x) { x = number<T>(i == j ? 1 : 0); });
    } else {
      worker.fetch(b, of_b);
    }
    if (!factorises && swaps) {
      fetch_pivots(worker, args, sizes.m);
    }
    worker.await_fetches();
    worker.conjugate(a);
    if (!args.sets_identity) {
      worker.conjugate(b);
    }
    worker.team.sync();

    int failure = none;
    if constexpr (factorises) {
      failure = factorise(worker, args, sizes);
    }
    const bool has_diagonal = args.has_two_triangles || !sizes.has(Sizes::unit_lower);
    const int diagonal_rows = has_diagonal && worker.holds && !equals(alpha, 0) ? sizes.m : 0;
    T diagonal[each];
    each_own(worker, [&](int r, int i) {
      const bool stored = i < diagonal_rows;
      const T value = worker.read(worker.room().tiles + i * (stride + 1), stored);
      diagonal[r] = stored ? value : number<T>(1);
    });
    if (args.writes_info) {
      each_own(worker, [&](int r, int i) {
        const bool bad = equals(diagonal[r], 0) ||
                         (factorises && args.refuses_infinities && !is_finite(diagonal[r]));
        failure = bad && i < failure ? i : failure;
      });
      failure = -worker.crew.largest(-failure);
      if (worker.exists && worker.crew.member() == 0) {
        report(args, worker.item, 0, failure == none ? 0 : failure + 1);
      }
    }

    if (swaps && !sizes.has(Sizes::unit_upper)) {
      swap_rows(worker, sizes, 0, 1);
    }
    using Columns =
        std::conditional_t<has_many, ManyColumns<System, Block>, FewColumns<System, Block>>;
    Columns(worker, sizes).run(args, equals(alpha, 0) ? T{} : alpha, diagonal);
    worker.crew.sync();
    if (!factorises && swaps && sizes.has(Sizes::unit_upper)) {
      swap_rows(worker, sizes, sizes.m - 1, -1);
    }
    if (factorises && failure != none) {
      const auto part = static_cast<R>(__builtin_nanf(""));
      each_in_x(worker, sizes, [&](int /*i*/, int /*j*/, T& x) { x = number<T>(part, part); });
    }
    worker.team.sync();

    if constexpr (factorises) {
      const Walk result = worker.get(&Bin::c);
      worker.store(result, worker.starts(args.c, result));
    } else {
      worker.store(b, of_b);
    }
  }

  /// Calls `visit(r, i)` for the thread's share i of 0 to `Order`.
  template <class Worker, class Visit>
  static SHOAL_DEVICE void each_own(const Worker& worker, const Visit& visit) {
    SHOAL_DEVICE_UNROLL for (int r = 0; r < each; ++r) {
      visit(r, worker.crew.member() + r * crew_size);
    }
  }

  template <class Worker, class Visit>
  static SHOAL_DEVICE void each_in_x(const Worker& worker, const Sizes& sizes, const Visit& visit) {
    SHOAL_DEVICE_NO_UNROLL for (int j = 0; j < sizes.n && worker.holds; ++j) {
      each_own(worker, [&](int /*r*/, int i) {
        if (i < sizes.m) {
          visit(i, j, x_of(worker.room())[i + j * stride]);
        }
      });
    }
  }

  template <class Worker>
  static SHOAL_DEVICE void fetch_pivots(const Worker& worker, const Arguments& args, int m) {
    const auto* const given = flat_address<std::int32_t>(args, args.pivots, worker.item);
    int pivots[each];
    each_own(worker, [&](int r, int k) { pivots[r] = k < m ? given[k] : 0; });
    each_own(worker, [&](int r, int k) {
      const bool is_row = static_cast<unsigned>(pivots[r]) < static_cast<unsigned>(m);
      worker.room().pivots[k] = is_row ? pivots[r] : k;
    });
  }

  /// Returns this thread's least code for `info`, less 1.
  template <class Block>
  static SHOAL_DEVICE int factorise(const Worker<System, Block>& worker, const Arguments& args,
                                    const Sizes& sizes) {
    int failure = none;
    if (args.cholesky) {
      const int bad = CrewCholesky<System, Block>(worker, sizes.m).run();
      failure = bad == 0 ? none : bad - 1;
    } else {
      CrewLu<System, Block>(worker, sizes.m, sizes.m).run();
      worker.crew.sync();
      const math::FactorSizes<R, is_complex<T> ? 2 : 1> factors{
          reinterpret_cast<const R*>(worker.room().tiles), {1, stride}};
      SHOAL_DEVICE_NO_UNROLL for (int k = worker.crew.member(); k < sizes.m; k += crew_size) {
        failure = failure == none && math::is_lost_pivot(factors, k) ? k : failure;
      }
    }
    if (args.refuses_infinities && !args.sets_identity) {
      each_in_x(worker, sizes, [&](int /*i*/, int /*j*/, const T& x) {
        failure = failure == none && !is_finite(x) ? sizes.m : failure;
      });
    }
    worker.crew.sync();
    return failure;
  }

  /// Each thread takes some columns through all the steps, from step k on.
  template <class Worker>
  static SHOAL_DEVICE void swap_rows(const Worker& worker, const Sizes& sizes, int k, int onwards) {
    const int n = worker.holds ? sizes.n : 0;
    SHOAL_DEVICE_NO_UNROLL for (int j = worker.crew.member(); j < n; j += crew_size) {
      T* const column = x_of(worker.room()) + j * stride;
      SHOAL_DEVICE_NO_UNROLL for (int done = 0, row = k; done < sizes.m; ++done, row += onwards) {
        T& other = column[worker.room().pivots[row]];
        const T value = other;
        other = column[row];
        column[row] = value;
      }
    }
    worker.crew.sync();
  }
};

template <class T, int Order>
struct SubstituteFew : System<T, Job::substitute_few, Order> {};
template <class T, int Order>
struct SubstituteMany : System<T, Job::substitute_many, Order> {};
template <class T, int Order>
struct SolveFew : System<T, Job::solve_few, Order> {};
template <class T, int Order>
struct SolveMany : System<T, Job::solve_many, Order> {};

}  // namespace shoal::gpu::lean
// NOLINTEND(*-c-arrays)
