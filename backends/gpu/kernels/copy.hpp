#pragma once

#include "gpu/kernels/level1.hpp"

#include <shoal/half.hpp>

// Copies, casts and fills. Types are run-time values here, since memory sets the pace.
// NOLINTBEGIN(*-c-arrays)
namespace shoal::gpu {

/// One real number, or one part of a complex one, as the low bytes of a word.
SHOAL_DEVICE std::uint64_t load_word(const char* from, int bytes) {
  return bytes == 8   ? *reinterpret_cast<const std::uint64_t*>(from)
         : bytes == 4 ? *reinterpret_cast<const std::uint32_t*>(from)
         : bytes == 2 ? *reinterpret_cast<const std::uint16_t*>(from)
                      : *reinterpret_cast<const std::uint8_t*>(from);
}

SHOAL_DEVICE void store_word(char* to, int bytes, std::uint64_t word) {
  if (bytes == 8) {
    *reinterpret_cast<std::uint64_t*>(to) = word;
  } else if (bytes == 4) {
    *reinterpret_cast<std::uint32_t*>(to) = static_cast<std::uint32_t>(word);
  } else if (bytes == 2) {
    *reinterpret_cast<std::uint16_t*>(to) = static_cast<std::uint16_t>(word);
  } else {
    *reinterpret_cast<std::uint8_t*>(to) = static_cast<std::uint8_t>(word);
  }
}

/// Casts go through `Wide`. With `float` there the kernel has no double in it, and still copies
/// them.
template <class Wide>
struct CopyViews {
  using Type = math::ElementType;
  static constexpr int threads = geometry_of(Kernel::copy).threads;
  struct Shared {};

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& /*shared*/, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, args.team);
    const Shape& shape = unit.bin.shape;
    const int parts = args.parts;
    const int from = args.word;
    const int to = args.y_word;
    const char* const x = address<char>(args, args.a, unit.item);
    char* const y = address<char>(args, args.b, unit.item);
    const Index first = unit.part * unit.bin.span + unit.member;
    for (int part = 0; part < parts && unit.exists; ++part) {
      const std::uint64_t sign =
          part == 1 && shape.inputs.a.conjugate ? std::uint64_t{1} << (8 * to - 1) : 0;
      Index places[elements_per_thread] = {};
      std::uint64_t words[elements_per_thread] = {};
      SHOAL_DEVICE_UNROLL for (int i = 0; i < elements_per_thread; ++i) {
        if (first + i * args.team < shape.m * shape.n) {
          const Offsets at = offsets_at(shape, first + i * args.team);
          places[i] = (at.y * parts + part) * to;
          words[i] = load_word(x + (at.x * parts + part) * from, from);
        }
      }
      SHOAL_DEVICE_UNROLL for (int i = 0; i < elements_per_thread; ++i) {
        if (first + i * args.team < shape.m * shape.n) {
          store_word(y + places[i], to,
                     sign ^ (args.x_type == args.y_type
                                 ? words[i]
                                 : encoded(args.y_type, to, decoded(args.x_type, from, words[i]))));
        }
      }
    }
  }

  static SHOAL_DEVICE Wide decoded(Type type, [[maybe_unused]] int bytes, std::uint64_t word) {
    if constexpr (sizeof(Wide) == 8) {
      if (bytes == 8) {
        return __builtin_bit_cast(Wide, word);
      }
    }
    const auto narrow = static_cast<std::uint16_t>(word);
    return type == Type::f16    ? float{half::from_bits(narrow)}
           : type == Type::bf16 ? float{bf16::from_bits(narrow)}
                                : __builtin_bit_cast(float, static_cast<std::uint32_t>(word));
  }

  static SHOAL_DEVICE std::uint64_t encoded(Type type, [[maybe_unused]] int bytes, Wide value) {
    if constexpr (sizeof(Wide) == 8) {
      if (bytes == 8) {
        return __builtin_bit_cast(std::uint64_t, value);
      }
    }
    return type == Type::f16    ? half{value}.bits()
           : type == Type::bf16 ? bf16{value}.bits()
                                : __builtin_bit_cast(std::uint32_t, static_cast<float>(value));
  }
};

