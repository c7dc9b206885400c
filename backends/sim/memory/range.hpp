#pragma once

#include "support/arithmetic.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

namespace shoal::sim {

/// Signed, so that an offset is one too.
using Address = Index;

inline Address to_address(const void* pointer) { return static_cast<Address>(address_of(pointer)); }
inline void* to_pointer(Address address) { return displaced(nullptr, address); }

/// The bytes [begin, end).
struct Range {
  Address begin = 0;
  Address end = 0;

  [[nodiscard]] Index size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return end <= begin; }
  [[nodiscard]] bool contains(Address address) const { return begin <= address && address < end; }
  [[nodiscard]] bool contains(Range other) const {
    return begin <= other.begin && other.end <= end;
  }
  /// An absurd stride wraps, and lands outside every buffer.
  [[nodiscard]] Range moved(Index by) const {
    return {to_address(displaced(to_pointer(begin), by)),
            to_address(displaced(to_pointer(end), by))};
  }

  friend bool operator==(Range, Range) = default;
};

inline Range intersection(Range a, Range b) {
  return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}

/// The least range that holds both.
inline Range hull(Range a, Range b) {
  return a.empty() ? b : b.empty() ? a : Range{std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

/// The least range of whole steps that holds one whose addresses are not negative.
inline Range rounded_out(Range range, Index step) {
  return {range.begin / step * step, round_up(range.end, step)};
}

using Ranges = std::vector<Range>;

/// Of a normalised list.
inline Range hull_of(const Ranges& ranges) {
  return ranges.empty() ? Range{} : Range{ranges.front().begin, ranges.back().end};
}

inline bool hulls_meet(const Ranges& a, const Ranges& b) {
  return !intersection(hull_of(a), hull_of(b)).empty();
}

/// Joins it to the last range if it starts where that ends.
inline void append(Ranges& ranges, Range range) {
  if (!ranges.empty() && ranges.back().end == range.begin) {
    ranges.back().end = range.end;
  } else {
    ranges.push_back(range);
  }
}

/// Sorts and joins them. Returns the first bytes that were in two, if any were.
std::optional<Range> normalise(Ranges& ranges);

/// The first bytes that two normalised lists share.
std::optional<Range> first_overlap(const Ranges& a, const Ranges& b);

/// Takes the bytes of one normalised list out of another.
void subtract(Ranges& ranges, const Ranges& taken);

/// A value for some of the bytes. Neighbours with equal values are one entry. If `assign` or
/// `erase` throws, no byte's value has changed.
template <class Value>
class RangeMap {
 public:
  [[nodiscard]] bool empty() const { return entries_.empty(); }

  void erase(Range range) {
    const auto first = split_at(range.begin);
    entries_.erase(first, split_at(range.end));
  }

  void assign(Range range, const Value& value) {
    const auto first = split_at(range.begin);
    auto next = split_at(range.end);
    const bool joins = first != entries_.begin() && std::prev(first)->second.end == range.begin &&
                       std::prev(first)->second.value == value;
    const auto own = joins ? std::prev(first)
                           : entries_.insert_or_assign(first, range.begin, Entry{range.end, value});
    own->second.end = range.end;
    if (next != entries_.end() && next->first == range.end && next->second.value == value) {
      own->second.end = next++->second.end;
    }
    entries_.erase(std::next(own), next);
  }

  /// Replaces the value of each of the bytes by `change(value)`, where `Value{}` stands for none.
  template <class Change>
  void transform(const Ranges& ranges, const Change& change) {
    std::vector<std::pair<Range, Value>> parts;
    for (Range rest : ranges) {
      const auto take = [&](Address end, const Value& value) {
        if (rest.begin < end) {
          parts.emplace_back(Range{std::exchange(rest.begin, end), end}, change(value));
        }
      };
      for_each(rest, [&](Range part, const Value& value) {
        take(part.begin, {});
        take(part.end, value);
      });
      take(rest.end, {});
      for (const auto& [part, value] : parts) {
        value == Value{} ? erase(part) : assign(part, value);
      }
      parts.clear();
    }
  }

  /// Calls `visit(part, value)` for the parts of the range that have a value, in order.
  template <class Visit>
  void for_each(Range range, const Visit& visit) const {
    for (auto entry = first_after(range.begin); entry != entries_.end() && entry->first < range.end;
         ++entry) {
      visit(intersection(range, {entry->first, entry->second.end}), entry->second.value);
    }
  }

  /// The first bytes of the range that have no value.
  [[nodiscard]] std::optional<Range> first_gap(Range range) const {
    auto entry = first_after(range.begin);
    for (; entry != entries_.end() && entry->first <= range.begin && !range.empty(); ++entry) {
      range.begin = entry->second.end;
    }
    range.end = entry != entries_.end() ? std::min(range.end, entry->first) : range.end;
    return range.empty() ? std::nullopt : std::optional(range);
  }

 private:
  struct Entry {
    Address end;
    Value value;
  };
  using Entries = std::map<Address, Entry>;

  // The first entry that ends above the address.
  [[nodiscard]] typename Entries::const_iterator first_after(Address address) const {
    const auto above = entries_.upper_bound(address);
    return above != entries_.begin() && std::prev(above)->second.end > address ? std::prev(above)
                                                                               : above;
  }

  // Makes an entry start at the address if one spans it, and returns the first from there on.
  typename Entries::iterator split_at(Address address) {
    const auto next = entries_.lower_bound(address);
    if (next == entries_.begin() || std::prev(next)->second.end <= address) {
      return next;
    }
    Entry& spanning = std::prev(next)->second;
    const auto tail = entries_.emplace_hint(next, address, spanning);
    spanning.end = address;
    return tail;
  }

  Entries entries_;
};

using RangeSet = RangeMap<std::monostate>;

}  // namespace shoal::sim
