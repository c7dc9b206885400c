// Lists of mixed sizes, which the CPU checks in a pass of its own and computes in the caller's
// order.

#include "blas/compact_recipe.hpp"
#include "routines/fixture.hpp"
#include "runtime/harness.hpp"

#include <string>
#include <vector>

namespace shoal::testkit {
namespace {

bool is_cpu(const Queue& queue) { return queue.device().id().type == DeviceType::cpu; }

TEST_P(Level3, AgreesOnListsThatKeepTheirOrder) {
  if (!is_cpu(queue())) {
    GTEST_SKIP() << "other devices sort every list";
  }
  // The longest is checked in several parts, by several threads.
  for (const auto& [size, count] : {std::pair(4, 1100), {9, 30}, {9, 30}, {20, 9}, {50, 4}}) {
    for (const bool from_plan : {false, true}) {
      const Recipe recipe = compact_recipe(routine(), type(), plain(0).seed, size, count, true);
      ASSERT_TRUE(agrees(recipe, {.from_plan = from_plan}));
    }
  }
}

// Past 16 MiB the kernels fetch ahead: machine code if shapes are few, and else the compiled tiles.
TEST_P(Level3, AgreesOnRealBatchesAndListsTooLargeForTheCaches) {
  if (type() != Type::f64 || !is_cpu(queue())) {
    GTEST_SKIP() << "one type on the CPU is enough";
  }
  Recipe recipe =
      is("gemm") || is_rank_update() ? plain({90, 90, 2}, 800) : plain({3, 90, 3}, 5000);
  if (is("gemm") || is_rank_update()) {
    Recipe list = recipe;
    list.set(Form::range).mixed = true;
    ASSERT_TRUE(agrees(list));
    recipe.count = 300;
  }
  ASSERT_TRUE(agrees(recipe.set(Form::gathered)));
}

/// Products of orders 1 to 4, whose operands follow each other in three parts of one buffer.
struct Products {
  static constexpr Index count = 1100;
  static constexpr Index part = 16 * count + 64;

  explicit Products(Queue& queue) : memory(test::filled(queue, 3 * part, 1)) {
    for (Index i = 0; i < count; ++i) {
      const Index m = 1 + i % 4;
      const Index n = 1 + i / 4 % 4;
      views[0].push_back(col_major(memory.data() + 16 * i, m, m));
      views[1].push_back(col_major(memory.data() + part + 16 * i, m, n));
      views[2].push_back(col_major(memory.data() + 2 * part + 16 * i, m, n));
    }
  }

  Buffer<double> memory;
  std::array<std::vector<Matrix<double>>, 3> views;
};

void spoil(Products& products, std::uint64_t seed) {
  Random random{seed};
  // The pass goes in blocks of 128 items, and in parts of 512.
  const Index i = random.pick<Index>({0, 1, 127, 128, 511, 512, 513, 700, Products::count - 1});
  Matrix<double>& view = products.views[random.between(0, 2)][i];
  const auto odd = random.pick<Index>({-1, 0, 1, 2, 3, Index{1} << 62});
  switch (random.between(0, 8)) {
    case 0: view.rows = odd; break;
    case 1: view.cols = odd; break;
    case 2: view.row_stride = i > 0 ? odd : 0; break;
    case 3: view.col_stride = i > 0 ? odd : 0; break;
    case 4: view.data = nullptr; break;
    case 5: view.short_ld = true; break;
    case 6: view.data = products.views[random.between(1, 2)][i > 0 ? i - 1 : 1].data; break;
    case 7: view.rows += 256; break;  // the same in its lowest byte
    default:
      products.views[1][i].cols = products.views[2][i].cols = 0;
      view.short_ld = random.one_in(2);
  }
}

// The message of the refusal, or else all of memory.
std::pair<std::string, test::Doubles> outcome(Queue& queue, std::uint64_t seed) {
  Products products(queue);
  spoil(products, seed);
  const auto& [a, b, c] = products.views;
  std::string refusal;
  try {
    switch (seed % 3) {
      case 0: gemm(queue, 2, a, b, 1, c); break;
      case 1: symm(queue, Side::left, Uplo::upper, 2, a, b, 1, c); break;
      default: trmm(queue, Side::left, Uplo::upper, Diag::unit, 2, a, c);
    }
  } catch (const InvalidArgument& error) {
    refusal = error.what();
  }
  return {refusal, test::download(queue, products.memory)};
}

TEST(Lists, TheCpuRefusesAndComputesWhatTheReferenceDoes) {
  Queue queue;
  if (!is_cpu(queue)) {
    GTEST_SKIP() << "other devices share the reference's checks";
  }
  Queue reference{Device::open("reference")};
  int refusals = 0;
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    const auto found = outcome(queue, seed);
    const auto expected = outcome(reference, seed);
    ASSERT_EQ(found.first, expected.first) << "seed " << seed;
    ASSERT_TRUE(found.second == expected.second) << "seed " << seed;
    refusals += found.first.empty() ? 0 : 1;
  }
  EXPECT_GT(refusals, 100);
  EXPECT_LT(refusals, 220);
}

}  // namespace
}  // namespace shoal::testkit
