#pragma once

#include "gpu/kernels/items.hpp"
#include "gpu/kernels/team.hpp"

// What all lean kernels do alike: find their items, and move them to shared memory and back.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu::lean {

/// Neighbouring elements of a tile, which one instruction reads or writes.
template <class T, int Count>
struct alignas(Count * sizeof(T)) Pack {
  T at[Count];
};

/// The base of a lean kernel.
template <class T, Job Which, int Order>
struct Class {
  using Element = T;
  static constexpr Geometry geometry = geometry_of({Which, Order}, sizeof(T));
  static constexpr int order = Order;
  static constexpr int threads = geometry.threads;
  static constexpr int team_size = geometry.team;
  static constexpr int crew_size = geometry.crew();
  static constexpr int items = geometry.items;
  static constexpr int each = Order / crew_size;  ///< The rows or columns of a crew's thread.
  static constexpr int pack = geometry.pack;
  static constexpr int stride = geometry.stride();
  static constexpr int columns = geometry.columns;
  static constexpr bool goes_round = false;

  /// A `Room` for each item. They are an odd number of crews' widths apart, so that the crews of a
  /// warp meet in no bank.
  template <class Room>
  struct Rooms {
    static constexpr std::size_t unit = sizeof(T) * std::max(pack, std::min(crew_size, 16));

    union alignas(pack * sizeof(T)) Slot {
      Room room;
      char bytes[((sizeof(Room) + unit - 1) / unit | 1U) * unit];
    };
    Slot slots[geometry.items_in_block()];
    Exchange<T, threads> exchange;
  };
};

/// An address for each item of a team.
template <class T, int Items>
struct Addresses {
  T* of[Items];
};

/// One thread of kernel K. A team that is short of items takes its first one several times, so that
/// its loops need not ask. It then stores the same values again.
template <class K, class Block>
class Worker {
  using T = typename K::Element;
  using R = RealOf<T>;
  using Shared = typename K::Shared;
  using Slot = typename Shared::Slot;
  using Each = Addresses<T, K::items>;

 public:
  SHOAL_DEVICE Worker(const Block& own, Shared& shared, const Arguments& args, Index index)
      : block(own),
        team(own, shared.exchange),
        crew(own, shared.exchange),
        args_(args),
        slots_(shared.slots + (own.thread() / unsigned{K::team_size}) * K::items),
        slot_(shared.slots + own.thread() / unsigned{K::crew_size}) {
    constexpr int most = K::threads / K::crew_size;
    const int before = static_cast<int>(index) * most;
    Share share{args.lean.first + before, args.lean.count - before};
    const int place = static_cast<int>(own.thread() / unsigned{K::crew_size});
    if constexpr (points_to_arguments) {
      bin_ = &args.lean.only_bin;
    }
    if (args.lean.is_listed) [[unlikely]] {
      const Share* const listed = table<Share>(args, args.lean.shares) + index;
      share = *listed;
      bin_ = reinterpret_cast<const Bin*>(listed + share.bin);
    }
    exists = place < share.count;
    holds = (place & -K::items) < share.count;
    item = share.first + (exists ? place : holds ? place & -K::items : 0);
  }

  /// Whether no team of the sub-group has an item, and no other waits for them.
  [[nodiscard]] SHOAL_DEVICE bool is_idle() const {
    return team.fits_sub_group() && !block.any_in_sub_group(holds);
  }

  /// Each crew says whether its item's inputs may be read. If not, fetches give zeros.
  SHOAL_DEVICE void set_reads(bool reads) {
    skips_ = team.any_nearby(!reads);
    if (skips_) {
      SHOAL_DEVICE_UNROLL for (int g = 0; g < K::items; ++g) {
        skipped_ |= from_crew(g, reads ? 0 : 1) << g;
      }
    }
  }

  /// A part of its bin.
  template <class Part>
  [[nodiscard]] SHOAL_DEVICE Part get(Part Bin::* part) const {
    if (points_to_arguments || args_.lean.is_listed) {
      return bin_->*part;
    }
    return args_.lean.only_bin.*part;
  }

