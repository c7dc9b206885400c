// Precision casts, and copies of views between devices.

#include "runtime/harness.hpp"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <complex>
#include <limits>
#include <numeric>

namespace shoal::test {
namespace {

template <class To, class From>
std::vector<To> converted(Queue& queue, const std::vector<From>& values, Index stride = 1) {
  const Buffer<From> x = uploaded(queue, values);
  Buffer<To> y{queue, x.size()};
  const Index start = stride < 0 ? x.size() - 1 : 0;
  convert(queue, column(x.data(), x.size()), column(y.data() + start, y.size(), stride));
  std::vector<To> found = download(queue, y);
  if (stride < 0) {
    std::ranges::reverse(found);
  }
  return found;
}

template <class T>
class SixteenBits : public testing::Test {
 protected:
  static constexpr int fraction = std::is_same_v<T, half> ? 10 : 7;
  static constexpr int bias = std::is_same_v<T, half> ? 15 : 127;
  static constexpr int infinity = 0x7fff >> fraction << fraction;

  /// From the format's definition. Infinity's code gives the power of two that it stands in for.
  static double value_of(int code) {
    const int exponent = code >> fraction;
    const int significand = (code & ((1 << fraction) - 1)) + (exponent > 0 ? 1 << fraction : 0);
    return std::ldexp(significand, std::max(exponent, 1) - bias - fraction);
  }

  /// Every value, every tie between two, and the nearest numbers on both sides of each tie.
  template <class Wide>
  void rounds_to_nearest_even() {
    std::vector<Wide> given;
    std::vector<int> wanted;
    const auto add = [&](Wide value, int code) {
      given.insert(given.end(), {value, -value});
      wanted.insert(wanted.end(), {code, code | 0x8000});
    };
    for (int code = 0; code < infinity; ++code) {
      const auto tie = static_cast<Wide>((value_of(code) + value_of(code + 1)) / 2);
      add(static_cast<Wide>(value_of(code)), code);
      add(std::nextafter(tie, Wide{0}), code);
      add(tie, code + code % 2);
      add(std::nextafter(tie, std::numeric_limits<Wide>::infinity()), code + 1);
    }
    add(std::numeric_limits<Wide>::denorm_min(), 0);
    add(std::numeric_limits<Wide>::max(), infinity);
    add(std::numeric_limits<Wide>::infinity(), infinity);
    for (const Index stride : {1, -1}) {
      const std::vector<T> found = converted<T>(queue, given, stride);
      for (std::size_t i = 0; i < given.size(); ++i) {
        ASSERT_EQ(found[i].bits(), wanted[i]) << std::hexfloat << given[i];
        ASSERT_EQ(T{given[i]}.bits(), wanted[i]) << std::hexfloat << given[i];
      }
    }
  }

  static std::vector<T> every_code() {
    std::vector<T> all;
    for (int code = 0; code <= 0xffff; ++code) {
      all.push_back(T::from_bits(static_cast<std::uint16_t>(code)));
    }
    return all;
  }

