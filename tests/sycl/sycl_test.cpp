// What is particular to SYCL.

#include "runtime/harness.hpp"

#include <complex>
#include <cstdlib>
#include <sycl/sycl.hpp>

namespace shoal::test {
namespace {

class Sycl : public TwoQueues {
 protected:
  sycl::queue& native() { return queue.native<SyclContext>().queue<sycl::queue>(); }
};

TEST_F(Sycl, AnAdoptedQueueAndTheUsersMemoryMixWithShoals) {
  sycl::queue own{native().get_device(), sycl::property::queue::in_order{}};
  auto* const x = sycl::malloc_device<double>(2, own);
  Doubles host{1, 2};
  {
    Queue adopted = Queue::adopt(device, &own);
    own.memcpy(x, host.data(), 2 * sizeof(double));
    const Event start = adopted.record();
    scal(adopted, 3, column(x, 2));
    EXPECT_GE(elapsed(start, adopted.record()).count(), 0);
    EXPECT_EQ(owner_of(x)->device, device);
  }
  own.memcpy(host.data(), x, 2 * sizeof(double)).wait();
  EXPECT_EQ(host, (Doubles{3, 6}));
  sycl::free(x, own);
}

TEST_F(Sycl, RefusesToAdoptAQueueThatCannotServe) {
  const sycl::device own = native().get_device();
  sycl::queue unordered{own};
  sycl::queue apart{sycl::context{own}, own, sycl::property::queue::in_order{}};
  EXPECT_TRUE(refused([&] { Queue::adopt(device, &unordered); }, {"in-order"}));
  EXPECT_TRUE(refused([&] { Queue::adopt(device, &apart); }, {"context"}));
  EXPECT_TRUE(refused([&] { Queue::adopt(device, nullptr); }, {"null"}));
}

TEST_F(Sycl, EachKindOfMemoryIsItsKindOfUsm) {
  using sycl::usm::alloc;
  for (const auto& [kind, usm] : {std::pair{MemoryKind::device, alloc::device},
                                  {MemoryKind::unified, alloc::shared},
                                  {MemoryKind::unified_host, alloc::shared},
                                  {MemoryKind::pinned, alloc::host}}) {
    const auto buffer = filled(queue, 4, 1, kind);
    queue.prefetch(buffer.data(), 4, device);
    EXPECT_EQ(sycl::get_pointer_type(buffer.data(), native().get_context()), usm);
  }
}

TEST_F(Sycl, AnAsynchronousErrorReachesTheNextSyncOnce) {
  queue.run(on_sycl([](SyclContext& context) {
    context.queue<sycl::queue>().submit(
        [](sycl::handler& handler) { handler.host_task(failing(5)); });
  }));
  EXPECT_EQ(planted_in([&] { queue.sync(); }), 5);
  EXPECT_TRUE(multiplies(queue));
}

TEST(SyclDevices, ACpuIsNeverTheBest) {
  in_fresh_process([] {
    unsetenv("SHOAL_DEVICE");
    ASSERT_GE(Device::count(DeviceType::sycl), 1);
    Queue best;
    if (best.device().id().type == DeviceType::sycl) {
      EXPECT_TRUE(best.native<SyclContext>().queue<sycl::queue>().get_device().is_gpu());
    }
  });
}

TEST(SyclDevices, WithoutFp64DoublesAreRefusedByNameButStillCopied) {
  in_fresh_process([] {
    setenv("SHOAL_SYCL_FP64", "off", 1);
    Queue queue;
    auto x = filled(queue, 4, 2);
    Buffer<float> y{queue, 2};
    EXPECT_EQ(queue.device().support(Precision::fp64), Support::none);
    EXPECT_TRUE(throws<Unsupported>([&] { scal(queue, 2, column(x.data(), 4)); },
                                    {"scal", "sycl:0", queue.device().info().name, "fp64"}));
    EXPECT_THROW(convert(queue, column(x.data(), 2), column(y.data(), 2)), Unsupported);
    copy(queue, column(x.data(), 2, 2), column(x.data() + 1, 2, 2));
    queue.fill(y.data(), 2, 3);
    scal(queue, 2, column(y.data(), 2));
    EXPECT_EQ(download(queue, y), (std::vector<float>{6, 6}));
  });
}

}  // namespace
}  // namespace shoal::test
