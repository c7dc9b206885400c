// The examples' parts, and the programs themselves, on the device that SHOAL_DEVICE names.

#include "examples/programs.hpp"

#include <cmath>
#include <set>

#include "blocking.hpp"
#include "solver.hpp"
#include "triangle.hpp"

namespace block_solve {
namespace {

using namespace examples;

const std::string banner = "%%MatrixMarket matrix coordinate real general\n";

Outcome solve_text(const std::string& text) {
  const TemporaryFile file{text};
  return run_on_device({BLOCK_SOLVE, file.path()});
}

double number_after(const std::string& text, const std::string& label) {
  return std::stod(text.substr(text.find(label)).substr(label.size()));
}

/// The norm that the program must print, by forward substitution with no blocks and no Shoal.
double expected_norm(const matrix_market::SparseMatrix& matrix) {
  double squares = 0;
  for (int k = 0; k < 64; ++k) {
    std::vector<double> x(matrix.rows);
    for (const auto& [row, col, value] : matrix.entries) {
      if (col < row) {
        x[row] -= value * x[col];
      } else if (col == row) {
        x[row] = (x[row] + std::cos(static_cast<double>(row * k))) / value;
        squares += x[row] * x[row];
      }
    }
  }
  return std::sqrt(squares);
}

void expect_solved(const Outcome& outcome, const matrix_market::SparseMatrix& matrix) {
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr(device_name()), HasSubstr("GFLOP/s")));
  EXPECT_EQ(number_after(outcome.out, "order "), matrix.rows);
  EXPECT_NEAR(number_after(outcome.out, "norm ") / expected_norm(matrix), 1, 1e-9);
  EXPECT_LT(number_after(outcome.out, "residual "), 1e-14);
}

TEST(FirstProgram, SolvesItsSystems) {
  const Outcome outcome = run_on_device({FIRST_PROGRAM});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "1000 systems on " + device_name() + ": solved\n");
}

TEST(Blocking, FindsTheElementsAndWavefrontsOfTheModelProblem) {
  const BlockTriangle blocks = cut_into_blocks(Triangle{model_problem()});
  std::set<Index> sizes;
  for (const BlockRow& row : blocks.rows) {
    sizes.insert(row.size);
  }
  EXPECT_EQ(blocks.rows.size(), 32 * 32);
  EXPECT_EQ(sizes.size(), 21);
  ASSERT_EQ(blocks.levels.size(), 63);
  EXPECT_THAT(blocks.levels[1], testing::ElementsAre(1, 32));
}

TEST(Residual, ExposesOneSlightlyWrongOrNanElement) {
  const Triangle triangle{{2, 2, {{0, 0, 2}, {0, 1, 99}, {1, 0, 1}, {1, 1, 4}}}};
  const std::vector<double> b{2, 4, 13, 18};
  const std::vector<double> x{1, 2, 3, 4};
  EXPECT_EQ(relative_residual(triangle, x, b), 0);
  for (std::size_t i = 0; i < x.size(); ++i) {
    std::vector<double> wrong = x;
    wrong[i] += 1e-12;
    EXPECT_GT(relative_residual(triangle, wrong, b), residual_bound(triangle));
    wrong[i] = std::nan("");
    EXPECT_TRUE(std::isnan(relative_residual(triangle, wrong, b)));
  }
}

TEST(Solver, EveryReplayStartsFromTheRightHandSides) {
  const Triangle triangle{model_problem()};
  const std::vector<double> b(triangle.order() * 3, 1.0);
  Solver solver{shoal::Device::best(), cut_into_blocks(triangle), b};
  solver.solve();
  const std::vector<double> first = solver.solution();
  EXPECT_LE(relative_residual(triangle, first, b), residual_bound(triangle));
  solver.solve();
  solver.solve();
  EXPECT_EQ(solver.solution(), first);
}

TEST(BlockSolve, SolvesItsOwnMatrixWhenGivenNone) {
  expect_solved(run_on_device({BLOCK_SOLVE}), model_problem());
}

TEST(BlockSolve, SolvesTheSmallestMatrix) {
  expect_solved(solve_text(banner + "1 1 1\n1 1 -4\n"), {1, 1, {{0, 0, -4}}});
}

TEST(BlockSolve, GivesOneAnswerForAFileSavedInTwoWays) {
  const matrix_market::SparseMatrix matrix{2, 2, {{0, 0, 4}, {1, 0, -1.5}, {1, 1, 250}}};
  expect_solved(solve_text(banner + "2 2 4\n1 1 4\n1 2 7\n2 1 -1.5\n2 2 250\n"), matrix);
  expect_solved(solve_text("\xEF\xBB\xBF%%MATRIXMARKET MATRIX COORDINATE REAL SYMMETRIC\r\n\r\n"
                           "2 2 3\r\n2 2 .25D+03\r\n% upper\r\n1 2 -1.5\r\n1 1 4"),
                matrix);
}

TEST(BlockSolve, SolvesEveryRealMatrix) {
  const auto files = real_matrices();
  if (files.empty()) {
    GTEST_SKIP() << "set SHOAL_TEST_MATRICES to a folder of .mtx files";
  }
  for (const std::string& file : files) {
    SCOPED_TRACE(file);
    expect_solved(run_on_device({BLOCK_SOLVE, file}), matrix_market::read(file));
  }
}

TEST(BlockSolve, SaysWhyATriangleCannotBeSolved) {
  expect_refusal(solve_text(banner + "2 3 2\n1 1 1\n2 2 1\n"), "2 x 3, but it must be square");
  expect_refusal(solve_text(banner + "0 0 0\n"), "not empty");
  expect_refusal(solve_text(banner + "2 2 2\n1 1 1\n2 2 0\n"), "row 2 is zero");
  expect_refusal(solve_text(banner + "2 2 3\n1 1 1\n1 1 -1\n2 2 1\n"), "row 1 is zero");
  expect_refusal(solve_text(banner + "3 3 4\n1 1 1\n2 1 1\n2 3 1\n3 3 1\n"), "row 2 is missing");
  expect_refusal(solve_text(banner + "2 2 1\n1 1 1\n"), "row 2 is missing");
}

TEST(BlockSolve, AllocatesNothingForAnOrderThatIsOnlyDeclared) {
  expect_refusal(solve_text(banner + "1000000000000000 1000000000000000 1\n1 1 1\n"),
                 "row 2 is missing");
}

TEST(BlockSolve, FailsIfTheSolutionOverflows) {
  expect_refusal(solve_text(banner + "2 2 3\n1 1 1e-200\n2 1 1\n2 2 1e-200\n"), "overflows");
}

TEST(BlockSolve, PassesOnTheReadersAndTheLibrarysErrors) {
  expect_refusal(solve_text(banner + "1 1 1\n1 1 one\n"), "line 3: the value \"one\"");
  expect_refusal(run_on_device({BLOCK_SOLVE, "/no/such.mtx"}), "/no/such.mtx");
  expect_refusal(shoal::test::run({{BLOCK_SOLVE}, {{"SHOAL_DEVICE", "gpu"}}}), "SHOAL_DEVICE");
}

TEST(BlockSolve, ExplainsItsUsage) {
  const Outcome help = run_on_device({BLOCK_SOLVE, "--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, StartsWith("Usage: block_solve [FILE.mtx]"));
  for (const Outcome& misuse :
       {run_on_device({BLOCK_SOLVE, "a", "b"}), run_on_device({BLOCK_SOLVE, "--fast"})}) {
    EXPECT_EQ(misuse.status, 2);
    EXPECT_EQ(misuse.err, help.out);
  }
}

}  // namespace
}  // namespace block_solve
