// What the runtime's tests share. They order threads with gates, never with delays, and a test
// that would hang is ended by an alarm.
#pragma once

#include <shoal/shoal.hpp>

#include <gtest/gtest.h>
#include <sys/types.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <complex>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace shoal::test {

using Action = std::function<void()>;
using Ints = std::vector<int>;
using Doubles = std::vector<double>;
using BlasTypes = testing::Types<float, double, std::complex<float>, std::complex<double>>;

inline constexpr std::array all_kinds{MemoryKind::device, MemoryKind::unified,
                                      MemoryKind::unified_host, MemoryKind::pinned};

/// A failure of the tests' own, which Shoal could not have made or rebuilt.
struct Planted {
  int code = 0;
};

/// A host function that throws `Planted{code}`.
inline auto failing(int code = 1) {
  return [code] { throw Planted{code}; };
}

/// The code of the `Planted` that `action` throws; 0 if it throws nothing.
int planted_in(const Action& action);

/// Opens once, and lets through all who wait. Copies share it.
class Gate {
 public:
  Gate();
  void open() const;
  /// False if the gate stays shut for so long that it never will open.
  [[nodiscard]] bool wait() const;
  /// Whether it opens within a moment. That gives a fault time to show: a correct run passes
  /// however slow the machine is.
  [[nodiscard]] bool opens_soon() const;

 private:
  [[nodiscard]] bool wait_for(std::chrono::milliseconds limit) const;
  struct State;
  std::shared_ptr<State> state_;
};

/// Blocks a queue's current lane in a host function, until released or destroyed.
class Hold {
 public:
  explicit Hold(Queue& queue);
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { release(); }

  /// Whether the lane gets as far as the hold.
  [[nodiscard]] bool reached() const { return reached_.wait(); }
  void release() const { released_.open(); }

 private:
  Gate reached_;
  Gate released_;
};

/// The order in which host functions ran. Copies share it.
class Trace {
 public:
  Trace();
  /// A host function that appends `step`.
  [[nodiscard]] Action note(int step) const;
  [[nodiscard]] Ints steps() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// The kernel of each call that is submitted while it lives. The calls must come from one thread.
class KernelLog {
 public:
  [[nodiscard]] const std::vector<std::string>& all() const { return listener_->kernels; }
  [[nodiscard]] Index count(std::string_view kernel) const {
    return std::ranges::count(all(), kernel);
  }

 private:
  struct Listener : Observer {
    void submitted(const OperationRecord& record) override { kernels.push_back(record.kernel); }
    std::vector<std::string> kernels;
  };
  std::shared_ptr<Listener> listener_ = std::make_shared<Listener>();
  Observation observation_{listener_};
};

/// Hands out the memory from `start` on, with nothing between the blocks, and never reuses any.
class BumpAllocator : public Allocator {
 public:
  explicit BumpAllocator(void* start) : next_(static_cast<char*>(start)) {}
  void* allocate(Index bytes, MemoryKind /*kind*/) override {
    return std::exchange(next_, next_ + bytes);
  }
  void deallocate(void* /*memory*/, Index /*bytes*/, MemoryKind /*kind*/) noexcept override {}

 private:
  char* next_;
};

/// A queue on the device under test, and a second one.
class TwoQueues : public testing::Test {
 protected:
  Device device = Device::best();
  Trace trace;
  Queue queue{device};
  Queue other{device};
};

/// The device under test and every device that is built in.
std::vector<Device> peers();

/// Whether the device's memory is the host's own.
bool shares_host_memory(Device device);

/// Whether the device runs `on_host` bodies.
inline bool runs_host_bodies(Device device) {
  return shares_host_memory(device) || device.id().type == DeviceType::sim;
}

/// A custom operation that does the same on every backend.
Operation on_any_device(std::string_view name, const Action& body);

/// Keeps the queue busy for a while: in a body where those run in its order, else in a host
/// function.
void keep_busy(Queue& queue, std::chrono::milliseconds duration);

/// Polls `condition`; false if it stays false for so long that it always will.
bool eventually(const std::function<bool()>& condition);

/// Runs `body(0)` to `body(count - 1)` on as many threads, which start together.
void on_threads(int count, const std::function<void(int)>& body);

/// Ends the process if the current test goes on for much longer. A forked child must renew it.
void set_deadline();

/// `fork()`. AddressSanitizer's allocator stays locked in the child if another thread is inside it,
/// so under that it first waits until all others are asleep.
pid_t fork_process();

/// Runs `body` in a child made by fork(), where it must pass.
void in_child(const Action& body);

/// Runs `body` in a new run of this program, in which Shoal is not yet used provided that the test
/// has not used it so far. It must pass, exit cleanly, and write to stderr what `log` matches.
void in_fresh_process(const Action& body, const char* log = "^$");

testing::AssertionResult mentions(std::string_view text,
                                  std::initializer_list<std::string_view> words);

/// Whether `action` throws an `E` whose message holds each of `words`.
template <class E>
testing::AssertionResult throws(const Action& action,
                                std::initializer_list<std::string_view> words = {}) {
  try {
    action();
  } catch (const E& error) {
    return mentions(error.what(), words);
  } catch (const std::exception& error) {
    return testing::AssertionFailure() << "it threw another type: " << error.what();
  }
  return testing::AssertionFailure() << "it threw nothing";
}

inline testing::AssertionResult refused(const Action& action,
                                        std::initializer_list<std::string_view> words = {}) {
  return throws<InvalidArgument>(action, words);
}

/// A buffer of `count` times `value`, in queue order.
Buffer<double> filled(Queue& queue, Index count, double value,
                      MemoryKind kind = MemoryKind::device);

/// A buffer of the values. It waits for the queue.
template <class T>
Buffer<T> uploaded(Queue& queue, const std::vector<T>& values) {
  Buffer<T> buffer{queue, values.size()};
  queue.copy(values.data(), buffer.data(), buffer.size());
  queue.sync();
  return buffer;
}

/// The elements, once the queue has been waited for.
template <class T>
std::vector<T> download(Queue& queue, const T* from, Index count) {
  std::vector<T> host(static_cast<std::size_t>(count));
  queue.copy(from, host.data(), count);
  queue.sync();
  return host;
}

template <class T>
std::vector<T> download(Queue& queue, const Buffer<T>& buffer) {
  return download(queue, buffer.data(), buffer.size());
}

/// Queues x = factor x, as a BLAS call.
void scale(Queue& queue, double factor, double* x, Index count);

/// Whether `count` products of n x n matrices of ones all come to n. It waits for the queue.
testing::AssertionResult multiplies(Queue& queue, Index n = 10, Index count = 1);

/// The same, with enough work for every thread of the device.
inline testing::AssertionResult multiplies_in_parallel(Queue& queue) {
  return multiplies(queue, 24, 200);
}

}  // namespace shoal::test
