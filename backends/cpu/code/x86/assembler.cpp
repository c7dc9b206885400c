#include "cpu/code/x86/assembler.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace shoal::cpu {
namespace {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the registers' names

template <class Real>
alignas(64) constexpr auto constant_vectors = [] {
  using Limits = std::numeric_limits<Real>;
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  const auto bits = [](Real even, Real odd) {
    return std::array{std::bit_cast<Bits>(even), std::bit_cast<Bits>(odd)};
  };
  // In the order of `Assembler::Constant`.
  const std::array pairs{bits(1, 1),
                         bits(-1, 1),
                         bits(1, -1),
                         bits(-1, -1),
                         std::array{~Bits{0} >> 1U, ~Bits{0} >> 1U},
                         bits(Limits::min(), Limits::min()),
                         bits(1 / Limits::min(), 1 / Limits::min())};
  constexpr std::size_t slots = 64 / sizeof(Real);
  std::array<Bits, pairs.size() * slots> all{};
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = pairs[i / slots][i % 2];
  }
  return all;
}();

std::uint8_t immediate(Index value) { return static_cast<std::uint8_t>(value); }

// A bit for each four bytes of [begin, end).
std::uint32_t bits_for(Index begin, Index end) { return (1U << end / 4) - (1U << begin / 4); }

}  // namespace

Assembler::Assembler(CodeWriter& writer, const KernelMode& kernel_mode,
                     const ops::Shape& item_shape)
    : x86(writer),
      mode(kernel_mode),
      shape(item_shape),
      wide(mode.isa == Isa::avx512),
      doubles(math::is_double(mode.style.type)),
      size(math::size_of(mode.style.type)),
      slots((wide ? 64 : 32) / size),
      group(16 / size),
      registers(wide ? 32 : 16),
      cursors_{{rdi}, {rsi}, {rdx}, {rcx}},
      a(cursors_[0]),
      b(cursors_[1]),
      c(cursors_[2]),
      room(cursors_[3]),
      extra(r8),
      free_{r15, r14, r13, r12, rbp, rbx, r11, r10, r9} {
  x86.pad_to(32);
  start_ = static_cast<Index>(x86.getSize());
  if (math::is_complex(mode.style.type) || mode.style.action == ops::Level3::Action::solve) {
    constants_ = take_register();
    x86.mov(constants_, doubles ? address_of(constant_vectors<double>.data())
                                : address_of(constant_vectors<float>.data()));
  }
  if (mode.extra == KernelMode::Extra::ahead) {
    fetcher_.emplace(x86, mode.style, shape, extra, take_register());
  }
}

// Which registers have to be saved is known only now, so the way in follows the body.
Index Assembler::finish() {
  const auto leave = [&](std::uint32_t result) {
    x86.mov(eax, result);
    std::for_each(saved_.rbegin(), saved_.rend(), [&](const auto& reg) { x86.pop(reg); });
    x86.vzeroupper();
    x86.ret();
  };
  leave(1);
  if (may_fail_) {
    x86.L(failure_);
    leave(0);
  }
  Index entry = start_;
  if (!saved_.empty()) {
    entry = static_cast<Index>(x86.getSize());
    for (const Xbyak::Reg64& reg : saved_) {
      x86.push(reg);
    }
    constexpr std::uint8_t jump_near = 0xe9;
    x86.db(jump_near);
    x86.dd(static_cast<std::uint32_t>(start_ - static_cast<Index>(x86.getSize()) - 4));
  }
  if (fetcher_) {
    fetcher_->write_table();
  }
  return entry;
}

void Assembler::fail_unless_zero() {
  may_fail_ = true;
  x86.jnz(failure_, Xbyak::CodeGenerator::T_NEAR);
}

Xbyak::Reg64 Assembler::take_register() {
  const Xbyak::Reg64 reg = free_.at(free_.size() - 1);
  free_.pop_back();
  if (reg != r9 && reg != r10 && reg != r11 && std::ranges::count(saved_, reg) == 0) {
    saved_.push_back(reg);
  }
  return reg;
}

Cursor& Assembler::new_cursor() { return cursors_.emplace_back(Cursor{take_register()}); }

Cursor& Assembler::copy_of(const Cursor& cursor) {
  Cursor& copy = new_cursor();
  x86.mov(copy.reg, cursor.reg);
  copy.moved = cursor.moved;
  return copy;
}

void Assembler::move(Cursor& cursor, Index offset) {
  if (offset != cursor.moved) {
    x86.lea(cursor.reg, at({cursor, offset}));
    cursor.moved = offset;
  }
}

