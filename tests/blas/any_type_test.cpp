// copy and fill take elements of any trivially copyable type, and touch no other byte.

#include "runtime/harness.hpp"

#include <cstring>
#include <random>

namespace shoal::test {
namespace {

template <int Size, class Word>
struct Record {
  std::array<Word, Size / sizeof(Word)> words;
};

using Bytes = std::vector<unsigned char>;

// Where the items of one operand lie in a buffer, in elements.
struct Placement {
  Index rows;
  Index cols;
  Index row_stride;
  Index col_stride;
  Index origin;
  Index inner;  // from an item to the next of its pair
  Index outer;

  static constexpr Index items = 6;

  Placement(std::mt19937& random, Index m, Index n) : rows(m), cols(n) {
    const bool by_rows = random() % 2 == 0;
    const Index step = random() % 4 == 0 ? 2 : 1;
    const Index ld = step * (by_rows ? n : m) + static_cast<Index>(random() % 2);
    const Index sign = random() % 4 == 0 ? -1 : 1;
    row_stride = sign * (by_rows ? ld : step);
    col_stride = by_rows ? step : ld;
    origin = sign < 0 ? (1 - m) * row_stride : 0;
    inner = ld * (by_rows ? m : n);
    outer = 2 * inner + static_cast<Index>(random() % 2);
  }

  [[nodiscard]] Index elements() const { return items / 2 * outer + 1; }
  [[nodiscard]] Index at(Index item, Index i, Index j) const {
    return origin + item % 2 * inner + item / 2 * outer + i * row_stride + j * col_stride;
  }

  // Calls `use` with a nested, a gathered or a listed batch.
  template <class T, class Use>
  void as_batch(T* data, unsigned form, const Use& use) const {
    const Matrix<T> first{data + origin, rows, cols, row_stride, col_stride};
    std::vector<T*> pointers(items);
    std::vector<Matrix<T>> views(items, first);
    for (Index item = 0; item < items; ++item) {
      views[item].data = pointers[item] = data + at(item, 0, 0);
    }
    form % 3 == 0   ? use(strided(strided(first, inner, 2), outer, items / 2))
    : form % 3 == 1 ? use(gathered(first, pointers))
                    : use(views);
  }
};

template <class T>
class AnyType : public testing::Test {
 protected:
  static constexpr Index size = sizeof(T);
  // The elements start at the least alignment that their type allows.
  static constexpr Index lead = alignof(T);

  Bytes random_bytes(Index elements) {
    Bytes bytes(lead + elements * size);
    std::ranges::generate(bytes, [&] { return static_cast<unsigned char>(random()); });
    return bytes;
  }
  static T* typed(unsigned char* bytes) { return reinterpret_cast<T*>(bytes + lead); }

  // Mostly small, and at first large enough for several tiles.
  Index side(int trial) { return trial == 0 ? 35 : 1 + static_cast<Index>(random() % 12); }
  unsigned form() { return static_cast<unsigned>(random()); }

