// The code behind both benchmarks: what it counts, what it catches and how it takes turns.

#include <shoal/shoal.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <vector>

#include "measure/cell.hpp"
#include "measure/host_loops.hpp"
#include "measure/verify.hpp"

namespace shoal::measure {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Words = std::vector<std::string>;

constexpr Method brief{.rounds = 1, .sample = Seconds{1e-4}};

Words selected(const Words& routines, const Words& types = {}) {
  Words names;
  for (const Operation operation : select_operations(routines, types)) {
    names.push_back(name(operation));
  }
  return names;
}

std::vector<Operation> every_operation() {
  return select_operations(Words{"all", "hemm", "herk", "her2k"}, Words{"s", "d", "c", "z"});
}

HostArray output_after(const Workload& workload, int calls) {
  Queue queue;
  Operands operands{queue, workload, MemoryKind::device};
  shoal_runner(operands, 16)(calls);
  return operands.output();
}

TEST(Selection, ATypeLetterIsOnlyAPrefixBeforeAWholeRoutine) {
  EXPECT_THAT(selected({"syrk", "ssyrk", "ZGEMM", "herk", "dsyrk"}),
              ElementsAre("dsyrk", "ssyrk", "zgemm", "zherk"));
  EXPECT_THROW(selected({"yrk"}), InvalidArgument);
  EXPECT_THROW(selected({""}), InvalidArgument);
}

TEST(Selection, AllLeavesOutHermitianRoutinesOnRealTypes) {
  EXPECT_THAT(selected({"all"}, {"float"}),
              ElementsAre("sgemm", "ssymm", "ssyrk", "ssyr2k", "strmm", "strsm"));
}

TEST(Work, IsCountedAsLapackDoes) {
  const auto work = [](Routine routine, Type type) {
    const Work counted = work_of({routine, type}, 10);
    return std::array{counted.flops, counted.bytes};
  };
  EXPECT_THAT(work(Routine::gemm, Type::d), ElementsAre(2000, 400 * 8));
  EXPECT_THAT(work(Routine::gemm, Type::c), ElementsAre(8000, 400 * 8));
  EXPECT_THAT(work(Routine::symm, Type::s), ElementsAre(2000, 355 * 4));
  EXPECT_THAT(work(Routine::syrk, Type::d), ElementsAre(1100, 210 * 8));
  EXPECT_THAT(work(Routine::herk, Type::z), ElementsAre(4400, 210 * 16));
  EXPECT_THAT(work(Routine::syr2k, Type::d), ElementsAre(2010, 310 * 8));
  EXPECT_THAT(work(Routine::trsm, Type::d), ElementsAre(1000, 255 * 8));
  EXPECT_THAT(work(Routine::trmm, Type::z), ElementsAre(4200, 255 * 16));
}

TEST(Work, OfARectangleFollowsTheSideOfItsA) {
  const auto flops = [](Routine routine, Form form) {
    return work_of({routine, Type::d}, fit_extent(routine, form, {6, 4, 3})).flops;
  };
  EXPECT_EQ(flops(Routine::gemm, {}), 2 * 6 * 4 * 3);
  EXPECT_EQ(flops(Routine::syrk, {}), 3 * 6 * 7);
  EXPECT_EQ(flops(Routine::trsm, {}), 6 * 6 * 4);
  EXPECT_EQ(flops(Routine::trsm, {.right = true}), 6 * 4 * 4);
}

TEST(Names, OfSizesAndFormsAreReadBack) {
  EXPECT_EQ(name(parse_extent("64x4x032")), "64x4x32");
  EXPECT_EQ(name(parse_extent("7x7x7")), "7");
  EXPECT_EQ(name(parse_form("upper+plain+row-major")), "row-major+upper");
  for (const char* bad : {"", "0", "4x4", "4x4x", "4x4x4x4", "-1", "32769", "4 "}) {
    EXPECT_THROW(parse_extent(bad), InvalidArgument) << bad;
  }
  EXPECT_THROW(parse_form("upper+"), InvalidArgument);
}

TEST(Workload, ASummedOneHasAboutTwentyShuffledProductsForEachOutput) {
  const Workload workload = make_workload({}, {.size = 3, .count = 200, .form = {.summed = true}});
  EXPECT_EQ(workload.c.size(), 10 * 9);
  EXPECT_FALSE(std::ranges::is_sorted(workload.targets));
  EXPECT_THAT(workload.items_by_output(), testing::Each(testing::SizeIs(testing::Gt(5))));
}

TEST(Workload, FillsItsWorkingSetWithAllOperandsTogether) {
  const BatchShape shape{.size = 8, .working_set = 6 * 64 * 8};
  EXPECT_EQ(make_workload({Routine::gemm, Type::d}, shape).count(), 2);
  EXPECT_EQ(make_workload({Routine::trsm, Type::d}, shape).count(), 3);
  EXPECT_EQ(make_workload({Routine::trsm, Type::d}, {.size = 8, .working_set = 1}).count(), 1);
}

TEST(Workload, AMixedOneHasEveryOrderUpToItsSize) {
  std::vector<int> seen(6);
  for (const Item& item : make_workload({}, {.size = 5, .mixed = true, .count = 100}).items) {
    seen.at(item.extent.m) = 1;
  }
  EXPECT_THAT(seen, ElementsAre(0, 1, 1, 1, 1, 1));
}

TEST(Workload, StaysFiniteAndNormalUnderRepeatedInPlaceRoutines) {
  for (const Operation operation : select_operations(Words{"trmm", "trsm"}, Words{"s", "c"})) {
    const Workload workload = make_workload(operation, {.size = 16, .mixed = true, .count = 8});
    const HostArray output = output_after(workload, safe_repeats);
    for (Index i = 0; i < output.size(); ++i) {
      ASSERT_THAT(std::abs(output.get(i)), testing::AllOf(testing::Gt(1e-20), testing::Lt(1e20)))
          << name(operation);
    }
  }
}

TEST(Verification, AcceptsOneCallAndNotNoneOrTwo) {
  for (const Operation operation : every_operation()) {
    for (const bool mixed : {false, true}) {
      SCOPED_TRACE(name(operation));
      const Workload workload = make_workload(operation, {.size = 33, .mixed = mixed, .count = 3});
      EXPECT_EQ(first_wrong_item(workload, output_after(workload, 1)), std::nullopt);
      EXPECT_EQ(first_wrong_item(workload, workload.c), 0);
      EXPECT_EQ(first_wrong_item(workload, output_after(workload, 2)), 0);
    }
  }
}

TEST(Verification, FollowsEveryFormOnRectangles) {
  for (const Operation operation : select_operations(Words{"all"}, Words{"z"})) {
    for (const char* words : {"row-major+upper", "transposed+padded", "right+misaligned",
                              "gathered+plan", "summed+row-major"}) {
      const Form form = parse_form(words);
      if (has_form(operation.routine, form, false)) {
        SCOPED_TRACE(name(operation) + " " + words);
        const Workload workload =
            make_workload(operation, {.size = {5, 3, 4}, .count = 40, .form = form});
        EXPECT_EQ(first_wrong_item(workload, output_after(workload, 1)), std::nullopt);
        EXPECT_NE(first_wrong_item(workload, output_after(workload, 2)), std::nullopt);
      }
    }
  }
}

TEST(Verification, FindsAnyOneWrongElement) {
  for (const Operation operation : every_operation()) {
    const Workload workload = make_workload(operation, {.size = 4, .count = 3});
    const HostArray right = output_after(workload, 1);
    for (Index i = 0; i < right.size(); ++i) {
      for (const double error : {1e-3, std::numeric_limits<double>::quiet_NaN()}) {
        HostArray wrong = right;
        wrong.set(i, right.get(i) + error);
        ASSERT_EQ(first_wrong_item(workload, wrong), i / 16) << name(operation) << " at " << i;
      }
    }
  }
}

TEST(Verification, KnowsSubnormalsByTheirType) {
  for (const Type type : {Type::c, Type::z}) {
    HostArray values{type, 3};
    values.set(2, {1, 1e-40});
    EXPECT_EQ(is_finite_and_normal(values, type), type == Type::z);
    values.set(2, std::numeric_limits<double>::infinity());
    EXPECT_FALSE(is_finite_and_normal(values, type));
  }
}

TEST(Timing, IsTheMedianAndTheRange) {
  const Timing odd = summarize({{9, 1}, {1, 4}, {2, 5}}, 1);
  EXPECT_EQ(odd.median, 2);
  EXPECT_EQ(odd.spread(), 4);
  EXPECT_EQ(odd.cores, 4);
  EXPECT_EQ(summarize({{9}, {1}, {2}, {4}}, 1).median, 3);
}

TEST(Timing, TrialsTakeTurnsEachAfterAResetAndAWarmUp) {
  std::string log;
  const auto logged = [&log](char letter) {
    return Trial{[&log, letter](int) { log += letter; }, [&log] { log += ' '; }};
  };
  time_interleaved(std::array{logged('a'), logged('b')}, {.rounds = 3});
  EXPECT_THAT(log, testing::EndsWith(" aa bb aa bb aa bb"));
}

TEST(Timing, NeverMakesMoreCallsBetweenResetsThanATrialAllows) {
  int since_reset = 0;
  int most = 0;
  const Trial trial{[&](int calls) { most = std::max(most, since_reset += calls); },
                    [&] { since_reset = 0; }, 100};
  time_interleaved({&trial, 1}, {.rounds = 2, .sample = Seconds{10}});
  EXPECT_EQ(most, 100);
}

TEST(Timing, ATrialOfOneCallIsNeitherCalibratedNorWarmedUp) {
  int calls = 0;
  const Trial trial{[&calls](int more) { calls += more; }, [] {}, 1};
  time_interleaved({&trial, 1}, {.rounds = 3, .pause = [] {}});
  EXPECT_EQ(calls, 3);
}

TEST(Cell, AWrongContenderIsNamedAndNeverTimed) {
  Queue queue;
  const Workload workload = make_workload({Routine::trsm, Type::d}, {.size = 4, .count = 2});
  Operands operands{queue, workload, MemoryKind::device};
  int calls = 0;
  const std::array contenders{Contender{"Shoal", shoal_runner(operands, 16)},
                              Contender{"Idler", [&calls](int more) { calls += more; }}};
  EXPECT_THAT([&] { measure_cell(operands, contenders, brief); },
              ThrowsMessage<Error>(HasSubstr("Idler's dtrsm is wrong in item 0")));
  EXPECT_EQ(calls, 1);
}

TEST(Cell, TimesAreRefusedIfRepeatingSpoilsTheData) {
  Queue queue;
  const Workload workload = make_workload({}, {.size = 4, .count = 2});
  Operands operands{queue, workload, MemoryKind::device};
  const Runner honest = shoal_runner(operands, 16);
  int runs = 0;
  const auto decaying = [&](int calls) {
    honest(calls);
    if (++runs > 1) {
      queue.fill(operands.c(), 8, std::byte{0xFF});
      queue.sync();
    }
  };
  EXPECT_THAT([&] { measure_cell(operands, std::array{Contender{"Shoal", decaying}}, brief); },
              ThrowsMessage<Error>(HasSubstr("not finite and normal")));
}

TEST(Limits, TheLowerOfPeakAndBandwidthHolds) {
  const Limits limits{.flops_per_second = 100, .bytes_per_second = 10};
  EXPECT_EQ(limits.seconds({.flops = 200, .bytes = 10}), 2);
  EXPECT_FALSE(limits.is_bandwidth_bound({.flops = 200, .bytes = 10}));
  EXPECT_EQ(limits.seconds({.flops = 200, .bytes = 30}), 3);
  EXPECT_TRUE(limits.is_bandwidth_bound({.flops = 200, .bytes = 30}));
}

TEST(Limits, AHostProbeKnowsWhenItsThreadsLackedCores) {
  DeviceInfo info = Device::host().info();
  info.threads = 1;
  const Probe probe = host_probes(info, make_workload({}, {.count = 1})).peak;
  EXPECT_TRUE(probe.was_starved({.cores = 0.5}));
  EXPECT_FALSE(probe.was_starved({.cores = 0.99}));
}

TEST(Limits, TheStreamingLoopReadsAndWritesEveryWordItCounts) {
  for (const std::string& kernels : {Device::host().info().kernels, std::string{"baseline"}}) {
    std::array<Line, 3> a{};
    std::array<Line, 3> b{};
    std::array<Line, 3> c{};
    for (int i = 0; i < 3; ++i) {
      a[i].words.fill(1);
      b[i].words.fill(10);
      c[i].words.fill(100);
    }
    host_loops(kernels).stream(a.data(), b.data(), c.data(), 2);
    EXPECT_THAT(c[0].words, testing::Each(111));
    EXPECT_THAT(c[1].words, testing::Each(111));
    EXPECT_THAT(c[2].words, testing::Each(100));
  }
}

TEST(Limits, CanBeProbedThroughAQueueAlone) {
  Queue queue;
  const Workload workload = make_workload({Routine::gemm, Type::c}, {.size = 4, .count = 10});
  const Probes probes = queued_probes(queue, workload, 20);
  EXPECT_EQ(probes.peak.amount, 2 * 20 * 20 * 20);
  EXPECT_EQ(probes.bandwidth.amount, 3 * 10 * 16 * 8);
  EXPECT_NO_THROW(probes.peak.trial.run(2));
  EXPECT_NO_THROW(probes.bandwidth.trial.run(2));
}

}  // namespace
}  // namespace shoal::measure