void Assembler::repeat(Index turns, bool unrolled, const Steps& steps,
                       const std::function<void(Index)>& body) {
  if (unrolled || turns <= 1) {
    for (Index turn = 0; turn < turns; ++turn) {
      body(turn);
    }
    return;
  }
  const std::deque<Cursor> before = cursors_;
  const Xbyak::Reg64 left = take_register();
  x86.mov(left.cvt32(), static_cast<std::uint32_t>(turns));
  Xbyak::Label again;
  x86.L(again);
  turns_ *= turns;
  body(0);
  turns_ /= turns;
  for (std::size_t i = 0; i < before.size(); ++i) {
    Cursor& cursor = cursors_[i];
    const auto own = std::ranges::find(steps, &cursor, &Step::cursor);
    const Index step = own != steps.end() ? own->bytes : 0;
    move(cursor, before[i].moved + step);
    cursor.moved = before[i].moved + turns * step;
  }
  x86.dec(left.cvt32());
  x86.jnz(again);
  // Loops that follow each other would carry a cursor out of the reach of an offset.
  constexpr Index farthest = Index{1} << 24;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (std::abs(cursors_[i].moved) > farthest) {
      move(cursors_[i], before[i].moved);
    }
  }
  give_back(left);
}

// The longer panels come last, where the short band is.
void Assembler::for_each_panel(Panel all, Index most, bool unrolled, const Steps& steps,
                               const std::function<void(Panel)>& body) {
  const EvenSplit split(std::ssize(all), most);
  const auto panel = [&](Index i) {
    const Index back = split.pieces - 1 - i;
    return all.subspan(all.size() - split.start(back) - split.length(back), split.length(back));
  };
  for (Index first = 0, count = 0; first < split.pieces; first += count) {
    const Index length = length_of(panel(first));
    for (count = 1; first + count < split.pieces && length_of(panel(first + count)) == length;) {
      ++count;
    }
    Steps whole = steps;
    for (Step& step : whole) {
      step.bytes *= length;
    }
    repeat(count, unrolled, whole, [&](Index turn) { body(panel(first + turn)); });
  }
}

std::vector<Band> Assembler::bands(Index length, bool rest_first) const {
  std::vector<Band> all;
  for (Index start = 0; start < length; start = all.back().end()) {
    const bool is_rest = rest_first && start == 0;
    all.push_back({start, is_rest ? (length - 1) % slots + 1 : std::min(slots, length - start)});
  }
  return all;
}

Xbyak::Ymm Assembler::vector(int r, Index bytes) {
  return bytes <= 16   ? Xbyak::Ymm(r, Xbyak::Operand::XMM, 128)
         : bytes <= 32 ? Xbyak::Ymm(r)
                       : Xbyak::Ymm(Xbyak::Zmm(r));
}

Xbyak::Address Assembler::at(Location place) {
  return ptr[place.cursor.reg + (place.offset - place.cursor.moved)];
}

Xbyak::Address Assembler::constant(Constant which) const {
  return ptr[constants_ + 64 * static_cast<std::size_t>(which)];
}

void Assembler::set_mask(Index begin, Index end) {
  x86.mov(eax, bits_for(begin, end));
  x86.kmovw(k1, eax);
}

void Assembler::insert_lane(int r, const Xbyak::Operand& lane, Index place, Index bytes) {
  const Xbyak::Ymm to = vector(r, bytes);
  wide ? x86.vinsertf32x4(to, to, lane, immediate(place))
       : x86.vinsertf128(to, to, lane, immediate(place));
}

// AVX2's masked loads may touch what they leave out, so a part of a vector is put together.
void Assembler::load(int r, Location from, Index bytes, Index readable) {
  bytes = whole_bytes(bytes) <= readable ? whole_bytes(bytes) : bytes;
  const Xbyak::Ymm to = vector(r, bytes);
  if (bytes == 4) {
    x86.vmovss(to, at(from));
  } else if (bytes == 8) {
    x86.vmovsd(to, at(from));
  } else if (bytes == whole_bytes(bytes)) {
    x86.vmovups(to, at(from));
  } else if (wide) {
    set_mask(0, bytes);
    x86.vmovups(to | k1 | T_z, at(from));
  } else if (bytes == 12) {
    x86.vmovsd(to, at(from));
    x86.vinsertps(to, to, at(from + 8), 0x20);
  } else {
    if (bytes == 28) {
      x86.vbroadcastf128(to, at(from + 12));
      x86.vpermilps(to, to, 0xf9);
    } else {
      bytes == 24 ? x86.vbroadcastsd(to, at(from + 16)) : x86.vbroadcastss(to, at(from + 16));
    }
    insert_lane(r, at(from), 0, bytes);
  }
}

