// Machine code for AVX2 and AVX-512, through Xbyak. It is one straight line, and the
// vector registers are a cache of the cells: the one that is needed latest makes room.

#include "cpu/code/x86/writer.hpp"
#include "cpu/fused/generator/listing.hpp"
#include "cpu/fused/generator/machine_code.hpp"

#include <algorithm>

namespace shoal::cpu {
namespace {

class Generator : CodeWriter {
  using Vector = Xbyak::Ymm;  // or a Zmm
  using Operand = Xbyak::Operand;
  static constexpr int nowhere = -1;
  // With AVX-512 an offset of one byte reaches this far, so each such stretch of the first cells
  // gets a base register.
  static constexpr Index reach = Index{256} * 64;

 public:
  Generator(const Tape& tape, const Walk& walk, bool wide)
      : CodeWriter(tape.operations * 12 + 4096),
        tape_(tape),
        walk_(walk),
        wide_(wide),
        double_(tape.cell_bytes == walk.slots * 8),
        bytes_(cell_bytes_of(tape, walk.together)),
        registers_(wide ? 32 : 16),
        homes_(bytes_ / tape.cell_bytes, nowhere) {}

  // As a `MachineEntry`: rdi has the cells, rsi the scalars, rdx the streams' bases and rbx the
  // turns.
  std::vector<std::byte> run() {
    push(rbx);
    mov(rbx, rcx);
    point_to_cells();
    Xbyak::Label turn;
    L(turn);
    for (const Listed& listed : listing_of(tape_, walk_)) {
      write(listed);
    }
    vacate_all();
    repeat_from(turn);
    mov(rax, rbx);
    pop(rbx);
    vzeroupper();
    ret();
    return finished_code();
  }

 private:
  struct Register {
    Cell cell = void_cell;
    Time next = never;
    bool changed = false;
    bool pinned = false;  // by the instruction that is being written
  };

  void point_to_cells() {
    for (Index i = 0; i < std::ssize(bases_) && wide_; ++i) {
      if (const Index start = tape_.shared_bytes + i * reach; start < bytes_) {
        lea(bases_[i], ptr[rdi + (start + reach / 2)]);
      }
    }
  }

  void vacate_all() {
    for (int r = 0; r < std::ssize(registers_); ++r) {
      vacate(r);
    }
  }

  // Four words keep the stack aligned to 16 bytes.
  void write_call(const LaneCall& callee) {
    vacate_all();
    vzeroupper();
    for (const Xbyak::Reg64& kept : {rdi, rsi, rdx, rdx}) {
      push(kept);
    }
    mov(rsi, rdi);
    mov(rdi, address_of(&callee));
    mov(rdx, tape_.bytes);
    mov(rcx, walk_.together);
    mov(rax, reinterpret_cast<std::uintptr_t>(callee.run));
    call(rax);
    for (const Xbyak::Reg64& kept : {rdx, rdx, rsi, rdi}) {
      pop(kept);
    }
    point_to_cells();
    based_ = -1;
    listed_ = {};
  }

  // It stops at a failure. Unlike the infinity of a sound item, a code changes when it is doubled.
  void repeat_from(const Xbyak::Label& turn) {
    Xbyak::Label done;
    dec(rbx);
    jz(done, T_NEAR);
    for (int bundle = 0; tape_.failure != void_cell && bundle < walk_.together; ++bundle) {
      load(0, static_cast<Cell>(tape_.failure +
                                (is_shared(tape_.failure) ? 0 : bundle * tape_.bytes)));
      double_ ? vaddpd(vector(1), vector(0), vector(0)) : vaddps(vector(1), vector(0), vector(0));
      vxorps(vector(0), vector(0), vector(1));
      if (wide_) {
        vptestmd(k1, vector(0), vector(0));
        kortestw(k1, k1);
      } else {
        vptest(vector(0), vector(0));
      }
      jnz(done, T_NEAR);
    }
    for (std::size_t i = 0; i < walk_.streams.size(); ++i) {
      const Traffic& traffic = walk_.streams[i];
      const Index step =
          (traffic.is_listed() ? 8 : traffic.stride()) * walk_.slots * walk_.together;
      add(qword[rdx + i * 8], static_cast<std::uint32_t>(step));
    }
    jmp(turn, T_NEAR);
    L(done);
  }