  Queue queue;
};

using Formats = testing::Types<half, bf16>;
TYPED_TEST_SUITE(SixteenBits, Formats, );

TYPED_TEST(SixteenBits, FloatsRoundToNearestEven) {
  this->template rounds_to_nearest_even<float>();
}
TYPED_TEST(SixteenBits, DoublesRoundOnlyOnce) { this->template rounds_to_nearest_even<double>(); }

TYPED_TEST(SixteenBits, EveryCodeWidensExactly) {
  const auto floats = converted<float>(this->queue, this->every_code());
  const auto doubles = converted<double>(this->queue, this->every_code());
  for (int code = 0; code <= 0xffff; ++code) {
    const int size = code & 0x7fff;
    for (const double found : {double{floats[code]}, doubles[code]}) {
      if (size > this->infinity) {
        ASSERT_TRUE(std::isnan(found)) << code;
      } else {
        ASSERT_EQ(std::abs(found), size == this->infinity ? HUGE_VAL : this->value_of(size))
            << code;
        ASSERT_EQ(std::signbit(found), code != size) << code;
      }
    }
  }
}

TYPED_TEST(SixteenBits, ANaNStaysOneWhateverItsPayload) {
  const std::vector floats{std::bit_cast<float>(0x7f800001U), std::bit_cast<float>(0xffffffffU)};
  const std::vector doubles{std::bit_cast<double>(0x7ff0000000000001U),
                            std::bit_cast<double>(~std::uint64_t{0})};
  for (const auto& found :
       {converted<TypeParam>(this->queue, floats), converted<TypeParam>(this->queue, doubles)}) {
    EXPECT_TRUE(std::isnan(float{found[0]}) && std::isnan(float{found[1]}));
  }
}

TYPED_TEST(SixteenBits, CopiesKeepEveryBitAndTheOtherFormatRounds) {
  using Other = std::conditional_t<std::is_same_v<TypeParam, half>, bf16, half>;
  const auto all = this->every_code();
  const auto copies = converted<TypeParam>(this->queue, all, -1);
  const auto others = converted<Other>(this->queue, all);
  for (int code = 0; code <= 0xffff; ++code) {
    ASSERT_EQ(copies[code].bits(), code);
    ASSERT_TRUE(others[code].bits() == Other{float{all[code]}}.bits() ||
                std::isnan(float{others[code]}));
  }
}

TEST(SixteenBitLimits, AreTheFormats) {
  EXPECT_EQ(std::numeric_limits<half>::max(), 65504);
  EXPECT_EQ(std::numeric_limits<half>::min(), 0x1p-14);
  EXPECT_EQ(std::numeric_limits<half>::epsilon(), 0x1p-10);
  EXPECT_EQ(std::numeric_limits<bf16>::lowest(), -0x1.fep127);
  EXPECT_EQ(std::numeric_limits<bf16>::denorm_min(), 0x1p-133);
}

TEST(Convert, NarrowsDoublesToNearestEvenInAnyRoundingMode) {
  Queue queue{Device::best(), Mode::immediate};
  const Doubles given{1 + 0x1p-24, 1 + 0x3p-24, 0x3p-150, 1e300, -1e-300};
  std::fesetround(FE_UPWARD);
  const auto found = converted<float>(queue, given);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(found, (std::vector<float>{1, 1 + 0x1p-22F, 0x1p-148F, HUGE_VALF, 0}));
}

TEST(Convert, TransposesAndConjugatesAMixedBatchOfComplexNumbers) {
  Queue queue;
  const auto x =
      uploaded(queue, std::vector<std::complex<double>>{{1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 5}});
  Buffer<std::complex<float>> y{queue, 5};
  convert(queue, adjoint(std::vector{col_major(x.data(), 2, 2), col_major(x.data() + 4, 1, 1)}),
          std::vector{col_major(y.data() + 1, 2, 2), col_major(y.data(), 1, 1)});
  EXPECT_EQ(download(queue, y),
            (std::vector<std::complex<float>>{{5, -5}, {1, -1}, {3, -3}, {2, -2}, {4, -4}}));
}

// Two padded 3x2 matrices go to packed transposes, with the gaps of both left alone.
template <class To>
void copy_views(Queue& queue, Device source, Device destination, bool listed) {
  Queue there{source};
  Queue back{destination};
  Doubles given(16);
  std::iota(given.begin(), given.end(), 0);
  const auto x = uploaded(there, given);
  auto y = uploaded(back, std::vector<To>(14, To{-1}));
  there.sync();
  back.sync();
  const auto from = col_major(x.data(), 3, 2, 4);
  const auto to = strided(row_major(y.data(), 3, 2), 7, 2);
  listed ? convert(queue, std::vector{from, col_major(x.data() + 8, 3, 2, 4)}, to)
         : convert(queue, strided(from, 8, 2), to);
  queue.sync();
  const auto found = download(back, y);
  EXPECT_EQ(Doubles(found.begin(), found.end()),
            (Doubles{0, 4, 1, 5, 2, 6, -1, 8, 12, 9, 13, 10, 14, -1}))
      << source.id() << " to " << destination.id();
}

TEST(CopyOfViews, GoesBetweenAnyTwoDevices) {
  Queue queue;
  Queue immediate{queue.device(), Mode::immediate};
  for (const Device source : peers()) {
    for (const Device destination : peers()) {
      copy_views<double>(queue, source, destination, false);
      copy_views<half>(queue, source, destination, true);
      copy_views<float>(immediate, source, destination, false);
    }
  }
}

TEST(CopyOfViews, KeepsItsPlaceInTheQueueWithPageableMemory) {
  Queue queue;
  Doubles host{1, 2, 3, 4};
  Buffer<double> device{queue, 4};
  Hold hold{queue};
  copy(queue, row_major(host.data(), 2, 2), col_major(device.data(), 2, 2));
  scal(queue, 2, column(device.data(), 4));
  copy(queue, column(device.data(), 2, 2), column(host.data(), 2, 3));
  hold.release();
  queue.sync();
  EXPECT_EQ(host, (Doubles{2, 2, 3, 4}));
}

TEST(CopyOfViews, TakesOneOperandInTwoMemoriesUnlessItIsStaged) {
  Queue queue{Device::open("sim")};
  Queue on_host{Device::host()};
  Buffer<double> device = filled(queue, 4, 1);
  Doubles host(2);
  const auto to = gathered(column(host.data(), 2), {host.data(), device.data() + 2});
  EXPECT_TRUE(refused([&] { copy(on_host, column(device.data(), 2), to); },
                      {"copy", "Y", "another device"}));
  copy(queue, column(device.data(), 2), to);
  queue.sync();
  EXPECT_EQ(host, Doubles(2, 1));
}

}  // namespace
}  // namespace shoal::test