// From the first 16 bytes of a register, which would lie at `to`.
void Assembler::store_within_lane(int r, Location to, Index begin, Index end) {
  const Xbyak::Ymm from = vector(r, 16);
  for (Index step = 0; begin < end; begin += step) {
    step = end - begin == 16 ? 16 : begin % 8 == 0 && end - begin >= 8 ? 8 : 4;
    const Xbyak::Address place = at(to + begin);
    if (step == 16) {
      x86.vmovups(place, from);
    } else if (step == 8) {
      begin == 0 ? x86.vmovlps(place, from) : x86.vmovhps(place, from);
    } else {
      begin == 0 ? x86.vmovss(place, from) : x86.vextractps(place, from, immediate(begin / 4));
    }
  }
}

// A masked store makes loads wait that merely lie under its mask, so a few plain ones are better.
void Assembler::store(int r, Location to, Index begin, Index end, int spare) {
  if (wide && (end - 1) / 16 > begin / 16 &&
      (begin > 0 || std::popcount(static_cast<std::uint64_t>(end)) > 2)) {
    set_mask(begin, end);
    x86.vmovups(at(to) | k1, vector(r, end));
    return;
  }
  if (begin == 0 && end >= 32) {
    begin = end == 64 ? 64 : 32;
    x86.vmovups(at(to), vector(r, begin));
  }
  for (Index lane = begin / 16 * 16; lane < end; lane += 16) {
    const Index low = std::max(begin, lane) - lane;
    const Index high = std::min(end, lane + 16) - lane;
    const auto extract = [&](const Xbyak::Operand& into) {
      wide ? x86.vextractf32x4(into, vector(r, lane + 16), immediate(lane / 16))
           : x86.vextractf128(into, vector(r, 32), 1);
    };
    if (lane == 0) {
      store_within_lane(r, to, low, high);
    } else if (high - low == 16) {
      extract(at(to + lane));
    } else {
      extract(vector(spare, 16));
      store_within_lane(spare, to + lane, low, high);
    }
  }
}

void Assembler::broadcast(int r, Location from, Index bytes) {
  if (!doubles) {
    x86.vbroadcastss(vector(r, bytes), at(from));
  } else if (bytes <= 16) {
    x86.vmovddup(vector(r, bytes), at(from));
  } else {
    x86.vbroadcastsd(vector(r, bytes), at(from));
  }
}

void Assembler::blend(int r, int from, Index begin, Index end, Index bytes) {
  if (wide) {
    set_mask(begin, end);
    x86.vmovaps(vector(r, bytes) | k1, vector(from, bytes));
  } else {
    x86.vblendps(vector(r, bytes), vector(r, bytes), vector(from, bytes),
                 immediate(bits_for(begin, end)));
  }
}

void Assembler::multiply(int r, const Xbyak::Operand& by, Index bytes) {
  const Xbyak::Ymm own = vector(r, bytes);
  doubles ? x86.vmulpd(own, own, by) : x86.vmulps(own, own, by);
}

void Assembler::multiply_add(int sum, int x, const Xbyak::Operand& y, Index bytes, bool subtracts) {
  const Xbyak::Ymm to = vector(sum, bytes);
  const Xbyak::Ymm factor = vector(x, bytes);
  if (subtracts) {
    doubles ? x86.vfnmadd231pd(to, factor, y) : x86.vfnmadd231ps(to, factor, y);
  } else {
    doubles ? x86.vfmadd231pd(to, factor, y) : x86.vfmadd231ps(to, factor, y);
  }
}

void Assembler::multiply_add_number(int sum, int x, Location y, Index bytes, int spare,
                                    bool subtracts) {
  const Xbyak::Ymm to = vector(sum, bytes);
  const Xbyak::Ymm factor = vector(x, bytes);
  if (bytes == (doubles ? 8 : 4) && subtracts) {
    doubles ? x86.vfnmadd231sd(to, factor, at(y)) : x86.vfnmadd231ss(to, factor, at(y));
  } else if (bytes == (doubles ? 8 : 4)) {
    doubles ? x86.vfmadd231sd(to, factor, at(y)) : x86.vfmadd231ss(to, factor, at(y));
  } else if (wide) {
    multiply_add(sum, x, ptr_b[at(y).getRegExp()], bytes, subtracts);
  } else {
    broadcast(spare, y, bytes);
    multiply_add(sum, x, vector(spare, bytes), bytes, subtracts);
  }
}