  [[nodiscard]] Vector vector(int r) const {
    return wide_ ? Vector(Xbyak::Zmm(r)) : Vector(Xbyak::Ymm(r));
  }
  int& home(Cell cell) { return homes_[cell / tape_.cell_bytes]; }
  [[nodiscard]] bool is_shared(Cell cell) const { return cell < tape_.shared_bytes; }
  [[nodiscard]] Xbyak::RegExp place(Cell cell) const {
    if (is_shared(cell)) {
      return rsi + cell / tape_.cell_bytes * (double_ ? 8 : 4);
    }
    const Index own = cell - tape_.shared_bytes;
    return wide_ && own / reach < std::ssize(bases_)
               ? bases_[own / reach] + (own % reach - reach / 2)
               : rdi + cell;
  }

  void vacate(int r) {
    if (const Register old = std::exchange(registers_[r], {}); old.cell != void_cell) {
      home(old.cell) = nowhere;
      if (old.changed && old.next != never) {
        vmovaps(ptr[place(old.cell)], vector(r));
      }
    }
  }

  [[nodiscard]] int least_wanted() const {
    const auto lateness = [](const Register& r) {
      return r.pinned ? 0 : std::uint64_t{r.next} + 1;
    };
    return static_cast<int>(std::ranges::max_element(registers_, {}, lateness) -
                            registers_.begin());
  }

  int free_register() {
    const int r = least_wanted();
    vacate(r);
    registers_[r].pinned = true;
    return r;
  }

  void load(int r, Cell cell) {
    if (home(cell) != nowhere) {
      vmovaps(vector(r), vector(home(cell)));
    } else if (!is_shared(cell)) {
      vmovaps(vector(r), ptr[place(cell)]);
    } else if (double_) {
      vbroadcastsd(vector(r), ptr[place(cell)]);
    } else {
      vbroadcastss(vector(r), ptr[place(cell)]);
    }
  }

  Vector in_register(const CellUse& use) {
    if (home(use.cell) == nowhere) {
      const int r = free_register();
      load(r, use.cell);
      registers_[r] = {use.cell, use.next, false, true};
      home(use.cell) = r;
    }
    return vector(home(use.cell));
  }

  // An input stays in memory unless it is needed again sooner than what it would push out.
  bool stays_in_memory(const CellUse& use) {
    return home(use.cell) == nowhere && (wide_ || !is_shared(use.cell)) &&
           use.next >= registers_[least_wanted()].next;
  }

  /// An instruction's last input, which may be in memory.
  struct Last {
    Vector vector;
    Xbyak::Address address;
    bool in_memory;

    operator const Operand&() const {
      return in_memory ? static_cast<const Operand&>(address) : vector;
    }
  };

  Last as_last(const CellUse& use) {
    const bool stays = stays_in_memory(use);
    return {stays ? vector(0) : in_register(use),
            is_shared(use.cell) ? ptr_b[place(use.cell)] : ptr[place(use.cell)], stays};
  }

  // A register that starts out with an input, and may be overwritten.
  int starting_with(const CellUse& use) {
    if (home(use.cell) != nowhere && use.next == never) {
      return home(use.cell);
    }
    const int r = free_register();
    load(r, use.cell);
    return r;
  }

  // Of what lies `offset` bytes behind the item in a slot. rax keeps the last stream's base, and
  // rcx the last item of a list. Without AVX-512 the cells' base registers keep such items too.
  Xbyak::Address in_item(const Spot& spot, int slot = 0) {
    const auto base = [&] {
      if (std::exchange(based_, spot.stream) != spot.stream) {
        mov(rax, ptr[rdx + spot.stream * 8]);
      }
      return rax;
    };
    slot += spot.slot;
    if (const Traffic& traffic = walk_.streams[spot.stream]; !traffic.is_listed()) {
      return ptr[base() + (slot * traffic.stride() + spot.offset)];
    }
    const int kept = wide_ || slot >= walk_.slots * walk_.together ? 4 : slot % 4;
    const Xbyak::Reg64 item = kept < 4 ? bases_[kept] : rcx;
    if (const std::pair wanted{spot.stream, slot + 1};
        std::exchange(listed_[kept], wanted) != wanted) {
      mov(item, ptr[base() + slot * 8]);
    }
    return ptr[item + spot.offset];
  }

