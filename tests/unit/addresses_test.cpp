#include "ops/addresses.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace shoal::ops {
namespace {

// The offset of every item in bytes, fastest level first.
std::vector<Index> offsets_of(const std::vector<Repeat>& levels, Index size) {
  std::vector<Index> offsets{0};
  for (const auto [stride, count] : levels) {
    const Index period = std::ssize(offsets);
    for (Index i = period; i < period * count; ++i) {
      offsets.push_back(offsets[i - period] + stride * size);
    }
  }
  return offsets;
}

TEST(Addresses, AnyRunOfANestedBatchIsWrittenOutRight) {
  std::mt19937_64 random(1);
  const auto between = [&](Index least, Index most) {
    return std::uniform_int_distribution<Index>(least, most)(random);
  };
  double origin = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<Repeat> levels(between(1, 4));
    for (Repeat& level : levels) {
      level = {between(-9, 9), between(1, 7)};
    }
    Addresses addresses;
    addresses.space(&origin, levels, sizeof origin);
    const std::vector<Index> offsets = offsets_of(levels, sizeof origin);

    const Index step = between(1, 3);
    const Index first = between(0, std::ssize(offsets) - 1);
    const Index count = between(0, (std::ssize(offsets) - first + step - 1) / step);
    std::vector<void*> found(count);
    addresses.write_out(first, count, found.data(), step);
    for (Index r = 0; r < count; ++r) {
      ASSERT_EQ(found[r], displaced(&origin, offsets[first + r * step])) << "trial " << trial;
      ASSERT_EQ(found[r], addresses[first + r * step]) << "trial " << trial;
    }
  }
}

}  // namespace
}  // namespace shoal::ops