void Assembler::add(int sum, const Xbyak::Operand& x, Index bytes) {
  const Xbyak::Ymm own = vector(sum, bytes);
  doubles ? x86.vaddpd(own, own, x) : x86.vaddps(own, own, x);
}

void Assembler::swap_parts(int to, int from, Index bytes) {
  const Xbyak::Ymm source = vector(from, bytes);
  doubles ? x86.vshufpd(vector(to, bytes), source, source, bytes <= 16 ? 0x01 : 0x55)
          : x86.vshufps(vector(to, bytes), source, source, 0xb1);
}

void Assembler::scale_by_alpha(int r, Index bytes, int spare) {
  if (mode.alpha == Scale::complex) {
    swap_parts(spare, r, bytes);
  }
  if (mode.alpha != Scale::one) {
    multiply(r, at({room, offsetof(KernelScalars, alpha_real)}), bytes);
  }
  if (mode.alpha == Scale::complex) {
    multiply_add(r, spare, at({room, offsetof(KernelScalars, alpha_imaginary)}), bytes);
  }
}

void Assembler::transpose_in_lanes(std::span<int> rs, int& spare, Index bytes) {
  const auto interleave = [&](int& x, int& y, bool in_pairs) {
    const Xbyak::Ymm low = vector(x, bytes);
    const Xbyak::Ymm high = vector(spare, bytes);
    const Xbyak::Ymm other = vector(y, bytes);
    in_pairs ? x86.vunpckhpd(high, low, other) : x86.vunpckhps(high, low, other);
    in_pairs ? x86.vunpcklpd(low, low, other) : x86.vunpcklps(low, low, other);
    std::swap(y, spare);
  };
  if (group == 2) {
    interleave(rs[0], rs[1], true);
  } else if (group == 4) {
    interleave(rs[0], rs[1], false);
    interleave(rs[2], rs[3], false);
    interleave(rs[0], rs[2], true);
    interleave(rs[1], rs[3], true);
    std::swap(rs[1], rs[2]);
  }
}

// Where the 16 bytes start that are moved of each line: within the line, if it is that long.
Index Assembler::window_of(const Across& lines) const {
  return std::max<Index>(0, std::min(lines.first, lines.length - group));
}

// Lane q of register i gets a window of line `q * group + i`, and then each lane is transposed.
void Assembler::load_across(const Across& from, std::span<int> rs, int& spare) {
  const Index window = window_of(from);
  const Index taken = std::min(group, from.length) * size;
  const Index bytes = from.lines * size;
  for (Index i = 0; i < group; ++i) {
    if (i >= from.lines) {
      zero(rs[i]);
    }
    for (Index line = i; line < from.lines; line += group) {
      const Location place = from.origin + (line * from.ld + window * size);
      if (line == i) {
        load(rs[i], place, taken);
      } else if (taken == 16) {
        insert_lane(rs[i], at(place), line / group, bytes);
      } else {
        load(spare, place, taken);
        insert_lane(rs[i], vector(spare, 16), line / group, bytes);
      }
    }
  }
  transpose_in_lanes(rs, spare, bytes);
  std::ranges::rotate(rs, rs.begin() + (from.first - window));
}

void Assembler::store_across(const Across& to, std::span<int> rs, int& spare) {
  const Index skipped = to.first - window_of(to);
  std::ranges::rotate(rs, rs.end() - skipped);
  transpose_in_lanes(rs, spare, to.lines * size);
  for (Index line = 0; line < to.lines; ++line) {
    const Index begin = line / group * 16 + skipped * size;
    store(rs[line % group], to.origin + (line * to.ld + to.first * size - begin), begin,
          begin + to.count * size, spare);
  }
}

bool has_generator(Isa isa) { return isa == Isa::avx2 || isa == Isa::avx512; }

std::vector<std::byte> generate(std::span<KernelOrder> orders, Index most_bytes) {
  // It is too large for the stack of a caller's thread.
  const auto writer = std::make_unique<CodeWriter>(orders.size() * 1024 + 4096);
  for (KernelOrder& order : orders) {
    if (static_cast<Index>(writer->getSize()) > most_bytes) {
      break;
    }
    const ops::Shape shape = ops::shape_of(order.mode.style, order.sizes);
    Assembler as(*writer, order.mode, shape);
    math::is_triangular(shape.a_structure) ? write_triangle(as) : write_product(as);
    order.entry = as.finish();
  }
  return writer->finished_code();
}

}  // namespace shoal::cpu