  /// Those that steer its loops.
  [[nodiscard]] SHOAL_DEVICE Sizes sizes() const {
    const Sizes found = get(&Bin::sizes);
    return {uniform(found.m), uniform(found.n), uniform(found.k), uniform(found.flags)};
  }

  [[nodiscard]] SHOAL_DEVICE T scalar_of(const Scalars& scalars) const {
    return scalar<T>(args_, scalars, item,
                     is_complex<T> && get(&Bin::sizes).has(Sizes::conjugate_scalars));
  }

  /// Of its crew's item, and of item g of its team.
  [[nodiscard]] SHOAL_DEVICE typename K::Room& room() const { return slot_->room; }
  [[nodiscard]] SHOAL_DEVICE typename K::Room& room(int g) const { return slots_[g].room; }

  /// The place in item g's room that corresponds to one in the first item's.
  template <class Element>
  static SHOAL_DEVICE Element* of_item(Element* in_first, int g) {
    return in_first + g * static_cast<int>(sizeof(Slot) / sizeof(T));
  }

  template <class V>
  [[nodiscard]] SHOAL_DEVICE V from_crew(int g, V own) const {
    return K::items == 1 ? own : team.broadcast(own, g * K::crew_size);
  }

  [[nodiscard]] SHOAL_DEVICE Each addresses(const Items& operand, Index origin) const {
    char* const own = address<char>(args_, operand, item) + origin;
    Each all;
    SHOAL_DEVICE_UNROLL for (int g = 0; g < K::items; ++g) {
      all.of[g] = reinterpret_cast<T*>(from_crew(g, own));
    }
    return all;
  }

  /// Where this thread's walk through each starts.
  [[nodiscard]] SHOAL_DEVICE Each starts(const Items& operand, const Walk& walk) const {
    Each all = addresses(operand, walk.origin);
    SHOAL_DEVICE_UNROLL for (T*& start : all.of) {
      start = advanced(start, team.member(), walk.along);
    }
    return all;
  }

  /// Starts to copy the team's items to their tiles.
  SHOAL_DEVICE void fetch(const Walk& walk, const Each& from) const {
    const auto copy = [&](int g, int j, T* tile) {
      const auto* const parts = reinterpret_cast<const R*>(advanced(from.of[g], j, walk.across));
      SHOAL_DEVICE_UNROLL for (int part = 0; part < (is_complex<T> ? 2 : 1); ++part) {
        block.fetch(reinterpret_cast<R*>(tile) + part, parts + part);
      }
    };
    if (!block.can_fetch()) {
      fetch_through_registers(walk, from);
    } else if (!skips_) [[likely]] {
      each_element<depth>(walk, copy);
    } else {
      each_element<1>(walk, [&](int g, int j, T* tile) {
        if (is_read(g)) {
          copy(g, j, tile);
        } else {
          *tile = T{};
        }
      });
    }
  }

  SHOAL_DEVICE void await_fetches() const {
    if (block.can_fetch()) {
      block.await_fetches();
    }
  }

  /// Conjugates what this thread has fetched and awaited, if the walk says so.
  SHOAL_DEVICE void conjugate([[maybe_unused]] const Walk& walk) const {
    if constexpr (is_complex<T>) {
      if (walk.conjugate || walk.real_diagonal) {
        each_element<1>(walk, [&](int /*g*/, int j, T* tile) {
          const bool is_real = walk.real_diagonal && j == team.member();
          tile->im = is_real ? 0 : walk.conjugate ? minus(tile->im) : tile->im;
        });
      }
    }
  }

  SHOAL_DEVICE void store(const Walk& walk, const Each& to) const {
    each_element<depth>(walk, [&](int g, int j, const T* tile) {
      *advanced(to.of[g], j, walk.across) = conjugate_if(walk.conjugate, *tile);
    });
  }

  // Threads that lie outside an item compute too, on whatever the tile holds there, and their
  // results are dropped. So a read of a tile says what is wanted of it, which costs nothing on a
  // device.

  template <class V>
  [[nodiscard]] SHOAL_DEVICE V read(const V* at, bool wanted) const {
    return block.read_part(at, 0, wanted ? static_cast<int>(sizeof(V)) : 0);
  }