/// A copy of single words from rows to columns. A tile turns in shared memory, so that both its
/// reads and its writes are contiguous.
struct Transpose {
  static constexpr int threads = geometry_of(Kernel::transpose).threads;
  static constexpr int tile = geometry_of(Kernel::transpose).tile;

  struct Shared {
    std::uint64_t words[tile][tile + 1];
  };

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& shared, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, threads);
    const Shape& shape = unit.bin.shape;
    const Division place = divide(unit.part, unit.bin.span);
    const Index row = place.remainder * tile;
    const Index col = place.quotient * tile;
    const char* const x = address<char>(args, args.a, unit.item);
    char* const y = address<char>(args, args.b, unit.item);
    Share<tile, tile, threads>(unit.member, shape.inputs.a).each([&](int /*step*/, int i, int j) {
      if (row + i < shape.m && col + j < shape.n) {
        shared.words[i][j] =
            load_word(x + offset_of(shape.inputs.a, row + i, col + j) * args.word, args.word);
      }
    });
    block.barrier();
    Share<tile, tile, threads>(unit.member, shape.inputs.b).each([&](int /*step*/, int i, int j) {
      if (row + i < shape.m && col + j < shape.n) {
        store_word(y + offset_of(shape.inputs.b, row + i, col + j) * args.word, args.word,
                   shared.words[i][j]);
      }
    });
  }
};

/// One word of the pattern that a fill stores.
SHOAL_DEVICE std::uint64_t pattern_word(const Arguments& args, Index word) {
  const Index byte = word * args.word;
  return args.alpha.list != no_table
             ? load_word(table<char>(args, args.alpha.list + byte), args.word)
             : (byte < 8 ? args.alpha.bits[0] : args.alpha.bits[1]) >> (byte % 8 * 8);
}

/// `units` words in all, from a pattern that is `only_bin.span` words long.
struct FillWords {
  static constexpr int threads = geometry_of(Kernel::fill).threads;
  struct Shared {};

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& /*shared*/, const Arguments& args,
                               Index index) {
    SHOAL_DEVICE_UNROLL for (int i = 0; i < elements_per_thread; ++i) {
      if (const Index at = (index * elements_per_thread + i) * threads + block.thread();
          at < args.units) {
        store_word(args.c.base + at * args.word, args.word,
                   pattern_word(args, divide(at, args.only_bin.span).remainder));
      }
    }
  }
};

/// Sets the elements of C, or those of its lower triangle, to a pattern of `parts` words.
struct FillViews {
  static constexpr int threads = geometry_of(Kernel::fill_views).threads;
  struct Shared {};

  template <class Block>
  static SHOAL_DEVICE void run(const Block& block, Shared& /*shared*/, const Arguments& args,
                               Index index) {
    const Unit unit(args, index, block.thread(), threads, args.team);
    const Shape& shape = unit.bin.shape;
    const Index below = shape.c_structure == math::Structure::general           ? -shape.n
                        : shape.c_structure == math::Structure::unit_triangular ? 1
                                                                                : 0;
    const std::uint64_t sign = shape.c.conjugate ? std::uint64_t{1} << (8 * args.word - 1) : 0;
    char* const y = address<char>(args, args.c, unit.item);
    for (int step = 0; step < elements_per_thread && unit.exists; ++step) {
      const Index position = unit.part * unit.bin.span + step * args.team + unit.member;
      const auto [i, j] = position_in(shape.m, shape.n, shape.c, position);
      for (int part = 0; part < args.parts && i < shape.m && j < shape.n && i >= j + below;
           ++part) {
        store_word(y + (offset_of(shape.c, i, j) * args.parts + part) * args.word, args.word,
                   pattern_word(args, part) ^ (part == args.parts - 1 ? sign : 0));
      }
    }
  }
};

}  // namespace shoal::gpu
// NOLINTEND(*-c-arrays)
