#include "sim/memory/range.hpp"

namespace shoal::sim {

std::optional<Range> normalise(Ranges& ranges) {
  if (!std::ranges::is_sorted(ranges, {}, &Range::begin)) {
    std::ranges::sort(ranges, {}, &Range::begin);
  }
  std::optional<Range> shared;
  std::size_t kept = 0;
  for (const Range range : ranges) {
    if (kept == 0 || ranges[kept - 1].end < range.begin) {
      ranges[kept++] = range;
      continue;
    }
    Range& last = ranges[kept - 1];
    if (!shared && range.begin < last.end) {
      shared = intersection(last, range);
    }
    last.end = std::max(last.end, range.end);
  }
  ranges.resize(kept);
  return shared;
}

std::optional<Range> first_overlap(const Ranges& a, const Ranges& b) {
  // It leaps, since one list may be far the longer.
  const auto first_past = [](auto from, const Ranges& ranges, Address address) {
    ++from;
    return from == ranges.end() || from->end > address
               ? from
               : std::ranges::upper_bound(from, ranges.end(), address, {}, &Range::end);
  };
  for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end();) {
    if (i->end <= j->begin) {
      i = first_past(i, a, j->begin);
    } else if (j->end <= i->begin) {
      j = first_past(j, b, i->begin);
    } else {
      return intersection(*i, *j);
    }
  }
  return std::nullopt;
}

void subtract(Ranges& ranges, const Ranges& taken) {
  if (!hulls_meet(ranges, taken) || !first_overlap(ranges, taken)) {
    return;
  }
  Ranges left;
  auto next = std::ranges::upper_bound(taken, ranges.front().begin, {}, &Range::end);
  for (Range rest : ranges) {
    for (; next != taken.end() && next->begin < rest.end; ++next) {
      if (rest.begin < next->begin) {
        left.push_back({rest.begin, next->begin});
      }
      rest.begin = std::max(rest.begin, next->end);
      if (rest.end < next->end) {
        break;  // it may reach into the next range too
      }
    }
    if (!rest.empty()) {
      left.push_back(rest);
    }
  }
  ranges = std::move(left);
}

}  // namespace shoal::sim
