#include "ops/aliasing/aliasing.hpp"

#include "ops/aliasing/intersection.hpp"

#include <bit>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace shoal::ops {
namespace {

/// One item of one argument, at some addresses.
struct Placed {
  Bytes bytes;
  const Argument* argument;
  Index item;
};

[[noreturn]] void refuse_overlap(const Arguments& call, const Argument& output, Index i,
                                 const Argument& other, Index j) {
  const OperandChecker& checker = call.checker();
  if (&output == &other) {
    checker.refuse(std::max(i, j),
                   "{0} {1} the {0} of item {2}; give each item an output of its own, or add "
                   "products into one with summed()",
                   output.name, output.start(i) == output.start(j) ? "repeats" : "overlaps",
                   std::min(i, j));
  }
  checker.refuse(output.operand != nullptr ? i : OperandChecker::whole_batch,
                 "the output {} overlaps {}{}, but the call cannot work in place", output.name,
                 other.is_lone() ? other.name : formatted("the {} of item {}", other.name, j),
                 output.start(i) == other.start(j) ? ": they start at one address" : "");
}

bool same_elements(const Extent& x, const Extent& y) {
  return x.view.data == y.view.data && x.size == y.size && same_size(x.view, y.view) &&
         (x.view.rows == 1 || x.view.row_stride == y.view.row_stride) &&
         (x.view.cols == 1 || x.view.col_stride == y.view.col_stride);
}

// Whether these two items are one view that the call works on in place.
bool works_in_place(const Arguments& call, const Argument& output, Index i, const Argument& other,
                    Index j) {
  const Overwriting allowed = call.overwriting(output, other);
  const auto is_output = [&](const View& view) {
    return same_elements({output.view(i), output.size}, {view, other.size});
  };
  return i == j && output.count == other.count && allowed != Overwriting::never &&
         (is_output(other.view(j)) ||
          (allowed == Overwriting::same_elements && is_output(transpose(other.view(j)))));
}

void check_items(const Arguments& call, const Argument& output, Index i, const Extent& written,
                 const Argument& other, Index j, const Extent& used) {
  if (written.part != Part::none && used.part != Part::none &&
      intersect(written, used).verdict == Intersection::Verdict::shared &&
      !works_in_place(call, output, i, other, j)) {
    refuse_overlap(call, output, i, other, j);
  }
}

// Returns false if it cannot tell, and the items have to be looked at one by one.
bool check_as_wholes(const Arguments& call, const Argument& output, const Argument& other) {
  if (output.is_list() || other.is_list()) {
    return false;
  }
  const Extent x = call.whole(output);
  const Extent y = call.whole(other);
  const auto same_level = [](Repeat a, Repeat b) {
    return a.stride == b.stride && a.count == b.count;
  };
  if (x.part == Part::none || y.part == Part::none ||
      (works_in_place(call, output, 0, other, 0) &&
       std::ranges::equal(x.levels, y.levels, same_level))) {
    return true;
  }
  const auto [verdict, items] = intersect(x, y);
  if (const auto [i, j] = items; verdict == Intersection::Verdict::shared) {
    check_items(call, output, i, call.item(output, i), other, j, call.item(other, j));
  }
  return verdict == Intersection::Verdict::apart;
}

// Compares each item with the one that it is computed with. A lone view goes with all.
void check_item_by_item(const Arguments& call, const Argument& output, const Argument& other) {
  const auto lone = [&](const Argument& argument) {
    return argument.is_lone() ? std::optional(call.item(argument, 0)) : std::nullopt;
  };
  const auto written = lone(output);
  const auto used = lone(other);
  for (Index k = 0; k < (used ? output.count : other.count); ++k) {
    const Index i = used ? k : written ? 0 : call.output_of(output, k);
    const Index j = used ? 0 : k;
    if (hull_of(output.view(i), output.size).meets(hull_of(other.view(j), other.size))) {
      check_items(call, output, i, written ? *written : call.item(output, i), other, j,
                  used ? *used : call.item(other, j));
    }
  }
}

// A set of addresses that may take a few others for its members.
class AddressFilter {
 public:
  explicit AddressFilter(Index count)
      : words_(std::bit_ceil(static_cast<std::size_t>(count) / 2 + 1)),
        shift_(64 - std::countr_zero(words_.size() * 64)) {}

