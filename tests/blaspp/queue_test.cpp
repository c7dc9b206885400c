// BLAS++'s queue and memory functions.

#include "blaspp/fixture.hpp"

namespace shoal::test {
namespace {

TEST_F(Blaspp, NumbersTheDevicesOfTheBestBackend) {
  const int count = blas::get_device_count();
  ASSERT_EQ(count, Device::count(Device::best().id().type));
  const blas::Queue last{count - 1};
  EXPECT_EQ(last.device(), count - 1);
  EXPECT_EQ(last.base().device().id().type, Device::best().id().type);
  EXPECT_THROW(blas::Queue{count}, blas::Error);
  EXPECT_THROW(blas::Queue{-1}, blas::Error);
}

TEST_F(Blaspp, ASubclassWaitsForItsWorkWhenItEnds) {
  struct Named : blas::Queue {
    using Queue::Queue;
  };
  double* const x = put({1, 2});
  double* const pinned = blas::host_malloc_pinned<double>(2, queue);
  {
    Named own{queue.device()};
    blas::device_memcpy(pinned, x, 2, own);
  }
  EXPECT_EQ(Doubles(pinned, pinned + 2), (Doubles{1, 2}));
  blas::host_free_pinned(pinned, queue);
}

TEST_F(Blaspp, ForkClampsItsLanesAndDoesNotNest) {
  queue.fork(1000);
  EXPECT_TRUE(refused([&] { queue.fork(); }, {"fork"}));
  EXPECT_TRUE(refused([&] { queue.set_stream({}); }, {"set_stream", "forked"}));
  std::vector<double*> scratch;
  for (int lane = 0; lane <= blas::MaxForkSize; ++lane, queue.revolve()) {
    scratch.push_back(queue.base().workspace<double>(1).data());
  }
  queue.join();
  EXPECT_EQ(std::ranges::count(scratch, scratch.front()), 2);
  EXPECT_EQ(scratch.back(), scratch.front());
}

TEST_F(Blaspp, AQueueOverAnothersStreamIsOrderedWithIt) {
  double* const x = put({1, 2});
  blas::Queue second{queue.device(), queue.stream()};
  blas::Queue third;
  const blas::Queue::stream_t own = third.stream();
  third.set_stream(queue.stream());
  blas::scal(2, 2, x, 1, queue);
  blas::scal(2, 3, x, 1, second);
  blas::scal(2, 5, x, 1, third);
  third.set_stream(own);
  EXPECT_TRUE(third.stream() == own);
  EXPECT_EQ(get(x, 2), (Doubles{30, 60}));
}

TEST_F(Blaspp, TheWorkspaceCountsElementsAndOnlyGrows) {
  EXPECT_EQ(queue.work_size<char>(), 0);
  queue.work_ensure_size<double>(1);
  EXPECT_EQ(queue.work_size<void*>(), 3 * blas::MaxBatchChunk);
  blas::device_memset(static_cast<char*>(queue.work()), 0, 100, queue);
  queue.work_ensure_size<Complex>(100'000);
  void* const grown = queue.work();
  queue.work_ensure_size<float>(10);
  EXPECT_EQ(queue.work(), grown);
  EXPECT_EQ(queue.work_size<double>(), 200'000);
  EXPECT_TRUE(refused([&] { queue.work_ensure_size<double>(SIZE_MAX / 4); }, {"overflows"}));
}

TEST_F(Blaspp, NewMemoryIsGoodOnEveryQueueAtOnce) {
  blas::Queue other{queue.device()};
  int* const old = blas::device_malloc<int>(4, queue);
  const Hold hold{queue.base()};
  blas::device_memset(old, 0, 4, queue);
  blas::device_free(old, queue);
  int* const fresh = blas::device_malloc<int>(4, queue);
  EXPECT_NE(fresh, old);
  blas::device_memset(fresh, 1, 4, other);
  EXPECT_EQ(download(other.base(), fresh, 4), Ints(4, 0x01010101));
  blas::device_free(fresh, other);
}

TEST_F(Blaspp, TellsDeviceMemoryFromTheHosts) {
  int* const pinned = blas::host_malloc_pinned<int>(1, queue);
  int* const documented = blas::device_malloc_pinned<int>(1, queue);
  *pinned = *documented = 1;
  EXPECT_TRUE(blas::is_devptr(put({1, 2}) + 1, queue));
  EXPECT_FALSE(blas::is_devptr(pinned, queue));
  EXPECT_FALSE(blas::is_devptr(&queue, queue));
  blas::host_free_pinned(pinned, queue);
  blas::device_free_pinned(documented, queue);
  blas::device_free(nullptr, queue);
  EXPECT_TRUE(refused([&] { static_cast<void>(blas::device_malloc<int>(-1, queue)); },
                      {"device_malloc", "nelements is -1"}));
  EXPECT_THROW(static_cast<void>(blas::device_malloc<char>(Index{1} << 60, queue)), blas::Error);
}

template <class T>
class BlasppCopies : public Blaspp {};
using WordSizes = testing::Types<std::int8_t, std::int16_t, int, std::int64_t>;
TYPED_TEST_SUITE(BlasppCopies, WordSizes, );

TYPED_TEST(BlasppCopies, FollowPitchesAndIncrementsBothWays) {
  using Values = std::vector<TypeParam>;
  Values host{1, 2, 3, 4, 5, 6, 7};
  TypeParam* const device = this->put(Values(8, -1));
  blas::device_copy_matrix(2, 2, host.data(), 3, device, 5, this->queue);
  blas::device_memcpy_2d(device + 2, 1, device, 5, 1, 2, this->queue);
  EXPECT_EQ(this->get(device, 8), (Values{1, 2, 1, 4, -1, 4, 5, -1}));
  blas::device_copy_vector(3, device + 1, 2, host.data(), 3, this->queue);
  this->queue.sync();
  EXPECT_EQ(host, (Values{2, 2, 3, 4, 5, 6, 4}));
  EXPECT_TRUE(
      refused([&] { blas::device_copy_matrix(2, 2, device, 2, host.data(), 1, this->queue); },
              {"ld_dst is 1"}));
}

TYPED_TEST(BlasppCopies, AreFinishedWithAPageableEndOnReturn) {
  using T = TypeParam;
  using Values = std::vector<T>;
  blas::Queue& own = this->queue;
  const std::array<std::function<void(const T*, T*)>, 4> copies{
      [&](const T* from, T* to) { blas::device_memcpy(to, from, 3, own); },
      [&](const T* from, T* to) { blas::device_memcpy_2d(to, 1, from, 1, 1, 3, own); },
      [&](const T* from, T* to) { blas::device_copy_vector(3, from, 1, to, 1, own); },
      [&](const T* from, T* to) { blas::device_copy_matrix(3, 1, from, 3, to, 3, own); }};
  // It gives a call that does not wait the time to show.
  const auto delay = [&] { keep_busy(own.base(), std::chrono::milliseconds{2}); };
  for (const auto& copy : copies) {
    T* const device = this->put(Values(3, 0));
    Values host{1, 2, 3};
    delay();
    copy(host.data(), device);
    host.assign(3, 9);
    delay();
    copy(device, host.data());
    EXPECT_EQ(host, (Values{1, 2, 3}));
    own.sync();
  }
}

TEST_F(Blaspp, ACopyWithoutAPageableEndDoesNotWait) {
  double* const x = put({1, 2});
  double* const pinned = blas::host_malloc_pinned<double>(2, queue);
  {
    const Hold hold{queue.base()};
    blas::device_memcpy(pinned, x, 2, queue);
    blas::device_copy_vector(1, pinned + 1, 1, x, 1, queue);
  }
  EXPECT_EQ(get(x, 2), (Doubles{2, 2}));
  blas::host_free_pinned(pinned, queue);
}

TEST_F(Blaspp, APlanTakesACopyWithAPageableEnd) {
  double* const x = put({1, 2});
  Doubles host(2);
  const Plan plan = queue.base().plan([&] { blas::device_memcpy(host.data(), x, 2, queue); });
  queue.base().run(plan);
  queue.sync();
  EXPECT_EQ(host, (Doubles{1, 2}));
}

}  // namespace
}  // namespace shoal::test
