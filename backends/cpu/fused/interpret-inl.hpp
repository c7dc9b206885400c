// Runs a tape, one instruction at a time.

#if defined(SHOAL_CPU_INTERPRET_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHOAL_CPU_INTERPRET_INL
#undef SHOAL_CPU_INTERPRET_INL
#else
#define SHOAL_CPU_INTERPRET_INL
#endif

#include "cpu/fused/lanes.hpp"
#include "cpu/simd/vector-inl.hpp"

#include <limits>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace shoal::cpu::HWY_NAMESPACE {

template <class R>
class Interpreter {
  using Vec = Vector<R>;
  using V = typename Vec::V;
  using Tag = typename Vec::Tag;
  using Limits = std::numeric_limits<R>;

 public:
  static constexpr int tile_rows = is_baseline ? 2 : vector_registers >= 32 ? 4 : 3;
  static constexpr int tile_cols = is_baseline ? 2 : 4;

  static void run(std::span<const std::uint32_t> tape, void* memory, const CacheLine* lines, const void* const* bases) {
    char* const cells = static_cast<char*>(memory);
    const Tag tag;
    const hn::RebindToUnsigned<Tag> bits;
    constexpr int mantissa = Limits::digits - 1;
    for (const std::uint32_t* words = tape.data(); words != tape.data() + tape.size();
         words += instruction_words) {
      const auto a = [&]() HWY_ATTR { return load(cells, words[2]); };
      const auto b = [&]() HWY_ATTR { return load(cells, words[3]); };
      const auto c = [&]() HWY_ATTR { return load(cells, words[4]); };
      const auto put = [&](V value) HWY_ATTR { store(value, cells, words[1]); };
      switch (static_cast<Code>(words[0])) {
        case Code::add: put(hn::Add(a(), b())); break;
        case Code::subtract: put(hn::Sub(a(), b())); break;
        case Code::multiply: put(hn::Mul(a(), b())); break;
        case Code::divide: put(hn::Div(a(), b())); break;
        case Code::multiply_add: put(hn::MulAdd(a(), b(), c())); break;
        case Code::multiply_subtract: put(hn::NegMulAdd(a(), b(), c())); break;
        case Code::sqrt: put(hn::Sqrt(a())); break;
        case Code::max: put(hn::IfThenElse(hn::Gt(a(), b()), a(), b())); break;
        case Code::min: put(hn::IfThenElse(hn::Lt(a(), b()), a(), b())); break;
        case Code::less: put(hn::VecFromMask(tag, hn::Lt(a(), b()))); break;
        case Code::less_equal: put(hn::VecFromMask(tag, hn::Le(a(), b()))); break;
        case Code::not_less_equal: put(hn::VecFromMask(tag, hn::Not(hn::Le(a(), b())))); break;
        case Code::equal: put(hn::VecFromMask(tag, hn::Eq(a(), b()))); break;
        case Code::bit_and: put(hn::And(a(), b())); break;
        case Code::and_not: put(hn::AndNot(a(), b())); break;
        case Code::bit_or: put(hn::Or(a(), b())); break;
        case Code::bit_xor: put(hn::Xor(a(), b())); break;
        case Code::select: put(hn::IfVecThenElse(a(), b(), c())); break;
        case Code::shift_down:
          put(hn::BitCast(tag, hn::ShiftRight<mantissa>(hn::BitCast(bits, a()))));
          break;
        case Code::shift_up:
          put(hn::BitCast(tag, hn::ShiftLeft<mantissa>(hn::BitCast(bits, a()))));
          break;
        case Code::fetch:
          for (const auto& [stream, entry, offset] : std::span(lines + words[1], words[2])) {
            const void* const from = entry == CacheLine::from_base
                                         ? bases[stream]
                                         : static_cast<const void* const*>(bases[stream])[entry];
            __builtin_prefetch(displaced(from, offset), 0, 2);
          }
          break;
        case Code::tile:
          words = tiles[(words[1] * tile_rows + words[2] - 1) * tile_cols + words[3] - 1](
                      words + instruction_words, words[4], cells) -
                  instruction_words;
          break;
      }
    }
  }

 private:
  static HWY_INLINE V load(const char* cells, Cell cell) {
    return Vec::load(reinterpret_cast<const R*>(cells + cell));
  }
  static HWY_INLINE void store(V value, char* cells, Cell cell) {
    Vec::store(value, reinterpret_cast<R*>(cells + cell));
  }

  // Returns the end of its words.
  template <bool Subtracts, int Rows, int Cols>
  static const std::uint32_t* tile(const std::uint32_t* words, std::uint32_t depth, char* cells) {
    V sums[Rows * Cols];
    SHOAL_UNROLL for (int e = 0; e < Rows * Cols; ++e) { sums[e] = load(cells, words[e]); }
    const std::uint32_t* factors = words + 2 * Rows * Cols;
    do {
      V left[Rows];
      SHOAL_UNROLL for (int i = 0; i < Rows; ++i) { left[i] = load(cells, factors[i]); }
      SHOAL_UNROLL for (int j = 0; j < Cols; ++j) {
        const V right = load(cells, factors[Rows + j]);
        SHOAL_UNROLL for (int i = 0; i < Rows; ++i) {
          V& sum = sums[i + j * Rows];
          sum = Subtracts ? hn::NegMulAdd(left[i], right, sum) : hn::MulAdd(left[i], right, sum);
        }
      }
      factors += Rows + Cols;
    } while (--depth > 0);
    SHOAL_UNROLL for (int e = 0; e < Rows * Cols; ++e) {
      store(sums[e], cells, words[Rows * Cols + e]);
    }
    return factors;
  }

  static constexpr auto tiles = []<int... K>(std::integer_sequence<int, K...>) {
    return std::array{
        &tile<(K >= tile_rows * tile_cols), K / tile_cols % tile_rows + 1, K % tile_cols + 1>...};
  }(std::make_integer_sequence<int, 2 * tile_rows * tile_cols>());
};

}  // namespace shoal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
