// The short way through a list of mixed sizes. A tiny product takes some ten nanoseconds, so each
// item has to be checked and described in fewer than that.

#include "ops/blas/lower_list.hpp"

#include "ops/blas/canonical.hpp"
#include "support/host/host_cache.hpp"

#include <atomic>
#include <bit>
#include <new>
#include <tuple>

namespace shoal::ops {
namespace {

using ListItem = Level3List::Item;
using RoutineKind = Level3Routine::Kind;

/// The rows and the columns of a small view, a byte each.
struct Sides {
  std::uint16_t both = 0;

  [[nodiscard]] std::uint8_t rows() const { return static_cast<std::uint8_t>(both); }
  [[nodiscard]] std::uint8_t cols() const { return static_cast<std::uint8_t>(both >> 8U); }
};

/// Reads the views of a listed or lone operand, which must all lie in one direction.
class ViewReader {
 public:
  ViewReader(const Operand& operand, Index count)
      : first_(operand.form == Form::listed ? operand.entries : &operand.first),
        step_(operand.form == Form::listed ? sizeof(View) : 0),
        turned_(operand.form == Form::listed && operand.transpose),
        conjugate_(item_view(operand, 0).conjugate),
        size_(element_size(operand)) {
    // A view with two unit strides is a vector, and fits either direction.
    for (Index i = 0; i < (step_ == 0 ? 1 : count); ++i) {
      if (const auto view = read_entry<View>(at(i), 0);
          view.row_stride != view.col_stride && !is_empty(view)) {
        along_ = view.row_stride == 1 ? 0 : 1;
        across_ = 1 - along_;
        break;
      }
    }
    const std::array<bool, 2> flags{read_entry<View>(first_, 0).conjugate, false};
    flags_ = read_entry<std::uint16_t>(flags.data(), 0);
    turn_ = (along_ == 1) != turned_ ? 8 : 0;
  }

  /// A view that lies as the operand's do.
  [[nodiscard]] View sample() const {
    const bool by_rows = turn_ != 0;
    return {nullptr, 2, 2, by_rows ? 2 : 1, by_rows ? 1 : 2, conjugate_};
  }

  /// Returns false unless view i is small, not empty, and lies as the others do.
  template <bool Written>
  [[gnu::always_inline]] bool read(Index i, void*& data, std::int32_t& ld, Sides& sides,
                                   Bytes& hull) const {
    const void* const view = at(i);
    const auto field = [view](std::size_t offset, Index which) {
      return read_entry<std::uint64_t>(displaced(view, static_cast<Index>(offset)), which);
    };
    const std::uint64_t length = field(offsetof(View, rows), along_);
    const std::uint64_t lines = field(offsetof(View, rows), across_);
    const std::uint64_t stride = field(offsetof(View, row_stride), across_);
    const std::uint64_t address = field(offsetof(View, data), 0);
    if (field(offsetof(View, row_stride), along_) != 1 || length - 1 >= CompactSizes::most_size ||
        lines - 1 >= CompactSizes::most_size || stride > CompactSizes::most_ld || address == 0 ||
        read_entry<std::uint16_t>(displaced(view, offsetof(View, conjugate)), 0) != flags_ ||
        (Written && stride < length && lines > 1)) [[unlikely]] {
      return false;
    }
    hull.include({address, address + ((lines - 1) * stride + length) * size_});
    data = read_entry<void*>(view, 0);
    ld = static_cast<std::int32_t>(stride);
    sides.both = std::rotl(static_cast<std::uint16_t>(length | lines << 8U), turn_);
    return true;
  }

 private:
  [[nodiscard]] const void* at(Index i) const { return displaced(first_, i * step_); }

  const void* first_;
  Index step_;
  bool turned_;
  bool conjugate_;
  Index size_;
  Index along_ = 0;  // which stride of an entry is 1
  Index across_ = 1;
  int turn_ = 0;  // the bits by which the length and the number of lines turn into `Sides`
  std::uint16_t flags_ = 0;
};

/// What a pass over a part of the list finds.
struct Findings {
  std::array<Bytes, 3> hulls;  // of A, B and C
  std::uintptr_t first_output = 0;
  std::uintptr_t last_output = 0;
  bool ascends = true;
  unsigned side_bits = 0;  // those of all sizes together
  std::vector<Level3List::Stretch> stretches;
};

class ListPass {
 public:
  ListPass(const Level3Routine& routine, const Lowering& call, std::array<std::size_t, 3> positions,
           const std::function<bool(Index)>& is_idle)
      : routine_(routine),
        is_idle_(is_idle),
        readers_{ViewReader(call.operand(positions[0]), call.items()),
                 ViewReader(call.operand(positions[1]), call.items()),
                 ViewReader(call.operand(positions[2]), call.items())},
        type_(call.operand(0).type),
        shape_(canonical(routine,
                         {readers_[0].sample(), readers_[1].sample(), readers_[2].sample(),
                          option<Side>(call.call().side, 0), option<Uplo>(call.call().uplo, 0),
                          option<Diag>(call.call().diag, 0)},
                         math::is_complex(type_))
                   .shape) {}

