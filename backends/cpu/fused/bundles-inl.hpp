// Takes the items of a fused function through the cells, a bundle at a time.

#if defined(SHOAL_CPU_BUNDLES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_BUNDLES_INL
#undef SHOAL_CPU_BUNDLES_INL
#else
#define SHOAL_CPU_BUNDLES_INL
#endif

#include "cpu/fused/interpret-inl.hpp"
#include "cpu/simd/transpose-inl.hpp"

#include <algorithm>
#include <limits>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

template <class R>
class BundleLoop {
  using Vec = Vector<R>;
  using V = typename Vec::V;

 public:
  static constexpr int slots = Vec::width;

  static void run(const Bundles& job, Index count, Index listed) {
    char* const cells = static_cast<char*>(job.cells);
    for (Index first = 0; first < count; first += slots) {
      const Index items = std::min<Index>(slots, count - first);
      look_ahead(job, first + job.ahead, listed);
      move<true>(job, first, items, cells);
      for (const Section& section : job.sections) {
        section.entry != nullptr ? section.entry(cells, job.scalars, job.lines)
                                 : Interpreter<R>::run(section, cells, job.lines);
      }
      move<false>(job, first, items, cells);
      if (job.failure != void_cell) {
        report(job, first, items, reinterpret_cast<const R*>(cells + job.failure));
      }
    }
  }

 private:
  /// The address of the item in slot s is `base + offsets[s]`.
  struct Items {
    const void* base;
    const Index* offsets;

    [[nodiscard]] HWY_INLINE R* at(int slot) const {
      return static_cast<R*>(displaced(base, offsets[slot]));
    }
  };

  static HWY_INLINE Items items_of(const Stream& stream, Index first) {
    return stream.list != nullptr
               ? Items{nullptr, reinterpret_cast<const Index*>(stream.list + first)}
               : Items{displaced(stream.first, first * stream.stride), stream.offsets.data()};
  }

  static HWY_INLINE void look_ahead(const Bundles& job, Index first, Index listed) {
    const void** next = job.lines;
    const auto ask = [&](const void* item, std::span<const Index> lines) HWY_ATTR {
      if (job.lines == nullptr) {
        for (const Index line : lines) {
          __builtin_prefetch(displaced(item, line));
        }
        return;
      }
      for (const Index line : lines) {
        *next++ = displaced(item, line);
      }
    };
    for (const Stream& stream : job.streams) {
      const Items items = items_of(stream, stream.list != nullptr ? 0 : first);
      for (int slot = 0; slot < (stream.dense ? 1 : slots); ++slot) {
        ask(stream.list != nullptr ? stream.list[std::min(first + slot, listed - 1)]
                                   : items.at(slot),
            stream.lines);
      }
    }
  }

  // A bundle that is short of items repeats its last, which then is stored several times.
  template <bool In>
  static HWY_INLINE void move(const Bundles& job, Index first, Index count, char* cells) {
    for (const Stream& stream : job.streams) {
      Items items = items_of(stream, first);
      std::array<Index, slots> repeated;  // NOLINT(*-member-init)
      if (count < slots) [[unlikely]] {
        for (int slot = 0; slot < slots; ++slot) {
          repeated[slot] = items.offsets[std::min<Index>(slot, count - 1)];
        }
        items.offsets = repeated.data();
      }
      for (const Piece& piece : In ? stream.loads : stream.stores) {
        move_piece<In, slots>({displaced(items.base, piece.offset), items.offsets}, piece, cells);
      }
    }
  }

  template <bool In, int Length>
  static HWY_INLINE void move_piece(Items items, const Piece& piece, char* cells) {
    if constexpr (Length > 1) {
      if (piece.length != Length) {
        move_piece<In, Length / 2>(items, piece, cells);
        return;
      }
    }
    const auto cell = [&](int i) HWY_ATTR { return reinterpret_cast<R*>(cells + piece.cells[i]); };
    if constexpr (Length == 1 && !In) {
      const R* const numbers = cell(0);
      SHOAL_UNROLL for (int slot = 0; slot < slots; ++slot) { *items.at(slot) = numbers[slot]; }
    } else {
      // Vector r has the piece of the slots r, r + Length, and so on: squares, side by side.
      typename Square<R, slots>::Lines lines;
      SHOAL_UNROLL for (int r = 0; r < Length; ++r) {
        if constexpr (In) {
          lines[r] = gather<Length, slots>(items, r);
        } else {
          lines[r] = Vec::load(cell(r));
        }
      }
      Square<R, slots>::template transpose<Length>(lines);
      SHOAL_UNROLL for (int r = 0; r < Length; ++r) {
        if constexpr (In) {
          Vec::store(lines[r], cell(r));
        } else {
          scatter<Length, slots>(lines[r], items, r);
        }
      }
    }
  }

  template <int Length, int Width>
  static HWY_INLINE typename Vector<R, Width>::V gather(Items items, int slot) {
    if constexpr (Width == Length) {
      return Vector<R, Width>::load(items.at(slot));
    } else {
      return hn::Combine(typename Vector<R, Width>::Tag(),
                         gather<Length, Width / 2>(items, slot + Width / 2),
                         gather<Length, Width / 2>(items, slot));
    }
  }

  template <int Length, int Width>
  static HWY_INLINE void scatter(typename Vector<R, Width>::V vector, Items items, int slot) {
    if constexpr (Width == Length) {
      Vector<R, Width>::store(vector, items.at(slot));
    } else {
      const typename Vector<R, Width / 2>::Tag half;
      scatter<Length, Width / 2>(hn::LowerHalf(half, vector), items, slot);
      scatter<Length, Width / 2>(hn::UpperHalf(half, vector), items, slot + Width / 2);
    }
  }

  static HWY_INLINE void report(const Bundles& job, Index first, Index count, const R* codes) {
    constexpr R sound = std::numeric_limits<R>::infinity();
    if (hn::AllTrue(typename Vec::Tag(), hn::Eq(Vec::load(codes), Vec::splat(sound)))) [[likely]] {
      return;
    }
    for (Index slot = 0; slot < count; ++slot) {
      if (codes[slot] != sound) {
        job.failed(first + slot, static_cast<std::int32_t>(codes[slot]));
      }
    }
  }
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