  Queue queue;
  std::mt19937 random{size};
};

using AnyTypes = testing::Types<std::uint8_t, std::int16_t, std::int32_t, std::int64_t,
                                Record<8, float>, Record<12, float>, Record<40, double>>;
TYPED_TEST_SUITE(AnyType, AnyTypes, );

TYPED_TEST(AnyType, IsCopiedBitForBitOnTheDeviceAndFromTheHost) {
  for (int trial = 0; trial < 12; ++trial) {
    const Placement from(this->random, this->side(trial), this->side(trial));
    const Placement to(this->random, from.rows, from.cols);
    Bytes source = this->random_bytes(from.elements());
    Bytes expected = this->random_bytes(to.elements());
    auto x = uploaded(this->queue, source);
    auto y = uploaded(this->queue, expected);
    auto* const origin = this->typed(trial % 4 == 3 ? source.data() : x.data());
    from.as_batch(origin, this->form(), [&](const auto& xs) {
      const Input<TypeParam> input{xs};
      to.as_batch(this->typed(y.data()), this->form(),
                  [&](const auto& ys) { copy(this->queue, input, ys); });
    });
    const Bytes found = download(this->queue, y);
    for (Index k = 0; k < Placement::items * to.rows * to.cols; ++k) {
      const auto [item, i, j] =
          std::array{k / to.rows / to.cols, k % to.rows, k / to.rows % to.cols};
      std::memcpy(&expected[this->lead + to.at(item, i, j) * this->size],
                  &source[this->lead + from.at(item, i, j) * this->size], this->size);
    }
    ASSERT_TRUE(found == expected) << "trial " << trial;
  }
}

TYPED_TEST(AnyType, FillsAViewOrOneOfItsTriangles) {
  for (int trial = 0; trial < 20; ++trial) {
    const Placement to(this->random, this->side(trial / 5), this->side(trial / 5));
    Bytes expected = this->random_bytes(to.elements());
    auto y = uploaded(this->queue, expected);
    TypeParam value;
    std::memcpy(static_cast<void*>(&value), this->random_bytes(1).data(), sizeof value);
    const bool whole = trial % 5 == 0;
    const Uplo uplo = trial % 2 == 0 ? Uplo::lower : Uplo::upper;
    const Diag diag = trial % 5 < 3 ? Diag::unit : Diag::non_unit;
    to.as_batch(this->typed(y.data()), this->form(), [&](const auto& ys) {
      whole                ? fill(this->queue, value, ys)
      : diag == Diag::unit ? fill(this->queue, uplo, diag, value, ys)
                           : fill(this->queue, uplo, value, ys);
    });
    for (Index k = 0; k < Placement::items * to.rows * to.cols; ++k) {
      const auto [item, i, j] =
          std::array{k / to.rows / to.cols, k % to.rows, k / to.rows % to.cols};
      if (whole || (i == j ? diag == Diag::non_unit : (i > j) == (uplo == Uplo::lower))) {
        std::memcpy(&expected[this->lead + to.at(item, i, j) * this->size], &value, sizeof value);
      }
    }
    ASSERT_TRUE(download(this->queue, y) == expected) << "trial " << trial;
  }
}

TEST(Fill, OneItemIsSharedAmongThreadsByItsLinesOrAlongThem) {
  constexpr Index side = 512;
  Queue queue;
  Buffer<double> y{queue, side * side};
  fill(queue, 1, column(y.data(), y.size()));
  fill(queue, Uplo::upper, Diag::unit, 2, col_major(y.data(), side, side));
  const Doubles found = download(queue, y);
  Index wrong = 0;
  for (Index k = 0; k < side * side; ++k) {
    wrong += found[k] != (k % side < k / side ? 2 : 1) ? 1 : 0;
  }
  EXPECT_EQ(wrong, 0);
}

TEST(Fill, StoresTheConjugateInAnAdjointAndTakesATriangleForEachItem) {
  using T = std::complex<float>;
  Queue queue;
  auto y = uploaded(queue, std::vector<T>(8));
  const T value{1, 2};
  fill(queue, std::array{Uplo::lower, Uplo::upper}, Diag::unit, value,
       adjoint(strided(col_major(y.data(), 2, 2), 4, 2)));
  const T stored = std::conj(value);
  EXPECT_EQ(download(queue, y), (std::vector<T>{0, 0, stored, 0, 0, stored, 0, 0}));
}

TEST(Fill, RefusesABadItemByNameAndWritesNothing) {
  Queue queue;
  auto y = uploaded(queue, Ints(8, 7));
  const auto square = col_major(y.data(), 2, 2);
  const auto refused = [&](const auto& ys, std::string_view cause) {
    return throws<InvalidArgument>([&] { fill(queue, 0, ys); }, {"fill: item 1", cause});
  };
  EXPECT_TRUE(refused(std::array{square, col_major<int>(nullptr, 2, 2)}, "its pointer is null"));
  EXPECT_TRUE(refused(std::array{square, col_major(y.data() + 4, -1, 2)}, "negative size"));
  EXPECT_TRUE(refused(std::array{square, square}, "Y repeats"));
  EXPECT_TRUE(refused(strided(square, 3, 2), "Y overlaps"));
  EXPECT_TRUE(throws<InvalidArgument>([&] { fill(queue, Uplo{2}, 0, square); }, {"uplo is 2"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { fill(queue, 1LL << 40, square); }, {"out of range"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { fill(queue, ~0U, square); }, {"4294967295"}));
  EXPECT_EQ(download(queue, y), Ints(8, 7));
}

}  // namespace
}  // namespace shoal::test