  [[nodiscard]] bool has(const void* address) const {
    const std::uint64_t bit = slot(address);
    return (words_[bit / 64] >> bit % 64 & 1U) != 0;
  }
  /// Returns whether it had the address already.
  bool insert(const void* address) {
    const std::uint64_t bit = slot(address);
    std::uint64_t& word = words_[bit / 64];
    return (std::exchange(word, word | std::uint64_t{1} << bit % 64) >> bit % 64 & 1U) != 0;
  }
  void clear() { std::ranges::fill(words_, 0); }

 private:
  // The golden ratio spreads evenly spaced addresses evenly.
  [[nodiscard]] std::uint64_t slot(const void* address) const {
    return address_of(address) * 0x9e3779b97f4a7c15U >> shift_;
  }

  std::vector<std::uint64_t> words_;
  int shift_;
};

template <class Visit>
void for_each_start(const Argument& argument, const Visit& visit) {
  const Index count = argument.count;
  if (const void* entries = argument.operand->entries; argument.operand->form == Form::gathered) {
    for (Index i = 0; i < count; ++i) {
      visit(read_entry<const void*>(entries, i), i);
    }
  } else {
    for (Index i = 0; i < count; ++i) {
      visit(argument.start(i), i);
    }
  }
}

// Finds any two items that start at one address. A filter leaves few enough of them to sort.
void check_starts(const Arguments& call, const Argument& output,
                  const std::vector<const Argument*>& others) {
  AddressFilter filter(output.count);
  std::vector<const void*> suspects;
  for_each_start(output, [&](const void* start, Index) {
    if (filter.insert(start)) [[unlikely]] {
      suspects.push_back(start);
    }
  });
  for (const Argument* other : others) {
    for_each_start(*other, [&](const void* start, Index) {
      if (filter.has(start)) [[unlikely]] {
        suspects.push_back(start);
      }
    });
  }
  if (suspects.empty()) {
    return;
  }

  filter.clear();
  for (const void* start : suspects) {
    filter.insert(start);
  }
  std::vector<Placed> items;
  const auto collect = [&](const Argument* argument) {
    for_each_start(*argument, [&](const void* start, Index i) {
      if (filter.has(start)) {
        items.push_back({{address_of(start), 0}, argument, i});
      }
    });
  };
  collect(&output);
  std::ranges::for_each(others, collect);
  std::ranges::sort(items, {}, [&](const Placed& placed) {
    return std::tuple(placed.bytes.begin, placed.argument != &output, placed.item);
  });
  // Of the items that start at one address, the first that is used is an output if any is.
  const auto used = [&](const Placed& placed) { return call.item(*placed.argument, placed.item); };
  for (auto first = items.begin(), next = first; next != items.end(); ++next) {
    if (next == first || next->bytes.begin != first->bytes.begin ||
        used(*first).part == Part::none) {
      first = next;
    } else if (next->argument == &output && used(*next).part != Part::none) {
      refuse_overlap(call, output, first->item, output, next->item);
    } else if (first->argument == &output) {
      check_items(call, output, first->item, used(*first), *next->argument, next->item,
                  used(*next));
    }
  }
}

// Appends the contiguous pieces of one item.
void append_pieces(const Placed& placed, Extent item, std::vector<Placed>& pieces) {
  const bool by_rows = detail::magnitude(item.view.col_stride) == 1 && item.view.cols > 1;
  const bool lower = is_lower(item.part) != by_rows;
  const Index diagonal = has_diagonal(item.part) ? 1 : 0;
  item.view = detail::flipped(item.view, by_rows, false);
  const bool contiguous = detail::magnitude(item.view.row_stride) <= 1;
  for (Index j = 0; j < item.view.cols; ++j) {
    const Index begin = item.part != Part::all && lower ? j + 1 - diagonal : 0;
    const Index end =
        item.part != Part::all && !lower ? std::min(j + diagonal, item.view.rows) : item.view.rows;
    const Index step = contiguous ? end - begin : 1;
    for (Index i = begin; i < end; i += step) {
      pieces.push_back({item.block(i, j, step, 1, Part::all).hull(), placed.argument, placed.item});
    }
  }
}

void sort_by_address(std::vector<Placed>& all) {
  std::ranges::sort(all, {}, [](const Placed& placed) { return placed.bytes.begin; });
}

// Visits each set of items whose bytes meet one after another, if there may be a conflict in it.
template <class Visit>
void for_each_chain(std::vector<Placed>& items, const Visit& visit) {
  sort_by_address(items);
  for (auto first = items.begin(), last = first; first != items.end(); first = last) {
    bool any_written = false;
    for (Bytes chain = first->bytes; last != items.end() && chain.meets(last->bytes); ++last) {
      chain.include(last->bytes);
      any_written |= last->argument->written;
    }
    last = std::max(last, first + 1);  // a hull that wraps round meets nothing
    if (any_written && last - first > 1) {
      visit(std::span<const Placed>(first, last));
    }
  }
}

// Tiles, rows and interleaved items repeat with the period of their common stride. Where each lies
// within one period tells most of them apart, at no cost for their size.
std::vector<Placed> within_period(std::span<const Placed> items) {
  const auto for_each_axis = [](const Placed& placed, const auto& visit) {
    const View view = placed.argument->view(placed.item);
    visit(view.rows > 1 ? detail::magnitude(view.row_stride) : 0, view.rows);
    visit(view.cols > 1 ? detail::magnitude(view.col_stride) : 0, view.cols);
  };
  std::uint64_t period = 0;
  for (const Placed& placed : items) {
    for_each_axis(placed, [&](std::uint64_t stride, Index) {
      period = stride > 1 ? std::gcd(period, stride * placed.argument->size) : period;
    });
  }
  std::vector<Placed> folded(items.begin(), items.end());
  for (Placed& placed : folded) {
    std::uint64_t width = placed.argument->size;
    for_each_axis(placed, [&](std::uint64_t stride, Index count) {
      width += stride == 1 ? (count - 1) * placed.argument->size : 0;
    });
    const std::uint64_t begin =
        (placed.bytes.begin - items[0].bytes.begin) % std::max<std::uint64_t>(period, 1);
    if (begin + width > period) {
      return {items.begin(), items.end()};
    }
    placed.bytes = {begin, begin + width};
  }
  return folded;
}

void check_pieces(const Arguments& call, std::span<const Placed> items) {
  std::vector<Placed> pieces;
  for (const Placed& placed : items) {
    append_pieces(placed, call.item(*placed.argument, placed.item), pieces);
  }
  sort_by_address(pieces);
  Placed written{};  // of the pieces so far, the two that reach furthest
  Placed read{};
  for (const Placed& piece : pieces) {
    if (piece.bytes.meets(written.bytes)) {
      refuse_overlap(call, *written.argument, written.item, *piece.argument, piece.item);
    }
    if (piece.argument->written && piece.bytes.meets(read.bytes)) {
      refuse_overlap(call, *piece.argument, piece.item, *read.argument, read.item);
    }
    Placed& furthest = piece.argument->written ? written : read;
    furthest = piece.bytes.end > furthest.bytes.end ? piece : furthest;
  }
}

void check_output_fully(const Arguments& call, const Argument& output) {
  std::vector<Placed> items;
  const auto add = [&](const Argument& argument) {
    for (Index i = 0; i < argument.count; ++i) {
      if (const Extent item = call.item(argument, i);
          item.part != Part::none &&
          (&argument == &output || !works_in_place(call, output, i, argument, i))) {
        items.push_back({item.hull(), &argument, i});
      }
    }
  };
  for (const Argument& other : call.all()) {
    if (&other != &output && !other.is_lone() && other.hull.meets(output.hull) &&
        !check_as_wholes(call, output, other)) {
      add(other);
    }
  }
  if (items.empty() && !output.is_list()) {
    return;
  }
  add(output);
  for_each_chain(items, [&](std::span<const Placed> chain) {
    std::vector<Placed> folded = within_period(chain);
    for_each_chain(folded, [&](std::span<const Placed> close) { check_pieces(call, close); });
  });
}

// Compares one output with its own items and with the other arguments.
void check_output_is_apart(const Arguments& call, const Argument& output) {
  std::vector<const Argument*> batches;
  for (const Argument& other : call.all()) {
    if (&other == &output || !other.hull.meets(output.hull) ||
        check_as_wholes(call, output, other)) {
      continue;
    }
    check_item_by_item(call, output, other);
    if (output.is_lone() || other.is_lone()) {
      continue;
    }
    batches.push_back(&other);
    // Two strided batches meet, though not where the items first tried use them. That is rare.
    if (!output.is_list() && !other.is_list() && call.parts_vary()) {
      check_output_fully(call, output);
    }
  }
  if (output.may_repeat || !batches.empty()) {
    check_starts(call, output, batches);
  }
}

}  // namespace

void check_aliasing(const Arguments& call) {
  for (const Argument& output : call.all()) {
    if (output.written) {
      check_output_is_apart(call, output);
    }
  }
}

void check_lists_fully(const Arguments& call) {
  for (const Argument& output : call.all()) {
    if (output.written && !output.is_lone()) {
      check_output_fully(call, output);
    }
  }
}

}  // namespace shoal::ops
