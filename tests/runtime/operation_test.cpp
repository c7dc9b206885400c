// Custom operations on the devices that compute on the host.

#include "runtime/harness.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>

namespace shoal::test {
namespace {

class Operations : public TwoQueues {
 protected:
  void SetUp() override {
    if (!runs_host_bodies(device)) {
      GTEST_SKIP() << "these are tests of on_host; each GPU backend has tests of its own bodies";
    }
  }
};

OperationPart adding(double* x, Index count, double value) {
  return on_host([=](HostContext& context) {
    context.parallel_for(count, [=](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        x[i] += value;
      }
    });
  });
}

TEST_F(Operations, RunInQueueOrderOnDeviceMemory) {
  for (const Mode mode : {Mode::asynchronous, Mode::immediate}) {
    Queue own{device, mode};
    Buffer<double> x = filled(own, 5000, 1);
    own.run("add", adding(x.data(), 5000, 2), reads(x), writes(x));
    scale(own, 10, x.data(), 5000);
    own.run(adding(x.data(), 5000, 4));
    EXPECT_EQ(download(own, x), Doubles(5000, 34));
  }
}

TEST_F(Operations, DoNotBlockTheCaller) {
  const Hold hold{queue};
  queue.run("note", on_host([note = trace.note(1)](HostContext&) { note(); }));
  EXPECT_EQ(trace.steps(), Ints{});
  hold.release();
  queue.sync();
  EXPECT_EQ(trace.steps(), Ints{1});
}

TEST_F(Operations, PickTheirBodyByTagInAnyPosition) {
  const auto body = [&](int step) { return [note = trace.note(step)](auto&) { note(); }; };
  queue.run("a", on_cuda(body(9)), on_host(body(1)), on_hip(body(9)), on_reference(body(2)));
  queue.run(std::string{"b"}, on_reference(body(2)), on_sycl(body(9)), on_metal(body(9)),
            on_host(body(1)));
  queue.run("c", on_host(body(3)));
  queue.sync();
  const int step = device.id().type == DeviceType::reference ? 2 : 1;
  EXPECT_EQ(trace.steps(), (Ints{step, step, 3}));
}

TEST_F(Operations, WithNoBodyForTheDeviceAreUnsupportedByName) {
  const Operation spmv{"spmv", on_cuda([](CudaContext&) {}), on_hip([](HipContext&) {})};
  EXPECT_FALSE(spmv.runs_on(device));
  EXPECT_TRUE(throws<Unsupported>([&] { queue.run(spmv); }, {"spmv", to_string(device.id()),
                                                             "needs on_host", "on_cuda, on_hip"}));
  EXPECT_TRUE(throws<Unsupported>([&] { queue.run("bare"); }, {"bare", "none"}));
  const Operation plain{"plain", on_reference([](HostContext&) {})};
  EXPECT_EQ(plain.runs_on(device), device.id().type == DeviceType::reference);
  EXPECT_TRUE(multiplies(queue));
}

TEST_F(Operations, RefuseTwoBodiesWithOneTag) {
  const OperationPart body = on_host([](HostContext&) {});
  EXPECT_TRUE(refused([&] { queue.run("twice", body, body); }, {"twice", "two on_host"}));
}

TEST_F(Operations, RefuseDeclarationsThatNoMemoryCouldHold) {
  const OperationPart body = on_host([note = trace.note(1)](HostContext&) { note(); });
  Buffer<double> x = filled(queue, 100, 1);
  const auto refuses = [&](const auto& view, std::string_view cause) {
    return refused([&] { queue.run("op", body, writes(view)); }, {"writes", cause});
  };
  EXPECT_TRUE(refuses(col_major(x.data(), -1, 2), "negative"));
  EXPECT_TRUE(refuses(col_major(x.data(), 4, 2, 3), "leading dimension"));
  EXPECT_TRUE(refuses(col_major(x.data(), 2, 2, INT64_MAX), "overflows"));
  EXPECT_TRUE(refuses(strided(col_major(x.data(), 2, 2), INT64_MAX / 2, 3), "overflows"));
  EXPECT_TRUE(refuses(strided(col_major(x.data(), 2, 2), 4, -3), "negative"));
  EXPECT_TRUE(refuses(column(static_cast<double*>(nullptr), 3), "null"));
  queue.run("empty", body, reads(std::span<int>{}, col_major(x.data(), 0, 5)), writes());
  queue.sync();
  EXPECT_EQ(trace.steps(), Ints{1});
}

TEST_F(Operations, AsObjectsRunOnAnyQueueAndInPlans) {
  Buffer<double> x = filled(queue, 10, 0);
  Plan plan;
  {
    const Operation add{"add", adding(x.data(), 10, 1), reads(x.span()), writes(x.span())};
    EXPECT_EQ(add.name(), "add");
    queue.run(add);
    other.wait(queue.record());
    other.run(add);
    queue.wait(other.record());
    plan = queue.plan([&] { queue.run(add); });
  }
  queue.run(plan);
  queue.run(plan);
  EXPECT_EQ(download(queue, x), Doubles(10, 4));
}

TEST_F(Operations, TakeMoveOnlyBodiesAndDropThemWhenDone) {
  auto token = std::make_shared<int>(7);
  int seen = 0;
  queue.run("own", on_host([&seen, owned = std::make_unique<std::shared_ptr<int>>(token)](
                               HostContext&) mutable { seen = **owned; }));
  queue.sync();
  EXPECT_EQ(seen, 7);
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Operations, MayOwnABufferOfAnotherQueue) {
  Buffer<double> x = filled(other, 10, 2);
  double* const data = x.data();
  double seen = 0;
  queue.wait(other.record());
  queue.run("own", reads(column(data, 10)),
            on_host([&seen, owned = std::move(x)](HostContext&) { seen = owned.data()[9]; }));
  queue.sync();
  other.sync();
  EXPECT_EQ(seen, 2);
}

TEST_F(Operations, ThatThrowFailTheQueue) {
  queue.run("throws", on_host([](HostContext& context) {
              context.parallel_for(1000, [](Index begin, Index end) {
                if (begin <= 777 && 777 < end) {
                  throw Planted{5};
                }
              });
            }));
  queue.run("skipped", on_host([note = trace.note(1)](HostContext&) { note(); }));
  EXPECT_EQ(planted_in([&] { queue.sync(); }), 5);
  EXPECT_EQ(trace.steps(), Ints{});
  EXPECT_TRUE(multiplies(queue));
}

TEST_F(Operations, MustNotWaitForTheirOwnQueue) {
  queue.run("direct", on_host([&](HostContext&) { queue.sync(); }));
  EXPECT_TRUE(refused([&] { queue.sync(); }, {"own queue"}));
  queue.run("in a loop", on_host([&](HostContext& context) {
              context.parallel_for(64, [&](Index, Index) { queue.sync(); });
            }));
  EXPECT_TRUE(refused([&] { queue.sync(); }, {"own queue"}));
}

TEST_F(Operations, MayUseAnotherQueue) {
  queue.run("nested", on_host([&](HostContext&) { EXPECT_TRUE(multiplies_in_parallel(other)); }));
  queue.sync();
}

TEST_F(Operations, MayCallBlasThroughAnImmediateQueue) {
  for (const MemoryKind kind : all_kinds) {
    Buffer<double> x = filled(queue, 64, 1, kind);
    queue.run("inner", reads(x), writes(x), on_host([data = x.data()](HostContext& context) {
                context.parallel_for(64, [=](Index begin, Index end) {
                  Queue now{Device::host(), Mode::immediate};
                  now.fill(data + begin, end - begin, 2);
                  scale(now, 3, data + begin, end - begin);
                });
              }));
    EXPECT_EQ(download(queue, x), Doubles(64, 6));
  }
}

TEST_F(Operations, MustNotHoldThePoolsThreadsWhileTheyWaitForIt) {
  for (const Index count : {1, 64}) {
    queue.run("starves", on_host([=](HostContext& context) {
                context.parallel_for(count, [](Index, Index) {
                  Queue inner{Device::host()};
                  std::ignore = multiplies(inner);
                });
              }));
    EXPECT_TRUE(refused([&] { queue.sync(); }, {"parallel_for", "Mode::immediate"}));
  }
}

TEST_F(Operations, ThatBlockHoldUpNoOtherQueue) {
  const Gate started;
  const Gate released;
  queue.run("blocks", on_host([=](HostContext&) {
              started.open();
              EXPECT_TRUE(released.wait());
            }));
  const std::jthread waiter{[&] { queue.sync(); }};
  EXPECT_TRUE(started.wait());
  EXPECT_TRUE(multiplies_in_parallel(other));
  released.open();
}

TEST(HostOperations, ShareTheirThreadWithTheCallsBetweenThemWhileThePoolIsIdle) {
  struct Threads : Observer {
    void completed(const OperationRecord& /*operation*/, const Completion& /*end*/) override {
      ids.push_back(std::this_thread::get_id());
    }
    std::vector<std::thread::id> ids;
  };
  in_fresh_process([] {
    Queue queue{Device::host()};
    double x = 3;
    const auto threads = std::make_shared<Threads>();
    const Observation observation{threads};
    const Gate queued;
    const Gate done;
    queue.run("before", on_host([=](HostContext&) { EXPECT_TRUE(queued.wait()); }));
    scal(queue, 2, col_major(&x, 1, 1));
    queue.run("after", on_host([=](HostContext&) { done.open(); }));
    queued.open();
    EXPECT_TRUE(done.wait());
    queue.sync();
    EXPECT_EQ(x, 6);
    ASSERT_EQ(threads->ids.size(), 3);
    EXPECT_EQ(threads->ids[1], threads->ids[0]);
  });
}

TEST_F(Operations, RunWithTheirDeviceCurrent) {
  Queue second{Device::open("sim:1")};
  second.run("ask", on_host([&](HostContext& context) {
               EXPECT_EQ(context.device(), second.device());
               EXPECT_TRUE(context.device().is_current());
             }));
  second.sync();
  EXPECT_FALSE(second.device().is_current());
}

using ParallelFor = Operations;

TEST_F(ParallelFor, CoversEachIndexOnce) {
  for (const Index count : {0, 1, 2, 7, 8, 9, 1000, 70001}) {
    for (const Index grain : {1, 3, 4096}) {
      Ints visits(count);
      queue.run("visit", on_host([&](HostContext& context) {
                  context.parallel_for(count, grain, [&](Index begin, Index end) {
                    EXPECT_GE(end - begin, std::max<Index>(1, std::min(grain, count)));
                    std::for_each(visits.begin() + begin, visits.begin() + end,
                                  [](int& n) { ++n; });
                  });
                }));
      queue.sync();
      EXPECT_EQ(visits, Ints(count, 1));
    }
  }
}

TEST_F(ParallelFor, NestsAndTakesAnyCount) {
  std::atomic<Index> sum{0};
  queue.run("huge", on_host([&](HostContext& context) {
              context.parallel_for(3, [&](Index begin, Index end) {
                context.parallel_for(INT64_MAX / 3, [&](Index from, Index to) {
                  sum += (to - from) * (end - begin);
                });
              });
              EXPECT_TRUE(refused([&] { context.parallel_for(-1, [](Index, Index) {}); }, {"-1"}));
            }));
  queue.sync();
  EXPECT_EQ(sum, INT64_MAX / 3 * 3);
}

TEST(ParallelForThreads, AreThePoolsAndNoMore) {
  in_fresh_process([] {
    setenv("SHOAL_NUM_THREADS", "3", 1);
    std::atomic<int> inside{0};
    std::atomic<int> most{0};
    const Gate three;
    const Operation crowd{"crowd", on_host([&](HostContext& context) {
                            EXPECT_EQ(context.threads(), 3);
                            context.parallel_for(100, [&](Index, Index) {
                              const int now = ++inside;
                              for (int seen = most;
                                   seen < now && !most.compare_exchange_weak(seen, now);) {
                              }
                              if (now == 3) {
                                three.open();
                              }
                              EXPECT_TRUE(three.wait());
                              --inside;
                            });
                          })};
    on_threads(4, [&](int) { Queue{Device::host()}.run(crowd); });
    EXPECT_EQ(most, 3);
  });
}

TEST(ParallelForThreads, AreBoundedForASingleRangeToo) {
  in_fresh_process([] {
    setenv("SHOAL_NUM_THREADS", "1", 1);
    std::atomic<int> inside{0};
    const Operation single{"single", on_host([&](HostContext& context) {
                             context.parallel_for(1, [&](Index, Index) {
                               EXPECT_EQ(++inside, 1);
                               std::ignore = Gate{}.opens_soon();
                               --inside;
                             });
                           })};
    on_threads(3, [&](int) { Queue{Device::host()}.run(single); });
  });
}

TEST(ParallelForThreads, AreTheCallerAloneWhereThatIsPromised) {
  for (const auto& [name, mode] :
       {std::pair{"cpu", Mode::immediate}, {"reference", Mode::asynchronous}}) {
    Queue{Device::open(name), mode}.run(
        "alone", on_host([](HostContext& context) {
          EXPECT_EQ(context.threads(), 1);
          context.parallel_for(1000, [self = std::this_thread::get_id()](Index, Index) {
            EXPECT_EQ(std::this_thread::get_id(), self);
          });
        }));
  }
}

TEST(NativeContexts, BelongToTheQueuesBackend) {
  Queue host{Device::host()};
  std::atomic<Index> covered{-1};
  host.call([&] { covered = Gate{}.opens_soon() ? -1 : 0; });
  host.native<HostContext>().parallel_for(100,
                                          [&](Index begin, Index end) { covered += end - begin; });
  EXPECT_EQ(covered, 100);
  EXPECT_TRUE(throws<Unsupported>([&] { std::ignore = host.native<CudaContext>(); }, {"cpu:0"}));
  Queue sim{Device::open("sim")};
  EXPECT_TRUE(throws<Unsupported>([&] { std::ignore = sim.native<HostContext>(); }, {"sim:0"}));
}

}  // namespace
}  // namespace shoal::test
