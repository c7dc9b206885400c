// Native bodies, handles and adopted streams, against the test double.

#include "native/double.hpp"
#include "runtime/harness.hpp"

namespace shoal::test {
namespace {

FakeStream& fake(void* handle) { return *static_cast<FakeStream*>(handle); }

class Native : public testing::Test {
 protected:
  /// Puts a step of the trace on the stream, as a kernel launch would.
  OperationPart kernel(int step) {
    return on_cuda(
        [note = trace.note(step)](CudaContext& context) { fake(context.stream()).enqueue(note); });
  }

  Trace trace;
  Device device = Device::open("cuda:1");
  Queue queue{device};
};

TEST_F(Native, EachBackendTakesItsOwnBody) {
  const auto body = [&](int step) { return [note = trace.note(step)](auto&) { note(); }; };
  const Operation all{
      "all",          on_metal(body(4)), on_host(body(0)), on_sycl(body(3)), on_cuda(body(1)),
      on_hip(body(2))};
  for (const char* name : {"cuda", "hip", "sycl", "metal"}) {
    Queue{Device::open(name)}.run(all);
  }
  EXPECT_EQ(trace.steps(), (Ints{1, 2, 3, 4}));
  EXPECT_TRUE(throws<Unsupported>([&] { queue.run("spmv", on_host(body(0)), on_hip(body(0))); },
                                  {"spmv", "cuda:1", "needs on_cuda"}));
}

TEST_F(Native, ABodyGetsItsLanesHandlesWithTheDeviceCurrent) {
  std::vector<void*> streams;
  const Operation ask{"ask", on_cuda([&](CudaContext& context) {
                        EXPECT_TRUE(context.device().is_current());
                        FakeStream& stream = fake(streams.emplace_back(context.stream()));
                        EXPECT_EQ(static_cast<void*>(context.blas_handle()), &stream.blas);
                        EXPECT_EQ(static_cast<void*>(context.sparse_handle()), &stream.sparse);
                      })};
  queue.run(ask);
  queue.fork(2);
  queue.revolve();
  queue.run(ask);
  queue.join();
  queue.sync();
  EXPECT_FALSE(device.is_current());
  ASSERT_EQ(streams.size(), 2U);
  EXPECT_NE(streams[0], streams[1]);

  const auto context = queue.native<CudaContext>();
  EXPECT_EQ(context.stream(), streams[0]);
  EXPECT_TRUE(fake(context.stream()).device_was_current);
  EXPECT_TRUE(throws<Unsupported>([&] { std::ignore = queue.native<HipContext>(); }, {"cuda:1"}));
}

TEST_F(Native, TheOtherContextsReachTheirStreams) {
  Queue hip{Device::open("hip")};
  Queue sycl{Device::open("sycl")};
  Queue metal{Device::open("metal")};
  fake(hip.native<HipContext>().stream()).enqueue(trace.note(1));
  sycl.native<SyclContext>().queue<FakeStream>().enqueue(trace.note(2));
  fake(metal.native<MetalContext>().command_queue()).enqueue(trace.note(3));
  for (Queue* each : {&hip, &sycl, &metal}) {
    each->sync();
  }
  EXPECT_EQ(trace.steps(), (Ints{1, 2, 3}));
}

TEST_F(Native, BodiesStayBehindHostFunctionsAndReplayInPlans) {
  const Plan plan = queue.plan([&] { queue.run("k", kernel(3)); });
  queue.run("k", kernel(1));
  const Hold hold{queue};
  queue.call(trace.note(2));
  queue.run(plan);
  queue.run(plan);
  hold.release();
  queue.sync();
  EXPECT_EQ(trace.steps(), (Ints{1, 2, 3, 3}));
}

TEST_F(Native, ABodyThatThrowsFailsTheQueue) {
  queue.run("throws", on_cuda([](CudaContext&) { throw Planted{6}; }));
  queue.run("skipped", kernel(1));
  EXPECT_EQ(planted_in([&] { queue.sync(); }), 6);
  EXPECT_EQ(trace.steps(), Ints{});
  EXPECT_FALSE(device.is_current());
}

TEST_F(Native, TheUsersOwnLaunchesKeepTheirPlaceAmongTheCalls) {
  const auto slowly = [&](int step) {
    return [note = trace.note(step)] {
      std::ignore = Gate{}.opens_soon();
      note();
    };
  };
  queue.call(slowly(1));
  queue.run("k", kernel(2));
  FakeStream& stream = fake(queue.native<CudaContext>().stream());
  stream.enqueue(trace.note(3));
  queue.call(slowly(4));
  queue.run("k", kernel(5));
  stream.enqueue(trace.note(6));
  queue.sync();
  stream.enqueue(trace.note(7));
  device.sync();
  EXPECT_EQ(trace.steps(), (Ints{1, 2, 3, 4, 5, 6, 7}));
}

TEST_F(Native, MemoryIsReleasedAfterTheUsersOwnLaunches) {
  FakeStream stream;
  Queue adopted = Queue::adopt(device, &stream);
  EXPECT_EQ(static_cast<void*>(adopted.native<CudaContext>().stream()), &stream);
  const Pool pool = device.pool(MemoryKind::pinned);
  {
    const Buffer<char> buffer{adopted, 1, MemoryKind::pinned};
    stream.enqueue(trace.note(1));
  }
  pool.trim();
  EXPECT_GT(pool.stats().reserved, 0);
  stream.run_to(SIZE_MAX);
  pool.trim();
  EXPECT_EQ(pool.stats().reserved, 0);
}

TEST_F(Native, AnAdoptedStreamIsLeftAloneOnceItsQueueIsGone) {
  FakeStream stream;
  Buffer<char> survivor;
  {
    Queue adopted = Queue::adopt(device, &stream);
    survivor = {adopted, 1};
  }
  const std::size_t steps = stream.steps.size();
  survivor = {};
  device.sync();
  EXPECT_EQ(stream.steps.size(), steps);
}

TEST_F(Native, ADriverThatOversubscribesGetsAWarningAndNoRefusal) {
  EXPECT_EQ(device.estimate_fit({2000}).fit, Fit::oversubscribed);
  EXPECT_EQ(device.estimate_fit({500}).fit, Fit::yes);
}

}  // namespace
}  // namespace shoal::test
