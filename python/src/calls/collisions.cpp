#include "calls/collisions.hpp"

#include "arrays/staging.hpp"
#include "calls/stack.hpp"

#include <algorithm>
#include <cstdlib>

namespace shoal::python {
namespace {

struct Run {
  std::intptr_t begin = 0;
  std::intptr_t end = 0;
  Index array = 0;
};

/// The bytes of an array that has elements: a contiguous run, repeated along rising strides.
class Footprint {
 public:
  Footprint(const Tensor& tensor, Index array) {
    const Staging* const staging = staging_of(tensor);
    const Index size = traits(tensor.dtype).size;
    auto begin =
        reinterpret_cast<std::intptr_t>(staging != nullptr ? staging->original.data : tensor.data);
    if (staging == nullptr && tensor.is_contiguous()) {
      first_ = bounds_ = {begin, begin + count_of(tensor.shape) * size, array};
      return;
    }
    for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
      const Index count = tensor.shape[axis];
      if (count == 1) {
        continue;
      }
      const Index stride =
          staging != nullptr ? staging->original.strides[axis] : tensor.strides[axis] * size;
      repeats_ |= stride == 0;
      if (stride != 0) {
        levels_.emplace_back(std::abs(stride), count);
        begin += std::min<Index>(stride, 0) * (count - 1);
      }
    }
    std::ranges::sort(levels_);
    Index length = size;
    for (; !levels_.empty() && levels_[0].first == length; levels_.erase(levels_.begin())) {
      length *= levels_[0].second;
    }
    first_ = bounds_ = {begin, begin + length, array};
    for (const auto& [stride, count] : levels_) {
      nests_ &= stride >= bounds_.end - begin;
      bounds_.end += stride * (count - 1);
      length *= count;
    }
    repeats_ |= length > bounds_.end - begin;
  }

  [[nodiscard]] const Run& bounds() const { return bounds_; }
  /// Whether it is plain from the strides that two elements overlap.
  [[nodiscard]] bool repeats() const { return repeats_; }
  /// Whether each stride steps over all the smaller ones, so that no two runs overlap.
  [[nodiscard]] bool nests() const { return nests_; }

  template <class Visit>
  void for_each_run(const Visit& visit) const {
    visit_from(levels_.size(), 0, visit);
  }

 private:
  template <class Visit>
  void visit_from(std::size_t level, Index offset, const Visit& visit) const {
    if (level == 0) {
      visit(Run{first_.begin + offset, first_.end + offset, first_.array});
      return;
    }
    const auto [stride, count] = levels_[level - 1];
    for (Index i = 0; i < count; ++i) {
      visit_from(level - 1, offset + i * stride, visit);
    }
  }

  Run first_;
  Run bounds_;
  Levels levels_;
  bool repeats_ = false;
  bool nests_ = true;
};

std::vector<Footprint> footprints_of(std::span<const Tensor> arrays) {
  std::vector<Footprint> footprints;
  footprints.reserve(arrays.size());
  for (Index i = 0; i < std::ssize(arrays); ++i) {
    if (count_of(arrays[i].shape) > 0) {
      footprints.emplace_back(arrays[i], i);
    }
  }
  return footprints;
}

std::vector<Run> runs_of(const std::vector<Footprint>& footprints) {
  std::vector<Run> runs;
  for (const Footprint& footprint : footprints) {
    footprint.for_each_run([&](const Run& run) { runs.push_back(run); });
  }
  return runs;
}

// If any two sorted runs meet, then two neighbours do.
std::optional<std::pair<Index, Index>> first_meeting(std::vector<Run> runs) {
  std::ranges::sort(runs, {}, &Run::begin);
  const auto found =
      std::ranges::adjacent_find(runs, [](const Run& a, const Run& b) { return b.begin < a.end; });
  if (found == runs.end()) {
    return std::nullopt;
  }
  return std::minmax(found[0].array, found[1].array);
}

}  // namespace

std::optional<std::pair<Index, Index>> find_collision(std::span<const Tensor> arrays) {
  if (arrays.size() == 1 && staging_of(arrays[0]) == nullptr && arrays[0].is_contiguous()) {
    return std::nullopt;
  }
  const std::vector<Footprint> footprints = footprints_of(arrays);
  std::vector<Run> bounds;
  bounds.reserve(footprints.size());
  for (const Footprint& footprint : footprints) {
    const Index array = bounds.emplace_back(footprint.bounds()).array;
    if (footprint.repeats()) {
      return std::pair(array, array);
    }
  }
  if (std::ranges::all_of(footprints, &Footprint::nests) && !first_meeting(std::move(bounds))) {
    return std::nullopt;
  }
  return first_meeting(runs_of(footprints));
}

bool collides(const Tensor& array, std::span<const Tensor> others) {
  std::vector<Run> runs = runs_of(footprints_of({&array, 1}));
  std::ranges::sort(runs, {}, &Run::begin);
  const auto meets = [&](const Run& other) {
    const auto next = std::ranges::upper_bound(runs, other.begin, {}, &Run::end);
    return next != runs.end() && next->begin < other.end;
  };
  bool found = false;
  for (const Footprint& other : footprints_of(others)) {
    if (meets(other.bounds())) {
      other.for_each_run([&](const Run& run) { found = found || meets(run); });
    }
  }
  return found;
}

}  // namespace shoal::python