  /// Of an item of order 2.
  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// Returns false if an item is neither plain nor idle.
  bool run(Index begin, Index end, ListItem* items, Findings& found) const {
    switch (routine_.kind) {
      case RoutineKind::general: return run<RoutineKind::general>(begin, end, items, found);
      case RoutineKind::symmetric_input:
        return run<RoutineKind::symmetric_input>(begin, end, items, found);
      case RoutineKind::rank_update: return run<RoutineKind::rank_update>(begin, end, items, found);
      case RoutineKind::triangular: break;
    }
    return run<RoutineKind::triangular>(begin, end, items, found);
  }

 private:
  // Describes an item as the caller gave it, and returns whether it is plain.
  template <RoutineKind Kind>
  [[gnu::always_inline]] bool describe(Index i, ListItem& item, Findings& found) const {
    Sides a;
    Sides b;
    Sides c;
    CompactSizes& sizes = item.sizes;
    if (!readers_[2].read<true>(i, item.c, sizes.ld[2], c, found.hulls[2]) ||
        !readers_[0].read<false>(i, item.a, sizes.ld[0], a, found.hulls[0])) {
      return false;
    }
    if (routine_.last() == 1) {
      std::tie(item.b, sizes.ld[1], b) = Kind == RoutineKind::triangular
                                             ? std::tuple(item.c, sizes.ld[2], c)
                                             : std::tuple(item.a, sizes.ld[0], a);
    } else if (!readers_[1].read<false>(i, item.b, sizes.ld[1], b, found.hulls[1])) {
      return false;
    }
    const bool right = Kind != RoutineKind::general && shape_.right_side;
    sizes.m = right ? c.cols() : c.rows();
    sizes.n = right ? c.rows() : c.cols();
    sizes.k = a.cols();
    sizes.tag = 0;
    found.side_bits |= a.both | c.both;
    if (routine_.on_column && c.cols() != 1) {
      return false;
    }
    if constexpr (Kind == RoutineKind::general) {
      return a.rows() == c.rows() && b.cols() == c.cols() && a.cols() == b.rows();
    } else if constexpr (Kind == RoutineKind::rank_update) {
      return a.rows() == c.rows() && a.rows() == c.cols() && a.both == b.both;
    } else {
      return a.rows() == sizes.m && a.cols() == sizes.m && b.both == c.both;
    }
  }

  template <RoutineKind Kind>
  [[gnu::noinline]] bool run(Index begin, Index end, ListItem* __restrict items,
                             Findings& __restrict found) const {
    constexpr bool in_place = Kind == RoutineKind::triangular;
    // A stretch takes some microseconds.
    constexpr Index most_items = 256;
    constexpr Index most_multiply_adds = Index{64} << 10;
    const Index size = math::size_of(type_);
    const bool halved = in_place || (Kind == RoutineKind::rank_update && !routine_.mirrored);
    const double flops = (math::is_complex(type_) ? 8 : 2) * (halved ? 0.5 : 1);
    for (Index i = begin, first = i; first < end; first = i) {
      Index multiply_adds = 0;
      Index elements = 0;
      for (const Index limit = std::min(end, first + most_items);
           i < limit && multiply_adds < most_multiply_adds; ++i) {
        ListItem& item = items[i];
        if (!describe<Kind>(i, item, found)) [[unlikely]] {
          if (!is_idle_(i)) {
            return false;
          }
          item = {};
          continue;
        }
        const std::uintptr_t output = address_of(item.c);
        if (found.last_output >= output || found.last_output == 0) [[unlikely]] {
          found.ascends &= found.last_output == 0;
          found.first_output = found.last_output == 0 ? output : found.first_output;
        }
        found.last_output = output;
        const Index m = item.sizes.m;
        const Index n = item.sizes.n;
        multiply_adds += m * n * item.sizes.k;
        elements += m * n + (in_place ? m : m + n) * item.sizes.k;
        if (in_place && shape_.c.row_stride < 0) {
          const Index down = shape_.c.row_stride == -1 ? 1 : item.sizes.ld[2];
          item.a = displaced(item.a, (m - 1) * (item.sizes.ld[0] + 1) * size);
          item.b = item.c = displaced(item.c, (m - 1) * down * size);
        }
      }
      found.stretches.push_back(
          {i,
           {flops * static_cast<double>(multiply_adds), static_cast<double>(elements * size),
            static_cast<double>(i - first)}});
    }
    return true;
  }

