// The comparison with other libraries.

#include <shoal/shoal.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

#include "cli/process.hpp"
#include "comparison.hpp"
#include "measure/verify.hpp"
#include "openblas.hpp"
#include "report.hpp"

namespace shoal::bench {
namespace {

using measure::Timing;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using Words = std::vector<std::string>;

/// The standard cells, with dgemm at `gemm` and the others at 1 and 9 in turn.
std::vector<Comparison> standard_cells(double gemm) {
  std::vector<Comparison> cells;
  for (const auto operation : measure::select_operations(Words{"all"}, {})) {
    for (const Index size : standard_sizes) {
      const double other = cells.size() % 2 == 0 ? 1 : 9;
      Comparison& cell = cells.emplace_back();
      cell.cell.operation = operation;
      cell.cell.shape.size = size;
      cell.shoal.median = 1;
      cell.peers = {Timing{.median = operation.routine == measure::Routine::gemm ? gemm : other}};
    }
  }
  return cells;
}

test::Outcome run_bench(Words words, const test::Environment& environment = {}) {
  words.insert(words.begin(), {SHOAL_BENCH_PEERS, "--rounds", "1", "--sample-ms", "1"});
  return test::run({words, environment});
}

TEST(Comparison, IsWithTheBestPeerThatHasTheRoutine) {
  Comparison comparison;
  comparison.shoal.median = 2;
  comparison.peers = {std::nullopt};
  EXPECT_EQ(comparison.speedup(), std::nullopt);
  comparison.peers = {Timing{.median = 10}, std::nullopt, Timing{.median = 6}};
  EXPECT_EQ(comparison.speedup(), 3);
}

TEST(Means, AreGeometricAndKeepGemmApart) {
  const std::vector<Mean> means = geometric_means(standard_cells(0.5));
  ASSERT_EQ(means.size(), 10);
  EXPECT_EQ(means.front().group, "dgemm");
  EXPECT_NEAR(means.front().speedup, 0.5, 1e-12);
  EXPECT_EQ(means.front().target, 1);
  EXPECT_EQ(means.back().cells, 48);
  EXPECT_NEAR(means.back().speedup, 3, 1e-12);
  EXPECT_EQ(means.back().worst, 1);
  EXPECT_EQ(means.back().target, 2);
}

TEST(Means, HaveNoTargetOverOtherCellsThanItIsSetFor) {
  std::vector<Comparison> cells = standard_cells(1);
  cells.pop_back();
  cells.front().cell.shape.size = 5;
  for (const Mean& mean : geometric_means(cells)) {
    EXPECT_EQ(mean.target, std::nullopt) << mean.group;
  }
}

TEST(Means, GetNoVerdictIfTheMachineWasBusy) {
  std::vector<Comparison> cells = standard_cells(0.5);
  const auto printed = [&cells] {
    testing::internal::CaptureStdout();
    Report{false}.end(geometric_means(cells));
    return testing::internal::GetCapturedStdout();
  };
  EXPECT_THAT(printed(), AllOf(HasSubstr("1x, MISSED"), HasSubstr("2x, met")));
  cells.back().cell.busy = true;
  EXPECT_THAT(printed(),
              AllOf(HasSubstr("1x, MISSED"), HasSubstr("2x, unknown"), HasSubstr("idle machine")));
}

TEST(OpenBlas, ComputesTheSameCallAsShoalInEveryRoutineAndType) {
  const auto peer = load_openblas(SHOAL_OPENBLAS_LIBRARY, 2);
  Queue queue{Device::host()};
  for (const auto operation : measure::select_operations(Words{"all", "hemm", "herk", "her2k"},
                                                         Words{"s", "d", "c", "z"})) {
    for (const measure::BatchShape& shape : {measure::BatchShape{.size = 9, .count = 1},
                                             {.size = 9, .count = 5},
                                             {.size = 9, .mixed = true, .count = 40}}) {
      const measure::Workload workload = measure::make_workload(operation, shape);
      measure::Operands operands{queue, workload, MemoryKind::unified};
      peer->runner(operands).value()(1);
      EXPECT_EQ(measure::first_wrong_item(workload, operands.output()), std::nullopt)
          << name(operation);
    }
  }
}

TEST(BenchPeers, SaysWhatRanAndHow) {
  const test::Outcome outcome = run_bench({"trsm", "-n", "4,6", "--working-set", "16kB"},
                                          {{"OPENBLAS_CORETYPE", "Prescott"}});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(
      outcome.out,
      AllOf(HasSubstr(Device::host().info().name), HasSubstr("libopenblas"), HasSubstr("core "),
            testing::Not(HasSubstr("Prescott")), HasSubstr("16 calls queued per sync"),
            ContainsRegex("\ndtrsm +4 +64 "), ContainsRegex("geometric mean.*\ndtrsm +2 ")));
}

TEST(BenchPeers, PrintsMarkdownOnRequest) {
  const test::Outcome outcome = run_bench({"--markdown", "--mixed", "-n", "8", "cherk"});
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("\n| --- | ---: |"), HasSubstr("\n| cherk | 1-8 |")));
}

TEST(BenchPeers, RefusesBadOptionsAndAMissingLibraryInOneLine) {
  const auto expect_refusal = [](const Words& words, int status, const char* cause) {
    const test::Outcome outcome = run_bench(words);
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_TRUE(test::is_one_line(outcome.err)) << outcome.err;
  };
  expect_refusal({"gemv"}, 2, "unknown routine");
  expect_refusal({"--size", "0"}, 2, "--size");
  expect_refusal({"--working-set", "lots"}, 2, "--working-set");
  expect_refusal({"--openblas", "/no/such/libopenblas.so"}, 1, "/no/such/libopenblas.so");
}

}  // namespace
}  // namespace shoal::bench
