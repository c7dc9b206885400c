// Devices, queues, events, memory, plans and errors in the C API.

#include "callers/c_queue.hpp"

#include <thread>

namespace shoal::test {
namespace {

class CRuntime : public CQueue {
 public:
  CRuntime() {
    const double one = 1;
    EXPECT_TRUE(succeeds(shoal_allocate(q, sizeof(double), SHOAL_MEMORY_DEVICE, &number)));
    EXPECT_TRUE(succeeds(shoal_memcpy(q, number, &one, sizeof one)));
    EXPECT_TRUE(succeeds(shoal_queue_sync(q)));
  }
  ~CRuntime() override { EXPECT_TRUE(succeeds(shoal_free(q, number))); }

 protected:
  shoal_status times(double factor, shoal_queue queue) {
    return shoal_scal(queue, shoal_real(factor),
                      shoal_single(SHOAL_DOUBLE, shoal_column(number, 1, 1)));
  }

  double value() {
    double seen = -1;
    EXPECT_TRUE(succeeds(shoal_memcpy(q, &seen, number, sizeof seen)));
    EXPECT_TRUE(succeeds(shoal_queue_sync(q)));
    return seen;
  }

  void* number = nullptr;
};

TEST_F(CRuntime, DevicesAreTheSameHandleHoweverTheyAreFound) {
  const Device best = Device::best();
  EXPECT_EQ(shoal_device_id(device), to_string(best.id()));
  EXPECT_EQ(shoal_device_description(device), best.description());
  EXPECT_STREQ(shoal_version(), version());

  shoal_index count = 0;
  ASSERT_TRUE(succeeds(shoal_device_list(nullptr, 0, &count)));
  std::vector<shoal_device> all(count);
  ASSERT_TRUE(succeeds(shoal_device_list(all.data(), count, &count)));
  EXPECT_EQ(std::ranges::count(all, device), 1);
  for (const auto& find : std::vector<std::function<shoal_status(shoal_device*)>>{
           [&](shoal_device* found) { return shoal_queue_device(q, found); },
           [&](shoal_device* found) { return shoal_memory_owner(number, found); },
           [&](shoal_device* found) {
             return shoal_device_open(shoal_device_id(device), found);
           }}) {
    shoal_device found = nullptr;
    EXPECT_TRUE(succeeds(find(&found)));
    EXPECT_EQ(found, device);
  }

  bool can = false;
  EXPECT_TRUE(succeeds(shoal_device_can_access(device, number, &can)));
  EXPECT_TRUE(can);
  shoal_index free = 0;
  shoal_index total = 0;
  EXPECT_TRUE(succeeds(shoal_device_memory(device, &free, &total)));
  EXPECT_EQ(total, best.memory().total.value_or(-1));
  EXPECT_LE(free, total);
}

TEST_F(CRuntime, EachKindOfErrorHasItsStatusAndLeavesTheResult) {
  shoal_device kept = device;
  void* memory = number;
  shoal_queue queue = nullptr;
  EXPECT_TRUE(fails(shoal_device_open("abacus", &kept), {"abacus"}));
  EXPECT_TRUE(fails(shoal_device_open("cpu:5", &kept), {"cpu"}, SHOAL_UNAVAILABLE));
  EXPECT_TRUE(fails(shoal_device_open("cpu", nullptr), {"NULL"}));
  EXPECT_TRUE(fails(shoal_allocate(q, Index{1} << 60, SHOAL_MEMORY_DEVICE, &memory), {},
                    SHOAL_OUT_OF_MEMORY));
  EXPECT_TRUE(fails(shoal_allocate(q, 8, 17, &memory), {"17"}));
  EXPECT_TRUE(fails(shoal_queue_create(device, 17, &queue), {"17"}));
  EXPECT_TRUE(fails(shoal_queue_stream(q, &memory), {}, SHOAL_UNSUPPORTED));
  EXPECT_TRUE(fails(shoal_free(q, &memory), {}));
  EXPECT_EQ(kept, device);
  EXPECT_EQ(memory, number);

  EXPECT_TRUE(succeeds(shoal_queue_call(q, [](void*) { return 42; }, nullptr)));
  EXPECT_TRUE(fails(shoal_queue_sync(q), {"returned 42"}, SHOAL_OTHER_ERROR));
  EXPECT_TRUE(succeeds(shoal_queue_call(q, [](void*) -> int { throw Planted{}; }, nullptr)));
  EXPECT_TRUE(fails(shoal_queue_sync(q), {"threw"}, SHOAL_OTHER_ERROR));
  EXPECT_EQ(value(), 1);
}

TEST_F(CRuntime, EachThreadHasItsOwnMessage) {
  EXPECT_TRUE(fails(shoal_event_sync(nullptr), {"event_sync"}));
  std::thread([] {
    EXPECT_STREQ(shoal_last_error(), "");
    EXPECT_TRUE(fails(shoal_device_sync(nullptr), {"device_sync"}));
  }).join();
  EXPECT_TRUE(mentions(shoal_last_error(), {"event_sync"}));
}

TEST_F(CRuntime, EventsOrderTwoQueuesAndLanesJoin) {
  shoal_queue other = nullptr;
  shoal_event before = nullptr;
  shoal_event after = nullptr;
  ASSERT_TRUE(succeeds(shoal_queue_create(device, SHOAL_ASYNCHRONOUS, &other)));
  EXPECT_TRUE(succeeds(shoal_event_record(other, &before)));
  EXPECT_TRUE(succeeds(shoal_queue_fork(other, 2)));
  EXPECT_TRUE(succeeds(shoal_queue_revolve(other)));
  EXPECT_TRUE(succeeds(times(3, other)));
  EXPECT_TRUE(succeeds(shoal_queue_join(other)));
  EXPECT_TRUE(succeeds(shoal_event_record(other, &after)));
  EXPECT_TRUE(succeeds(shoal_queue_wait(q, after)));
  EXPECT_EQ(value(), 3);
  double seconds = -1;
  bool ready = false;
  EXPECT_TRUE(succeeds(shoal_event_elapsed(before, after, &seconds)));
  EXPECT_TRUE(succeeds(shoal_event_ready(after, &ready)));
  EXPECT_TRUE(ready && seconds >= 0);
  shoal_queue_destroy(other);
  shoal_event_destroy(before);
  shoal_event_destroy(after);

  EXPECT_TRUE(succeeds(shoal_memset(q, number, 0, sizeof(double))));
  EXPECT_EQ(value(), 0);
}

TEST_F(CRuntime, ABlockingQueueNeedsNoSync) {
  shoal_queue blocking = nullptr;
  ASSERT_TRUE(succeeds(shoal_queue_create(device, SHOAL_BLOCKING, &blocking)));
  EXPECT_TRUE(succeeds(times(3, blocking)));
  EXPECT_EQ(value(), 3);
  shoal_queue_destroy(blocking);
}

TEST_F(CRuntime, APlanRunsLaterAndOneWithAFailedCallIsNone) {
  shoal_plan plan = nullptr;
  shoal_plan spoiled = nullptr;
  EXPECT_TRUE(fails(shoal_plan_end(q, &plan), {"shoal_plan_begin"}));
  EXPECT_TRUE(succeeds(shoal_plan_begin(q)));
  EXPECT_TRUE(succeeds(times(2, q)));
  EXPECT_TRUE(succeeds(shoal_plan_end(q, &plan)));
  EXPECT_EQ(value(), 1);

  EXPECT_TRUE(succeeds(shoal_plan_begin(q)));
  EXPECT_TRUE(fails(shoal_scal(q, shoal_real(1), shoal_single(0, {})), {"scal"}));
  EXPECT_TRUE(succeeds(times(5, q)));
  EXPECT_TRUE(fails(shoal_plan_end(q, &spoiled), {"scal"}));
  EXPECT_EQ(spoiled, nullptr);

  EXPECT_TRUE(succeeds(shoal_plan_run(q, plan)));
  EXPECT_TRUE(succeeds(shoal_plan_run(q, plan)));
  shoal_plan_destroy(plan);
  EXPECT_EQ(value(), 4);

  shoal_queue unfinished = nullptr;
  ASSERT_TRUE(succeeds(shoal_queue_create(device, SHOAL_IMMEDIATE, &unfinished)));
  EXPECT_TRUE(succeeds(shoal_plan_begin(unfinished)));
  EXPECT_TRUE(succeeds(times(7, unfinished)));
  shoal_queue_destroy(unfinished);
  EXPECT_EQ(value(), 4);
}

TEST_F(CRuntime, SimReportsAHazardAtTheCallersLine) {
  shoal_device sim = nullptr;
  shoal_queue queue = nullptr;
  ASSERT_TRUE(succeeds(shoal_device_open("sim", &sim)));
  ASSERT_TRUE(succeeds(shoal_queue_create(sim, SHOAL_IMMEDIATE, &queue)));
  double pageable = 1;
  const shoal_batch x = shoal_single(SHOAL_DOUBLE, shoal_column(&pageable, 1, 1));
  const std::string line = "c_runtime_test.cpp:" + std::to_string(__LINE__ + 1);
  EXPECT_TRUE(fails(SHOAL_HERE(shoal_scal(queue, shoal_real(2), x)), {line}, SHOAL_HAZARD));
  shoal_queue_destroy(queue);
}

}  // namespace
}  // namespace shoal::test
