// The short way through a list of mixed sizes. A tiny product takes some twenty nanoseconds, and
// the general lowering several times that for each item.

#include "ops/blas/lower_list.hpp"

#include "ops/blas/canonical.hpp"
#include "ops/blas/view_reader.hpp"
#include "support/host/host_cache.hpp"

#include <atomic>
#include <new>
#include <tuple>

namespace shoal::ops {
namespace {

using ListItem = Level3List::Item;
using RoutineKind = Level3Routine::Kind;

/// What a pass over a part of the list finds.
struct Findings {
  std::array<Bytes, 3> hulls;  // of A, B and C
  std::uintptr_t first_output = 0;
  std::uintptr_t last_output = 0;
  bool ascends = true;
  Index size_bits = 0;  // those of all sizes together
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
      case RoutineKind::rank_update:
        return routine_.mirrored ? run<RoutineKind::rank_update>(begin, end, items, found)
                                 : run<RoutineKind::rank_update, false>(begin, end, items, found);
      case RoutineKind::triangular: break;
    }
    return run<RoutineKind::triangular>(begin, end, items, found);
  }

 private:
  static constexpr Index block = 128;  // items, whose views stay in the L1 cache

  template <RoutineKind Kind>
  static bool conform(Sides a, Sides b, Sides c, std::uint8_t m) {
    if constexpr (Kind == RoutineKind::general) {
      return a.rows == c.rows && b.cols == c.cols && a.cols == b.rows;
    } else if constexpr (Kind == RoutineKind::rank_update) {
      return a.rows == c.rows && a.rows == c.cols && a == b;
    } else {
      return a == Sides{m, m} && b == c;
    }
  }

  template <RoutineKind Kind, bool HasB = Kind != RoutineKind::triangular>
  bool run(Index begin, Index end, ListItem* items, Findings& found) const {
    std::array<std::array<Sides, block>, 3> sides;  // NOLINT(*-member-init)
    for (Index first = begin; first < end; first += block) {
      const Index count = std::min(block, end - first);
      readers_[0].read<0>(first, count, items + first, sides[0].data(), found.hulls[0]);
      readers_[2].read<2>(first, count, items + first, sides[2].data(), found.hulls[2]);
      if constexpr (HasB) {
        readers_[1].read<1>(first, count, items + first, sides[1].data(), found.hulls[1]);
      }
      if (!join<Kind, HasB>(first, count, items + first, sides, found)) {
        return false;
      }
    }
    return true;
  }

  // Completes items whose operands have been read, and cuts them into stretches.
  template <RoutineKind Kind, bool HasB>
  [[gnu::noinline]] bool join(Index first, Index count, ListItem* items,
                              const std::array<std::array<Sides, block>, 3>& sides,
                              Findings& found) const {
    constexpr bool in_place = Kind == RoutineKind::triangular;
    const Index weight = math::is_complex(type_) ? 4 : 1;
    const Index most_multiply_adds = (Index{64} << 10) / weight;  // some microseconds
    constexpr std::size_t b = HasB ? 1 : in_place ? 2 : 0;
    const bool right = Kind != RoutineKind::general && shape_.right_side;
    const Index most_cols = routine_.on_column ? 1 : CompactSizes::most_size;
    std::uintptr_t last_output = found.last_output;
    Index size_bits = 0;
    for (Index i = 0, start = 0; start < count; start = i) {
      Index multiply_adds = 0;
      Index elements = 0;
      for (; i < count; ++i) {
        ListItem& item = items[i];
        const Sides c = sides[2][i];
        const std::uint8_t m = right ? c.cols : c.rows;
        const std::uint8_t n = right ? c.rows : c.cols;
        const std::uint8_t k = sides[0][i].cols;
        if (m == 0 || n > most_cols || !conform<Kind>(sides[0][i], sides[b][i], c, m))
            [[unlikely]] {
          if (!is_idle_(first + i)) {
            return false;
          }
          item = {};
          continue;
        }
        const Index own = Index{m} * n * k;
        if (multiply_adds + own > most_multiply_adds && multiply_adds > 0) [[unlikely]] {
          break;
        }
        const std::uintptr_t output = address_of(item.c);
        if (last_output - 1 >= output - 1) [[unlikely]] {  // it is the first, or it is out of order
          found.ascends &= last_output == 0;
          found.first_output = last_output == 0 ? output : found.first_output;
        }
        last_output = output;
        size_bits |= m | n | k;
        multiply_adds += own;
        elements += Index{m} * n + Index{in_place ? m : m + n} * k;
        std::tie(item.sizes.m, item.sizes.n, item.sizes.k, item.sizes.tag) =
            std::tuple(m, n, k, std::uint8_t{0});
        if (in_place && shape_.c.row_stride < 0) {
          reverse(item);
        }
        if constexpr (!HasB) {
          item.b = in_place ? item.c : item.a;
          item.sizes.ld[1] = item.sizes.ld[b];
        }
      }
      found.stretches.push_back(
          {first + i,
           {static_cast<double>(multiply_adds * weight * 2) / (HasB ? 1 : 2),
            static_cast<double>(elements * math::size_of(type_)), static_cast<double>(i - start)}});
    }
    found.last_output = last_output;
    found.size_bits |= size_bits;
    return true;
  }

  // As `canonical` does for an upper triangle.
  void reverse(ListItem& item) const {
    const Index last = (item.sizes.m - 1) * math::size_of(type_);
    item.a = displaced(item.a, last * (item.sizes.ld[0] + 1));
    item.c = displaced(item.c, last * (shape_.c.row_stride == -1 ? 1 : item.sizes.ld[2]));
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
std::shared_ptr<ListItem> allocate_items(Index count) {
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

  constexpr Index part_length = 512;  // worth a task of its own
  const Index count = call.items();
  const auto items = allocate_items(count);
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
  if (findings.size() < 2 || !taker.try_in_parallel(std::ssize(findings), run)) {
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
    list.largest = std::max(list.largest, std::min(found.size_bits, CompactSizes::most_size));
    list.stretches.insert(list.stretches.end(), found.stretches.begin(), found.stretches.end());
  }
  return list;
}

}  // namespace shoal::ops
