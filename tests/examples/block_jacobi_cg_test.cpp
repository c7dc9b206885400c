// The conjugate-gradient example, on the device that SHOAL_DEVICE names.

#include "examples/programs.hpp"

namespace examples {
namespace {

Outcome iterate_on(const std::string& entries) {
  const TemporaryFile file{"%%MatrixMarket matrix coordinate real " + entries};
  return run_on_device({BLOCK_JACOBI_CG, file.path()});
}

void expect_converged(const Outcome& outcome) {
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, HasSubstr(device_name()));
  const Row blocks = row_of(outcome, "block Jacobi");
  const Row diagonal = row_of(outcome, "diagonal");
  EXPECT_LT(blocks.residual, 2e-8) << outcome.out;
  EXPECT_LT(diagonal.residual, 2e-8) << outcome.out;
  EXPECT_GT(blocks.iterations, 0);
  EXPECT_LE(blocks.iterations, diagonal.iterations);
}

TEST(BlockJacobiCg, ItsBlocksFollowTheBuiltInMatrix) {
  const Outcome outcome = run_on_device({BLOCK_JACOBI_CG});
  ASSERT_NO_FATAL_FAILURE(expect_converged(outcome));
  EXPECT_LT(2 * row_of(outcome, "block Jacobi").iterations, row_of(outcome, "diagonal").iterations);
}

TEST(BlockJacobiCg, StaysPutAtAnExactSolution) {
  const Outcome outcome = iterate_on("general\n2 2 2\n1 1 4\n2 2 16\n");
  ASSERT_NO_FATAL_FAILURE(expect_converged(outcome));
  EXPECT_EQ(row_of(outcome, "block Jacobi").residual, 0);
}

TEST(BlockJacobiCg, ConvergesOnRealMatrices) {
  const auto files = real_matrices();
  if (files.empty()) {
    GTEST_SKIP() << "SHOAL_TEST_MATRICES names no folder";
  }
  for (const std::string& file : files) {
    SCOPED_TRACE(file);
    expect_converged(run_on_device({BLOCK_JACOBI_CG, file}));
  }
}

TEST(BlockJacobiCg, SaysWhyAMatrixIsNotPositiveDefinite) {
  std::string far_apart = "symmetric\n100 100 101\n100 1 -3\n";
  for (int i = 1; i <= 100; ++i) {
    far_apart += std::to_string(i) + ' ' + std::to_string(i) + (i == 1 ? " 1\n" : " 2\n");
  }
  std::string ones_is_an_eigenvector = "symmetric\n64 64 96\n";
  for (int i = 1; i <= 64; ++i) {
    const std::string row = std::to_string(i) + ' ';
    ones_is_an_eigenvector += row + row + "1\n";
    ones_is_an_eigenvector += i > 32 ? row + std::to_string(i - 32) + " 2\n" : "";
  }
  for (const auto& [entries, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"general\n2 2 2\n1 1 1\n2 2 -1\n", "not positive definite: its diagonal"},
           {"general\n9000000000 9000000000 1\n1 1 1\n", "not positive in row 2"},
           {"general\n2 2 3\n1 1 2\n2 2 2\n1 2 1\n", "(1, 2) is 1, but (2, 1) is 0"},
           {"symmetric\n2 2 3\n1 1 1\n2 2 1\n2 1 2\n", "not positive definite: its block"},
           {"symmetric\n2 2 3\n1 1 1\n2 2 1\n2 1 -1\n", "not positive definite: each of"},
           {ones_is_an_eigenvector, "not positive definite: iteration"},
           {far_apart, "not positive definite: iteration"},
           {"general\n2 3 1\n1 1 1\n", "must be square"}}) {
    expect_refusal(iterate_on(entries), cause, "block_jacobi_cg");
  }
}

}  // namespace
}  // namespace examples