  const Level3Routine& routine_;
  const std::function<bool(Index)>& is_idle_;
  std::array<ViewReader, 3> readers_;
  ElementType type_;
  Shape shape_;
};

bool has_short_way(const Level3Routine& routine, const Lowering& lowering) {
  const Call& call = lowering.call();
  const auto is_shared = [](const Values* values) {
    return values == nullptr || (!values->per_item && !values->indirect);
  };
  const auto is_readable = [](const Operand* operand) {
    return operand->form == Form::listed || operand->form == Form::lone;
  };
  return std::ranges::all_of(
             std::array{call.scalars[0], call.scalars[1], call.side, call.uplo, call.diag},
             is_shared) &&
         std::ranges::all_of(std::span(call.operands).first(routine.last() + 1), is_readable) &&
         lowering.operand(routine.last()).form == Form::listed && !known_zero(*call.scalars[0], 0);
}

// It is not cleared, and a long one lies on huge pages: page faults would cost more than filling
// it.
std::shared_ptr<ListItem> room_for(Index count) {
  const std::size_t bytes = count * sizeof(ListItem);
  const auto allocate = [bytes] {
    void* const memory = platform::allocate_host(bytes);
    return memory != nullptr ? static_cast<ListItem*>(memory) : throw std::bad_alloc();
  };
  return {host_cache::making_room(host_cache::Reach::plain, allocate),
          [bytes](ListItem* items) { platform::free_host(items, bytes); }};
}

}  // namespace

std::optional<Level3List> lower_in_order(const Level3Routine& routine, const Lowering& call,
                                         const ListTaker& taker,
                                         const std::function<bool(Index)>& is_idle,
                                         Surveys& surveys) {
  if (call.items() == 0 || !has_short_way(routine, call)) {
    return std::nullopt;
  }
  call.check_options(0);
  const std::array positions{std::size_t{0}, routine.position_of_b(), routine.last()};
  const ListPass pass(routine, call, positions, is_idle);
  Level3 sample;
  sample.type = call.operand(0).type;
  sample.action = routine.action;
  sample.mirrored = routine.mirrored;
  const std::optional<Compact> form = compact(sample, pass.shape());
  if (!form || !taker.wants(form->style)) {
    return std::nullopt;
  }

  constexpr Index part_length = 2048;  // worth a task of its own
  const Index count = call.items();
  const auto items = room_for(count);
  std::vector<Findings> findings(ceil_div(count, part_length));
  std::atomic<bool> plain{true};
  const auto run = [&](Index part) {
    Findings found;  // apart from those that other threads write
    found.stretches.reserve(16);
    if (plain.load(std::memory_order_relaxed) &&
        !pass.run(part * part_length, std::min(count, (part + 1) * part_length), items.get(),
                  found)) {
      plain.store(false, std::memory_order_relaxed);
    }
    findings[part] = std::move(found);
  };
  if (findings.size() < 4 || !taker.try_in_parallel(std::ssize(findings), run)) {
    for (Index part = 0; part < std::ssize(findings); ++part) {
      run(part);
    }
  }
  if (!plain.load(std::memory_order_relaxed)) {
    return std::nullopt;
  }

  const auto given = [&](const Values* values) {
    return math::conjugate_if(pass.shape().conjugate_scalars,
                              values != nullptr ? scalar(*values, 0) : Number{});
  };
  Level3List list;
  list.style = form->style;
  list.right_side = pass.shape().right_side;
  list.alpha = given(call.call().scalars[0]);
  list.beta = given(call.call().scalars[1]);
  list.list = items;
  Survey& output = surveys[routine.last()];
  for (const Findings& found : findings) {
    for (std::size_t i = 0; i < positions.size(); ++i) {
      surveys[positions[i]].hull.include(found.hulls[i]);
    }
    if (found.first_output != 0) {
      output.ascends &= found.ascends && output.last_start < found.first_output;
      output.last_start = found.last_output;
      list.items = count;
    }
    const Index bound = (found.side_bits | found.side_bits >> 8U) & 0xffU;
    list.largest = std::max(list.largest, std::min(bound, CompactSizes::most_size));
    list.stretches.insert(list.stretches.end(), found.stretches.begin(), found.stretches.end());
  }
  return list;
}

}  // namespace shoal::ops