  // Each 16 bytes of the vector are another item's.
  void move(const Listed& listed, int r) {
    const bool loads = listed.kind == Listed::Kind::load;
    const bool whole = walk_.streams[listed.spot.stream].lies_as_cells();
    const Xbyak::Xmm first = whole ? Xbyak::Xmm(vector(r)) : Xbyak::Xmm(r);
    loads ? vmovups(first, in_item(listed.spot)) : vmovups(in_item(listed.spot), first);
    for (std::uint8_t part = 1; !whole && part < (wide_ ? 4 : 2); ++part) {
      const Xbyak::Address address = in_item(listed.spot, part * (double_ ? 2 : 4));
      if (wide_) {
        loads ? vinsertf32x4(vector(r), vector(r), address, part)
              : vextractf32x4(address, vector(r), part);
      } else {
        loads ? vinsertf128(vector(r), vector(r), address, part)
              : vextractf128(address, vector(r), part);
      }
    }
  }

  void write(const Listed& listed) {
    const auto inputs = std::span(listed.inputs).first(listed.input_count());
    for (const CellUse& use : inputs) {
      if (const int r = home(use.cell); r != nowhere) {
        registers_[r].next = use.next;
        registers_[r].pinned = true;
      }
    }
    if (const int result = write_instruction(listed); result != nowhere) {
      if (home(listed.result.cell) != nowhere) {
        vacate(home(listed.result.cell));
      }
      vacate(result);
      registers_[result] = {listed.result.cell, listed.result.next, true};
      home(listed.result.cell) = result;
    }
    for (Register& r : registers_) {
      r.pinned = false;
    }
  }

  // Returns the register of its result, if it has one.
  int write_instruction(const Listed& listed) {
    switch (listed.kind) {
      case Listed::Kind::fetch: prefetcht1(in_item(listed.spot)); return nowhere;
      case Listed::Kind::call: write_call(tape_.calls[listed.spot.offset]); return nowhere;
      case Listed::Kind::store:
        move(listed, in_register(listed.inputs[0]).getIdx());
        return nowhere;
      case Listed::Kind::load: {
        const int r = free_register();
        move(listed, r);
        return r;
      }
      case Listed::Kind::evens:
      case Listed::Kind::odds:
      case Listed::Kind::compute: break;
    }
    return listed.input_count() == 3 ? write_ternary(listed) : write_plain(listed);
  }

  // Its inputs are in place, so one that is not needed again may be overwritten.
  int result_register() {
    for (Register& r : registers_) {
      r.pinned &= r.next != never;
    }
    return free_register();
  }

  int write_ternary(const Listed& listed) {
    auto [a, b, c] = listed.inputs;
    if (listed.code == Code::select) {
      return write_select(a, b, c);
    }
    if (stays_in_memory(a) && !stays_in_memory(b)) {
      std::swap(a, b);
    }
    const Vector x = in_register(a);
    const Last y = as_last(b);
    const int r = starting_with(c);
    if (listed.code == Code::multiply_add) {
      double_ ? vfmadd231pd(vector(r), x, y) : vfmadd231ps(vector(r), x, y);
    } else {
      double_ ? vfnmadd231pd(vector(r), x, y) : vfnmadd231ps(vector(r), x, y);
    }
    return r;
  }

