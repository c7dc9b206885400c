// The comparison with other libraries.

#include <shoal/shoal.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "cli/process.hpp"
#include "comparison.hpp"
#include "options.hpp"

namespace shoal::bench {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using Words = std::vector<std::string>;

test::Outcome run_bench(Words words, const test::Environment& environment = {}) {
  words.insert(words.begin(), {SHOAL_BENCH_PEERS, "--rounds", "1", "--sample-ms", "1"});
  return test::run({words, environment});
}

Comparison with_peer_times(const std::vector<double>& seconds) {
  Comparison comparison;
  comparison.shoal.median = 2;
  for (const double median : seconds) {
    comparison.peers.push_back({"", "", {.median = median}});
  }
  return comparison;
}

TEST(Comparison, IsWithTheBestPeerThatHasTheRoutine) {
  EXPECT_EQ(with_peer_times({}).speedup(), std::nullopt);
  EXPECT_EQ(with_peer_times({10, 6, 8}).speedup(), 3);
  Comparison with_an_easier_one = with_peer_times({10, 6});
  with_an_easier_one.peers[1].comparable = false;
  EXPECT_EQ(with_an_easier_one.speedup(), 5);
}

TEST(Comparison, IsBusyIfItsPeakFellFarBelowTheUsualOne) {
  const auto with_peak = [](double peak, measure::Type type = measure::Type::f64) {
    Comparison comparison;
    comparison.cell.operation.type = type;
    comparison.cell.limits.flops_per_second = peak;
    return comparison;
  };
  std::vector cells{with_peak(90), with_peak(50), with_peak(100, measure::Type::f32)};
  mark_slowed(cells, std::vector{with_peak(100), with_peak(300), with_peak(40)});
  EXPECT_FALSE(cells[0].cell.busy);
  EXPECT_TRUE(cells[1].cell.busy);
  EXPECT_TRUE(cells[2].cell.busy);
}

TEST(Means, AreGeometricOverTheCellsWithAPeer) {
  const std::vector<Mean> means = geometric_means(
      std::vector{with_peer_times({2}), with_peer_times({}), with_peer_times({18})});
  ASSERT_EQ(means.size(), 1);
  EXPECT_EQ(means.front().cells, 2);
  EXPECT_NEAR(means.front().speedup, 3, 1e-12);
  EXPECT_EQ(means.front().worst, 1);
}

TEST(Suites, AreNarrowedByRoutineSizeAndPeerButKeepTheirHeatsWhole) {
  Options options;
  options.suite = "forms";
  options.routines = {"trsm"};
  options.sizes = {"13"};
  const std::vector<Heat> heats = heats_of(options, Device::host().info());
  ASSERT_EQ(heats.size(), 1);
  EXPECT_EQ(heats.front().entries.size(), 6);
  options.suite = "cache";
  options.peers = {"mkl"};
  EXPECT_THAT(peers_in(heats_of(options, Device::host().info())), testing::ElementsAre("mkl"));
}

// One thread, since a busy machine can make each OpenMP barrier wait for a time slice.
TEST(Peers, ComputeTheSameCallAsShoalInEveryRoutineTypeAndForm) {
  const std::string forms =
      "plain,row-major,transposed+padded,row-major+transposed,right+misaligned,upper+gathered,"
      "row-major+right+upper,summed+plan";
  const test::Outcome outcome = run_bench({"--check", "level3,hemm,herk,her2k", "-t", "s,d,c,z",
                                           "-n", "5x3x4", "-c", "45", "-f", forms},
                                          {{"SHOAL_NUM_THREADS", "1"}});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Peers, ComputeTheSameCallAsShoalBelowLevel3AndInLapack) {
  const auto checked = [](Words words) {
    words.insert(words.end(), {"--check", "-c", "45"});
    const test::Outcome outcome = run_bench(words, {{"SHOAL_NUM_THREADS", "1"}});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  };
  // Shoal, the two loops where they take the form, and MKL's batch and compact calls.
  EXPECT_EQ(checked({"axpy,dot,gemv", "-n", "5x3x1", "-f", "plain,transposed"}),
            "14 results are right\n");
  EXPECT_EQ(checked({"potrs,getrs,getri", "-n", "5x3x1"}), "11 results are right\n");
  EXPECT_EQ(checked({"potrf,getrf,getri", "-n", "9", "--mixed"}), "11 results are right\n");
  EXPECT_THAT(checked({"potrf,getrf", "-n", "9"}), ContainsRegex("^1[02] results are right"));
}

TEST(Peers, ShareMixedAndSummedBatchesOutBetweenThreads) {
  for (Words words : {Words{"dgemm,dsyrk,dtrsm", "--mixed", "-f", "plain,ragged"},
                      Words{"dgemm", "-f", "summed,plain"}}) {
    words.insert(words.end(), {"--check", "-n", "7", "-c", "70"});
    const test::Outcome outcome = run_bench(words, {{"SHOAL_NUM_THREADS", "3"}});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
}

TEST(BenchPeers, SaysWhatRanAndHow) {
  const test::TemporaryFile json;
  const test::Outcome outcome =
      run_bench({"gemm", "-n", "4,6", "--working-set", "12kB", "--json", json.path()},
                {{"OPENBLAS_CORETYPE", "Prescott"}});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(
      outcome.out,
      AllOf(HasSubstr(Device::host().info().name), ContainsRegex("over .*libopenblas"),
            HasSubstr("libmkl"), HasSubstr("libxsmm"), HasSubstr("core "),
            testing::Not(HasSubstr("Prescott")), HasSubstr("16 calls queued per sync"),
            ContainsRegex("\ndgemm +4 +plain +32 "), ContainsRegex("geometric mean.*\ndgemm +2 ")));
  EXPECT_THAT(json.contents(), HasSubstr(R"("LIBXSMM": {"way": "loop")"));
}

TEST(BenchPeers, EndsThoughItsLastSampleLeftOpenMpParked) {
  const test::Outcome outcome =
      run_bench({"gemm", "-n", "4", "-c", "40", "-f", "plain,summed", "--peers", "blaspp"},
                {{"SHOAL_NUM_THREADS", "2"}});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(BenchPeers, HoldsThePeersToAvx2WithShoal) {
  if (const std::string& kernels = Device::host().info().kernels; !kernels.starts_with("avx")) {
    GTEST_SKIP() << "this processor has no AVX2";
  }
  const test::Outcome outcome =
      run_bench({"gemm", "-n", "4", "-c", "4"}, {{"SHOAL_CPU_ISA", "avx2"}});
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("held to AVX2"), HasSubstr("core Haswell"), HasSubstr("target hsw")));
}

TEST(BenchPeers, PrintsMarkdownOnRequest) {
  const test::Outcome outcome =
      run_bench({"--markdown", "--mixed", "-n", "8", "--peers", "none", "cherk"});
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("\n| --- | ---: |"), HasSubstr("\n| cherk | 1-8 |")));
}

TEST(BenchPeers, RefusesBadOptionsInOneLine) {
  const auto expect_refusal = [](const Words& words, int status, const char* cause) {
    const test::Outcome outcome = run_bench(words);
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_TRUE(test::is_one_line(outcome.err)) << outcome.err;
  };
  expect_refusal({"gbmv"}, 2, "unknown routine");
  expect_refusal({"--size", "0"}, 2, "bad size");
  expect_refusal({"--working-set", "lots"}, 2, "--working-set");
  expect_refusal({"--peers", "atlas"}, 2, "unknown peer");
  expect_refusal({"--suite", "all"}, 2, "unknown suite");
  expect_refusal({"gemm", "--form", "upper"}, 2, "such a form");
  expect_refusal({"--peers", "none", "--json", "/no/such/file"}, 1, "/no/such/file");
}

}  // namespace
}  // namespace shoal::bench
