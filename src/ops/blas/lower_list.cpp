// The short way through a list of mixed sizes. A tiny product takes some ten nanoseconds, so each
// item has to be checked and described in fewer than that.

#include "ops/blas/lower_list.hpp"

#include "ops/blas/canonical.hpp"
#include "support/host/host_cache.hpp"

#include <atomic>
#include <new>

namespace shoal::ops {
namespace {

using ListItem = Level3List::Item;
using RoutineKind = Level3Routine::Kind;

/// Reads the views of a listed or lone operand, which must all lie in one direction.
class ViewReader {
 public:
  /// What it reads of a view, as the call uses it.
  struct Seen {
    std::uintptr_t data;
    Index rows;
    Index cols;
    Index ld;
    Index length;  ///< Of a contiguous line.
    Index lines;
    std::uint64_t oddity;  ///< Not 0 if its direction or its flags are not the operand's.
  };

  ViewReader(const Operand& operand, Index count)
      : first_(operand.form == Form::listed ? operand.entries : &operand.first),
        step_(operand.form == Form::listed ? sizeof(View) : 0),
        turned_(operand.form == Form::listed && operand.transpose),
        conjugate_(item_view(operand, 0).conjugate) {
    // A view with two unit strides is a vector, and fits either direction.
    for (Index i = 0; i < (step_ == 0 ? 1 : count); ++i) {
      if (const auto view = read_entry<View>(at(i), 0);
          view.row_stride != view.col_stride && !is_empty(view)) {
        along_ = view.row_stride == 1 ? 0 : 1;
        break;
      }
    }
    const std::array<bool, 2> flags{read_entry<View>(first_, 0).conjugate, false};
    flags_ = read_entry<std::uint16_t>(flags.data(), 0);
  }

  /// A view that lies as the operand's do.
  [[nodiscard]] View sample() const {
    const bool by_rows = (along_ == 1) != turned_;
    return {nullptr, 2, 2, by_rows ? 2 : 1, by_rows ? 1 : 2, conjugate_};
  }

  [[nodiscard, gnu::always_inline]] Seen read(Index i) const {
    const void* const view = at(i);
    const void* const sizes = displaced(view, offsetof(View, rows));
    const void* const strides = displaced(view, offsetof(View, row_stride));
    const auto flags = read_entry<std::uint16_t>(displaced(view, offsetof(View, conjugate)), 0);
    return {read_entry<std::uintptr_t>(view, 0),
            read_entry<Index>(sizes, turned_ ? 1 : 0),
            read_entry<Index>(sizes, turned_ ? 0 : 1),
            read_entry<Index>(strides, 1 - along_),
            read_entry<Index>(sizes, along_),
            read_entry<Index>(sizes, 1 - along_),
            (read_entry<std::uint64_t>(strides, along_) ^ 1U) |
                static_cast<std::uint64_t>(flags ^ flags_)};
  }

 private:
  [[nodiscard]] const void* at(Index i) const { return displaced(first_, i * step_); }

  const void* first_;
  Index step_;
  bool turned_;
  bool conjugate_;
  Index along_ = 0;  // which stride of an entry is 1
  std::uint16_t flags_ = 0;
};

/// What a pass over a stretch of the list finds.
struct Findings {
  std::array<Bytes, 3> hulls;  // of A, B and C
  std::uintptr_t first_output = 0;
  std::uintptr_t last_output = 0;
  bool ascends = true;
  Index multiply_adds = 0;
  Index elements = 0;
  Index size_bits = 0;  // those of all sizes together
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
        size_(element_size(call.operand(0))) {
    const Canonical sample =
        canonical(routine,
                  {readers_[0].sample(), readers_[1].sample(), readers_[2].sample(),
                   option<Side>(call.call().side, 0), option<Uplo>(call.call().uplo, 0),
                   option<Diag>(call.call().diag, 0)},
                  math::is_complex(call.operand(0).type));
    shape = sample.shape;
  }

  Shape shape;  ///< Of an item of order 2.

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
  using Seen = ViewReader::Seen;

  template <class... Values>
  static std::uint64_t any_bits(Values... values) {
    return (static_cast<std::uint64_t>(values) | ...);
  }

  // Not 0 unless the sizes fit each other.
  template <RoutineKind Kind>
  static std::uint64_t misfit(const Seen& a, const Seen& b, const Seen& c, Index m) {
    if constexpr (Kind == RoutineKind::general) {
      return any_bits(a.rows ^ c.rows, b.cols ^ c.cols, a.cols ^ b.rows);
    } else if constexpr (Kind == RoutineKind::rank_update) {
      return any_bits(a.rows ^ c.rows, a.rows ^ c.cols, a.rows ^ b.rows, a.cols ^ b.cols);
    } else {
      return any_bits(a.rows ^ m, a.cols ^ m, b.rows ^ c.rows, b.cols ^ c.cols);
    }
  }

