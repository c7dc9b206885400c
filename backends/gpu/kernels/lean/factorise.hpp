#pragma once

#include "gpu/kernels/lean/cholesky.hpp"
#include "gpu/kernels/lean/lu.hpp"

// potrf and getrf, of a whole item or of the block at which a larger one has arrived.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu::lean {

template <class T, Job Which, int Order>
struct Factorise : Class<T, Which, Order> {
  using Base = Class<T, Which, Order>;
  static constexpr bool is_lu = Which == Job::lu;
  static constexpr int registers =
      is_lu ? registers_for<T>(Base::each * Order, Order > 16 ? 40 : 64)
            : registers_for<T>((Base::each + 3) * Order / 2, Order == 24 ? 24 : 48);

  struct Room {
    T tiles[Order * Base::stride];
    int pivots[is_lu ? Order : 1];
  };
  using Shared = typename Base::template Rooms<Room>;

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& shared, const Arguments& args,
                               Index index) {
    const Worker<Factorise, Block> worker(block, shared, args, index);
    const Walk walk = worker.get(&Bin::a);
    const auto places = worker.starts(args.c, walk);
    worker.fetch(walk, places);
    if (worker.is_idle()) {
      return;
    }
    const Sizes sizes = worker.sizes();
    worker.await_fetches();
    worker.team.sync();

    int bad = 0;
    if constexpr (is_lu) {
      bad = CrewLu<Factorise, Block>(worker, sizes.m, sizes.n).run();
    } else {
      bad = CrewCholesky<Factorise, Block>(worker, sizes.n).run();
    }
    worker.team.sync();

    if constexpr (is_lu && Order > 16) {  // it has no registers to keep them in
      const Walk again = worker.get(&Bin::a);
      worker.store(again, worker.starts(args.c, again));
    } else {
      worker.store(walk, places);
    }
    if constexpr (is_lu) {
      auto* const pivots = flat_address<std::int32_t>(args, args.pivots, worker.item) + sizes.k;
      SHOAL_DEVICE_UNROLL for (int r = 0; r < Base::each; ++r) {
        const int k = worker.crew.member() + r * Base::crew_size;
        if (worker.exists && k < sizes.m && k < sizes.n) {
          pivots[k] = sizes.k + worker.room().pivots[k];
        }
      }
    }
    if (worker.exists && worker.crew.member() == 0) {
      report(args, worker.item, sizes.k, bad);
    }
  }
};

template <class T, int Order>
struct Cholesky : Factorise<T, Job::cholesky, Order> {};
template <class T, int Order>
struct Lu : Factorise<T, Job::lu, Order> {};

}  // namespace shoal::gpu::lean
// NOLINTEND(*-c-arrays)