  template <int Count = K::pack>
  [[nodiscard]] SHOAL_DEVICE Pack<T, Count> read_pack(const T* at, int first, int end) const {
    constexpr int size = sizeof(T);
    return block.read_part(reinterpret_cast<const Pack<T, Count>*>(at), first * size, end * size);
  }

  static SHOAL_DEVICE void write_pack(T* at, const T* values) {
    Pack<T, K::pack> pack;
    SHOAL_DEVICE_UNROLL for (int e = 0; e < K::pack; ++e) { pack.at[e] = values[e]; }
    *reinterpret_cast<Pack<T, K::pack>*>(at) = pack;
  }

  const Block& block;
  Team<K::team_size, Block, Exchange<T, K::threads>> team;
  Team<K::crew_size, Block, Exchange<T, K::threads>> crew;
  Index item;   ///< The crew's.
  bool exists;  ///< Whether that is its own.
  bool holds;   ///< Whether the team has any item. If not, it moves nothing.

 private:
  /// The lines of a walk that make one turn of its loop.
  static constexpr int depth = is_complex<T> || K::items >= 4 ? 1 : K::order >= 16 ? 4 : 2;

  [[nodiscard]] SHOAL_DEVICE bool is_read(int g) const { return (skipped_ >> g & 1) == 0; }

  [[nodiscard]] SHOAL_DEVICE int lines_of(const Walk& walk) const {
    const int i = team.member();
    return !holds || i >= walk.length ? 0 : at_most(i + walk.reach, walk.lines);
  }

  [[nodiscard]] SHOAL_DEVICE T* tile_of(const Walk& walk) const {
    return further(room(0).tiles, walk.tile_origin + team.member() * walk.tile_along);
  }

  // Calls `visit(g, j, place in the tile)`.
  template <int Depth, class Visit>
  SHOAL_DEVICE void each_element(const Walk& walk, const Visit& visit) const {
    const int lines = lines_of(walk);
    T* tile = tile_of(walk);
    SHOAL_DEVICE_NO_UNROLL for (int done = 0; done < lines; done += Depth) {
      SHOAL_DEVICE_UNROLL for (int j = 0; j < Depth; ++j) {
        const int line = opaque(done + j);
        SHOAL_DEVICE_UNROLL for (int g = 0; g < K::items; ++g) {
          if (j == 0 || line < lines) {
            visit(g, line, of_item(tile, g));
          }
        }
        tile = further(tile, opaque(walk.tile_across));
      }
    }
  }

  // A store to shared memory waits for its load, so several loads go first.
  SHOAL_DEVICE void fetch_through_registers(const Walk& walk, const Each& from) const {
    constexpr int most = std::clamp<int>(64 / sizeof(T) / K::items, 1, std::min(K::order, 8));
    const int lines = lines_of(walk);
    T* const tile = tile_of(walk);
    SHOAL_DEVICE_NO_UNROLL for (int done = 0; done < lines; done += most) {
      T values[most][K::items];
      SHOAL_DEVICE_UNROLL for (int j = 0; j < most; ++j) {
        SHOAL_DEVICE_UNROLL for (int g = 0; g < K::items; ++g) {
          values[j][g] =
              done + j < lines && is_read(g) ? *advanced(from.of[g], done + j, walk.across) : T{};
        }
      }
      SHOAL_DEVICE_UNROLL for (int j = 0; j < most; ++j) {
        SHOAL_DEVICE_UNROLL for (int g = 0; g < K::items; ++g) {
          if (done + j < lines) {
            *of_item(further(tile, (done + j) * walk.tile_across), g) = values[j][g];
          }
        }
      }
    }
  }

  static SHOAL_DEVICE T* further(T* tile, int bytes) {
    return reinterpret_cast<T*>(reinterpret_cast<char*>(tile) + bytes);
  }

  const Arguments& args_;
  Slot* slots_;
  Slot* slot_;
  const Bin* bin_ = nullptr;
  bool skips_ = false;  // whether any item nearby is not read
  int skipped_ = 0;     // a bit for each such item of the team
};

}  // namespace shoal::gpu::lean
// NOLINTEND(*-c-arrays)
