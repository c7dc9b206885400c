#include <shoal/buffer.hpp>
#include <shoal/level3.hpp>
#include <shoal/queue.hpp>

#include "testkit/checks/device_check.hpp"
#include "testkit/text.hpp"

#include <chrono>
#include <stdexcept>
#include <thread>
#include <vector>

namespace shoal::testkit {
namespace {

/// Numbers on the device, and steps on them that give another result in any other order. They are
/// floats, which every device has, and stay small enough to be exact.
class Registers {
 public:
  Registers(Queue& queue, Index count) : cells_(queue, count), one_(queue, 1) {
    queue.fill(cells_.data(), count, 1);
    queue.fill(one_.data(), 1, 1);
  }

  float* at(Index cell) { return cells_.data() + cell; }

  /// cell = 2 cell + addend.
  void shift_in(Queue& queue, Index cell, int addend) {
    gemm(queue, addend, column(one_.data(), 1), column(one_.data(), 1), 2, column(at(cell), 1));
  }

  /// cell = 2 cell + another cell.
  void shift_in_from(Queue& queue, Index cell, Index source) {
    gemm(queue, 1, column(at(source), 1), column(one_.data(), 1), 2, column(at(cell), 1));
  }

  Failure expect(Queue& queue, Index cell, float expected) {
    float found = 0;
    queue.copy(at(cell), &found, 1);
    queue.sync();
    if (found == expected) {
      return std::nullopt;
    }
    return concat("the steps gave ", found, ", but in their order they give ", expected);
  }

 private:
  Buffer<float> cells_;
  Buffer<float> one_;
};

/// Holds the current branch of a fork back, so that work that fails to wait for it gets ahead.
void dawdle(Queue& queue) {
  queue.call([] { std::this_thread::sleep_for(std::chrono::milliseconds{10}); });
}

Failure check_submission_order(const Device& device) {
  Queue queue{device};
  Registers registers{queue, 1};
  float expected = 1;
  for (int step = 0; step < 16; ++step) {
    registers.shift_in(queue, 0, step);
    expected = 2 * expected + static_cast<float>(step);
  }
  return registers.expect(queue, 0, expected);
}

Failure check_events(const Device& device) {
  Queue producer{device};
  Queue consumer{device};
  Registers registers{producer, 1};
  dawdle(producer);
  registers.shift_in(producer, 0, 1);
  const Event produced = producer.record();
  consumer.wait(produced);
  registers.shift_in(consumer, 0, 4);
  consumer.record().sync();
  if (!produced.ready()) {
    return "an event is not ready, though the work that waited for it has run";
  }
  return registers.expect(consumer, 0, 2 * 3 + 4);
}

Failure check_fork_and_join(const Device& device) {
  constexpr int branches = 4;
  Queue queue{device};
  Registers registers{queue, branches + 1};
  dawdle(queue);
  registers.shift_in(queue, branches, 1);
  queue.fork(branches);
  for (int branch = 0; branch < branches; ++branch) {
    if (branch == branches - 1) {
      dawdle(queue);
    }
    registers.shift_in_from(queue, branch, branches);
    registers.shift_in(queue, branch, branch);
    queue.revolve();
  }
  queue.join();
  float expected = 3;
  for (int branch = 0; branch < branches; ++branch) {
    registers.shift_in_from(queue, branches, branch);
    expected = 2 * expected + static_cast<float>(2 * (2 + 3) + branch);
  }
  return registers.expect(queue, branches, expected);
}

Failure check_host_functions(const Device& device) {
  Queue queue{device};
  Registers registers{queue, 1};
  Buffer<float> shared{queue, 1, MemoryKind::pinned};
  registers.shift_in(queue, 0, 1);
  queue.copy(registers.at(0), shared.data(), 1);
  dawdle(queue);
  queue.call([value = shared.data()] { *value = 2 * *value + 4; });
  queue.copy(shared.data(), registers.at(0), 1);
  registers.shift_in(queue, 0, 7);
  return registers.expect(queue, 0, 2 * (2 * 3 + 4) + 7);
}

Failure check_plans(const Device& device) {
  Queue queue{device};
  Registers registers{queue, 2};
  const Plan plan = queue.plan([&] {
    queue.fork(2);
    registers.shift_in(queue, 0, 1);
    queue.revolve();
    registers.shift_in(queue, 1, 3);
    queue.join();
    registers.shift_in_from(queue, 0, 1);
  });
  float first = 1;
  float second = 1;
  for (int replay = 0; replay < 3; ++replay) {
    queue.run(plan);
    second = 2 * second + 3;
    first = 2 * (2 * first + 1) + second;
  }
  return registers.expect(queue, 0, first);
}

Failure check_failures(const Device& device) {
  struct Planted : std::runtime_error {
    using std::runtime_error::runtime_error;
  };
  Queue queue{device};
  Registers registers{queue, 1};
  queue.call([] { throw Planted{"a planted failure"}; });
  registers.shift_in(queue, 0, 100);
  try {
    queue.sync();
  } catch (const Planted&) {
    registers.shift_in(queue, 0, 1);
    return registers.expect(queue, 0, 3);
  }
  return "sync() did not throw what a host function had thrown";
}

}  // namespace

std::vector<DeviceCheck> ordering_checks() {
  return {{"ordering", "one queue", check_submission_order},
          {"ordering", "events", check_events},
          {"ordering", "lanes", check_fork_and_join},
          {"ordering", "host functions", check_host_functions},
          {"ordering", "plans", check_plans},
          {"ordering", "failures", check_failures}};
}

}  // namespace shoal::testkit