  int write_select(const CellUse& mask, const CellUse& yes, const CellUse& no) {
    if (!wide_) {
      const Vector chooser = in_register(mask);
      const Vector x = in_register(no);
      const Last y = as_last(yes);
      const int r = result_register();
      vblendvps(vector(r), x, y, chooser);
      return r;
    }
    // The instruction overwrites its first input, and takes a table of truth for any order.
    const std::array inputs{&mask, &yes, &no};
    std::array order{0, 1, 2};
    const auto is_spent = [&](int i) {
      return inputs[i]->next == never && home(inputs[i]->cell) != nowhere;
    };
    if (const auto* spent = std::ranges::find_if(order, is_spent); spent != order.end()) {
      std::swap(order[0], order[*spent]);
    }
    constexpr std::array<unsigned, 3> columns{0xf0, 0xcc, 0xaa};
    const auto column = [&](int i) { return columns[order[i]]; };  // one swap is its own inverse
    const Vector x = in_register(*inputs[order[1]]);
    const Last y = as_last(*inputs[order[2]]);
    const int r = starting_with(*inputs[order[0]]);
    const auto table =
        static_cast<std::uint8_t>((column(0) & column(1)) | (~column(0) & column(2)));
    double_ ? vpternlogq(vector(r), x, y, table) : vpternlogd(vector(r), x, y, table);
    return r;
  }

  int write_plain(const Listed& listed) {
    const Vector x = in_register(listed.inputs[0]);
    const Last y = as_last(listed.inputs[listed.input_count() - 1]);
    const int r = result_register();
    const Vector to = vector(r);
    if (const bool odds = listed.kind == Listed::Kind::odds; listed.kind != Listed::Kind::compute) {
      double_ ? vshufpd(to, x, y, odds ? 0xff : 0) : vshufps(to, x, y, odds ? 0xdd : 0x88);
      return r;
    }
    switch (listed.code) {
      case Code::min: double_ ? vminpd(to, x, y) : vminps(to, x, y); break;
      case Code::add: double_ ? vaddpd(to, x, y) : vaddps(to, x, y); break;
      case Code::subtract: double_ ? vsubpd(to, x, y) : vsubps(to, x, y); break;
      case Code::multiply: double_ ? vmulpd(to, x, y) : vmulps(to, x, y); break;
      case Code::divide: double_ ? vdivpd(to, x, y) : vdivps(to, x, y); break;
      case Code::sqrt: double_ ? vsqrtpd(to, x) : vsqrtps(to, x); break;
      case Code::max: double_ ? vmaxpd(to, x, y) : vmaxps(to, x, y); break;
      case Code::less: compare(to, x, y, 0x11); break;
      case Code::less_equal: compare(to, x, y, 0x12); break;
      case Code::not_less_equal: compare(to, x, y, 0x16); break;
      case Code::equal: compare(to, x, y, 0x00); break;
      case Code::bit_and: double_ ? vandpd(to, x, y) : vandps(to, x, y); break;
      case Code::and_not: double_ ? vandnpd(to, x, y) : vandnps(to, x, y); break;
      case Code::bit_or: double_ ? vorpd(to, x, y) : vorps(to, x, y); break;
      case Code::bit_xor: double_ ? vxorpd(to, x, y) : vxorps(to, x, y); break;
      case Code::shift_down: double_ ? vpsrlq(to, x, 52) : vpsrld(to, x, 23); break;
      case Code::shift_up: double_ ? vpsllq(to, x, 52) : vpslld(to, x, 23); break;
      case Code::multiply_add:  // the rest do not come here
      case Code::multiply_subtract:
      case Code::select:
      case Code::fetch:
      case Code::call:
      case Code::tile: break;
    }
    return r;
  }

  void compare(const Vector& to, const Vector& x, const Operand& y, std::uint8_t predicate) {
    if (wide_) {
      double_ ? vcmppd(k1, x, y, predicate) : vcmpps(k1, x, y, predicate);
      double_ ? vpmovm2q(to, k1) : vpmovm2d(to, k1);
    } else {
      double_ ? vcmppd(to, x, y, predicate) : vcmpps(to, x, y, predicate);
    }
  }

  const Tape& tape_;
  const Walk& walk_;
  const bool wide_;
  const bool double_;
  const Index bytes_;  // of all cells
  std::int32_t based_ = -1;
  std::array<std::pair<std::int32_t, int>, 5> listed_{};  // a stream, and a slot from 1
  const std::array<Xbyak::Reg64, 4> bases_{r8, r9, r10, r11};
  std::vector<Register> registers_;
  std::vector<int> homes_;  // the register of each cell
};

}  // namespace

std::vector<std::byte> generate(const Tape& tape, const Walk& walk, Isa isa) {
  return Generator(tape, walk, isa == Isa::avx512).run();
}

}  // namespace shoal::cpu