  template <RoutineKind Kind>
  [[gnu::noinline]] bool run(Index begin, Index end, ListItem* items, Findings& findings) const {
    constexpr bool in_place = Kind == RoutineKind::triangular;
    const auto [from_a, from_b, from_c] = readers_;
    const bool right = Kind != RoutineKind::general && shape.right_side;
    const bool reversed = in_place && shape.c.row_stride < 0;
    const auto most_cols =
        static_cast<std::uint64_t>(routine_.on_column ? 1 : CompactSizes::most_size);
    const auto less_one = [](Index size) { return static_cast<std::uint64_t>(size) - 1; };
    Findings found;
    for (Index i = begin; i < end; ++i) {
      const Seen a = from_a.read(i);
      const Seen c = from_c.read(i);
      const Seen b = in_place ? c : from_b.read(i);
      const auto [m, n] = right ? std::pair(c.cols, c.rows) : std::pair(c.rows, c.cols);
      const Index k = a.cols;
      if (any_bits(a.oddity, b.oddity, c.oddity, misfit<Kind>(a, b, c, m)) != 0 ||
          any_bits(a.ld, b.ld, c.ld) > CompactSizes::most_ld ||
          less_one(m) >= CompactSizes::most_size || less_one(n) >= most_cols ||
          less_one(k) >= CompactSizes::most_size || a.data == 0 || b.data == 0 || c.data == 0 ||
          (c.ld - c.length) * (c.lines - 1) < 0) [[unlikely]] {
        if (!is_idle_(i)) {
          return false;
        }
        items[i] = {};
        continue;
      }
      const auto note = [&](const Seen& view, Bytes& hull) {
        const Index span = (view.lines - 1) * view.ld + view.length;
        hull.include({view.data, view.data + span * size_});
        return displaced(nullptr, static_cast<Index>(view.data));
      };
      const auto byte = [](Index size) { return static_cast<std::uint8_t>(size); };
      const auto word = [](Index ld) { return static_cast<std::int32_t>(ld); };
      ListItem& item = items[i];
      item = {note(a, found.hulls[0]),
              note(b, found.hulls[1]),
              note(c, found.hulls[2]),
              {byte(m), byte(n), byte(k), 0, {word(a.ld), word(b.ld), word(c.ld)}}};
      if (reversed) {
        item.a = displaced(item.a, (m - 1) * (a.ld + 1) * size_);
        item.b = item.c =
            displaced(item.c, (m - 1) * (shape.c.row_stride == -1 ? 1 : c.ld) * size_);
      }
      found.ascends &= std::exchange(found.last_output, c.data) < c.data;
      found.size_bits |= m | n | k;
      found.multiply_adds += m * n * k;
      found.elements += m * n + (in_place ? m : m + n) * k;
    }
    const ListItem* const first = std::find_if(
        items + begin, items + end, [](const ListItem& item) { return item.sizes.m > 0; });
    found.first_output = first == items + end ? 0 : from_c.read(first - items).data;
    findings = found;
    return true;
  }

  const Level3Routine& routine_;
  const std::function<bool(Index)>& is_idle_;
  std::array<ViewReader, 3> readers_;
  Index size_;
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
  const std::optional<Compact> form = compact(sample, pass.shape);
  if (!form || !taker.wants(form->style)) {
    return std::nullopt;
  }

  // The stretches are for threads to share out, both here and when the list is computed.
  constexpr Index most_stretches = 64;
  constexpr Index worth_sharing = 4096;
  const Index count = call.items();
  const Index length = ceil_div(count, most_stretches);
  const auto items = room_for(count);
  std::vector<Findings> findings(ceil_div(count, length));
  std::atomic<bool> plain{true};
  const auto run = [&](Index stretch) {
    const Index begin = stretch * length;
    if (plain.load(std::memory_order_relaxed) &&
        !pass.run(begin, std::min(count, begin + length), items.get(), findings[stretch])) {
      plain.store(false, std::memory_order_relaxed);
    }
  };
  if (count < worth_sharing || !taker.try_in_parallel(std::ssize(findings), run)) {
    for (Index stretch = 0; stretch < std::ssize(findings); ++stretch) {
      run(stretch);
    }
  }
  if (!plain.load(std::memory_order_relaxed)) {
    return std::nullopt;
  }

  const auto given = [&](const Values* values) {
    return math::conjugate_if(pass.shape.conjugate_scalars,
                              values != nullptr ? scalar(*values, 0) : Number{});
  };
  Level3List list{form->style,
                  pass.shape.right_side,
                  given(call.call().scalars[0]),
                  given(call.call().scalars[1]),
                  count,
                  0,
                  items,
                  {}};
  list.stretches.reserve(findings.size());
  const bool halved = routine.kind == RoutineKind::triangular ||
                      (routine.kind == RoutineKind::rank_update && !routine.mirrored);
  const double flops = (math::is_complex(sample.type) ? 8 : 2) * (halved ? 0.5 : 1);
  Survey& output = surveys[routine.last()];
  Index begin = 0;
  for (const Findings& found : findings) {
    for (std::size_t i = 0; i < positions.size(); ++i) {
      surveys[positions[i]].hull.include(found.hulls[i]);
    }
    if (found.first_output != 0) {
      output.ascends &= found.ascends && output.last_start < found.first_output;
      output.last_start = found.last_output;
    }
    list.largest = std::max(list.largest, std::min(found.size_bits, CompactSizes::most_size));
    const Index end = std::min(count, begin + length);
    list.stretches.push_back({end,
                              {flops * static_cast<double>(found.multiply_adds),
                               static_cast<double>(found.elements * math::size_of(sample.type)),
                               static_cast<double>(end - begin)}});
    begin = end;
  }
  list.items = output.last_start != 0 ? count : 0;
  return list;
}

}  // namespace shoal::ops
