// Plans: the memory that they do not own, how deep they nest, and what a run costs.

#include "runtime/harness.hpp"

#include <optional>

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#include <malloc.h>
#define SHOAL_TEST_COUNTS_HEAP
#endif

namespace shoal::test {
namespace {

class PlanLimits : public TwoQueues {
 protected:
  testing::AssertionResult cannot_plan(const Action& calls,
                                       std::initializer_list<std::string_view> words) {
    return refused([&] { static_cast<void>(queue.plan(calls)); }, words);
  }

  Buffer<double> x = filled(queue, 100, 1);
};

TEST_F(PlanLimits, APlanThatOutlivesABufferIsRefusedAndWritesNothing) {
  const auto one = col_major(x.data(), 1, 1);
  const std::vector<std::function<void(double*)>> users{
      [&](double* p) { queue.fill(p, 100, 7); },
      [&](double* p) { queue.copy(p, x.data(), 100); },
      [&](double* p) { gemm(queue, 1, one, one, 0, col_major(p, 1, 1)); },
      [&](double* p) { scal(queue, indirect(p + 99), one); },
      [&](double* p) { nrm2(queue, one, std::span(p + 3, 1)); },
      [&](double* p) { scal(queue, 2, gathered(one, std::vector{x.data(), p + 5})); },
      [&](double* p) { potrs(queue, Uplo::lower, col_major(p, 1, 1), one); },
      [&](double* p) { queue.run(queue.plan([&] { queue.fill(p, 1, 7); })); }};
  for (const MemoryKind kind : all_kinds) {
    for (const auto& use : users) {
      std::optional<Buffer<double>> old = filled(queue, 100, 1, kind);
      const Plan plan = queue.plan([&] {
        queue.call(trace.note(1));
        use(old->data());
      });
      queue.sync();
      old.reset();
      const Buffer<double> successor = filled(queue, 100, -1, kind);
      EXPECT_TRUE(refused([&] { queue.run(plan); }, {"released", "800 bytes", "plan_limits_test"}));
      EXPECT_TRUE(cannot_plan([&] { queue.run(plan); }, {"released"}));
      EXPECT_EQ(download(queue, successor), Doubles(100, -1));
    }
  }
  EXPECT_EQ(trace.steps(), Ints{});
}

TEST_F(PlanLimits, WhatACustomOperationDeclaresCountsAsUsed) {
  if (!runs_host_bodies(device)) {
    GTEST_SKIP() << "the body is for the host";
  }
  const auto touch = [&](Index count) {
    queue.run("touch", writes(column(x.data(), count)), on_host([](HostContext&) {}));
  };
  EXPECT_TRUE(cannot_plan([&] { touch(101); }, {"touch", "declared output", "runs past"}));
  const Plan plan = queue.plan([&] { touch(100); });
  x = {};
  EXPECT_TRUE(refused([&] { queue.run(plan); }, {"touch", "released"}));
}

TEST_F(PlanLimits, ABufferMayGoOnceTheLastRunIsQueued) {
  std::optional<Buffer<double>> source = filled(queue, 100, 7);
  const Plan plan = queue.plan([&] { queue.copy(source->data(), x.data(), 100); });
  const Hold hold{queue};
  queue.run(plan);
  source.reset();
  const Buffer<double> successor = filled(queue, 100, -1);
  hold.release();
  EXPECT_EQ(download(queue, x), Doubles(100, 7));
}

TEST_F(PlanLimits, AViewThatRunsPastItsBufferIsRefusedWhenThePlanIsMade) {
  double* const p = x.data();
  const auto tile = col_major(p, 5, 5);
  const auto expect_refusal = [&](const Action& call, std::string_view where) {
    EXPECT_TRUE(cannot_plan(call, {where, "runs past its buffer", "800 bytes"}));
  };
  expect_refusal([&] { queue.fill(p + 1, 100, 0); }, "fill: the destination");
  expect_refusal([&] { scal(queue, 2, column(p + 1, 3, -1)); }, "scal: X");
  expect_refusal([&] { scal(queue, 2, col_major(p, 100, 0x7fffffff)); }, "scal: X");
  expect_refusal([&] { scal(queue, 2, strided(tile, 25, 5)); }, "item 4");
  expect_refusal([&] { scal(queue, 2, strided(strided(tile, 25, 2), 50, 3)); }, "item 4");
  expect_refusal([&] { scal(queue, 2, gathered(tile, std::vector{p, p + 76})); }, "item 1");
  queue.run(queue.plan([&] { scal(queue, 2, strided(tile, 25, 4)); }));
  EXPECT_EQ(download(queue, x), Doubles(100, 2));
}

TEST_F(PlanLimits, ACallThatIsRefusedTiesThePlanToNoBuffer) {
  Buffer<double> other_memory = filled(queue, 4, 1);
  const auto a = col_major(other_memory.data(), 2, 2);
  const Plan plan = queue.plan([&] {
    EXPECT_TRUE(refused([&] { gemm(queue, 1, a, a, 0, a); }));
    scale(queue, 2, x.data(), 100);
  });
  other_memory = {};
  queue.run(plan);
  EXPECT_EQ(download(queue, x), Doubles(100, 2));
}

TEST_F(PlanLimits, PlansNestAHundredDeepAndNoDeeper) {
  Plan plan;
  const auto wrap = [&] {
    plan = queue.plan([&] {
      queue.run(plan);
      queue.call(trace.note(1));
    });
  };
  for (int depth = 0; depth < 100; ++depth) {
    wrap();
  }
  EXPECT_TRUE(refused(wrap, {"nested", "100"}));
  queue.run(plan);
  queue.sync();
  EXPECT_EQ(trace.steps(), Ints(100, 1));
}

TEST_F(PlanLimits, RunsOfPlansWithForksMixWithForksMadeByHand) {
  const auto forked = [&](Index lanes) {
    queue.fork(lanes);
    for (Index i = 0; i < 20; ++i) {
      scale(queue, 2, x.data() + 5 * i, 5);
      queue.revolve();
    }
    queue.join();
  };
  const Plan narrow = queue.plan([&] { forked(2); });
  const Plan wide = queue.plan([&] {
    forked(5);
    queue.run(narrow);
  });
  const Hold hold{queue};
  queue.run(narrow);
  forked(3);
  queue.run(wide);
  forked(4);
  queue.run(narrow);
  hold.release();
  EXPECT_EQ(download(queue, x), Doubles(100, 64));
}

#ifdef SHOAL_TEST_COUNTS_HEAP
TEST(PlanRuns, QueueAConstantAmountHoweverLongThePlan) {
  in_fresh_process([] {
    Queue queue{Device::host()};
    Buffer<double> x = filled(queue, 2, 1);
    const Plan plan = queue.plan([&] {
      for (int i = 0; i < 150; ++i) {
        queue.fork(2);
        for (int lane = 0; lane < 2; ++lane) {
          scale(queue, -1, x.data() + lane, 1);
          queue.revolve();
        }
        queue.join();
      }
    });
    const auto heap = [] { return static_cast<Index>(mallinfo2().uordblks + mallinfo2().hblkhd); };
    const Hold hold{queue};
    const Index before = heap();
    for (int run = 0; run < 50; ++run) {
      queue.run(plan);
    }
    EXPECT_LT(heap() - before, 50 * 1024);
    hold.release();
    EXPECT_EQ(download(queue, x), Doubles(2, 1));
  });
}
#endif

}  // namespace
}  // namespace shoal::test
