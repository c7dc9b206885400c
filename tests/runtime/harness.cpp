#include "runtime/harness.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <latch>
#include <mutex>
#include <thread>

namespace shoal::test {
namespace {

using namespace std::chrono_literals;

constexpr auto patience = 20s;
constexpr auto moment = 30ms;
constexpr auto deadline = 3 * patience;

// An alarm, since a watchdog thread would show in the tests that count threads.
class Deadlines : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& /*test*/) override { set_deadline(); }
};

[[maybe_unused]] const bool deadlines_installed = [] {
  testing::UnitTest::GetInstance()->listeners().Append(new Deadlines);
  return true;
}();

[[noreturn]] void run_and_exit(const Action& body) {
  set_deadline();
  body();
  // GoogleTest prints nothing in a death test's process, but shows its stderr on failure.
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) {
    std::cerr << result.GetTestPartResult(i);
  }
  std::exit(result.Failed() ? EXIT_FAILURE : EXIT_SUCCESS);
}

// Queues that share a failure share its exception, and whichever thread is last frees it. The count
// that orders this read before that is inside libstdc++, where ThreadSanitizer cannot see it.
[[gnu::no_sanitize_thread]] int code_of(const Planted& planted) { return planted.code; }

}  // namespace

int planted_in(const Action& action) {
  try {
    action();
  } catch (const Planted& planted) {
    return code_of(planted);
  }
  return 0;
}

struct Gate::State {
  std::mutex mutex;
  std::condition_variable opened;
  bool open = false;
};

Gate::Gate() : state_(std::make_shared<State>()) {}

void Gate::open() const {
  const std::lock_guard lock{state_->mutex};
  state_->open = true;
  state_->opened.notify_all();
}

bool Gate::wait() const { return wait_for(patience); }

bool Gate::opens_soon() const { return wait_for(moment); }

bool Gate::wait_for(std::chrono::milliseconds limit) const {
  std::unique_lock lock{state_->mutex};
  return state_->opened.wait_for(lock, limit, [this] { return state_->open; });
}

Hold::Hold(Queue& queue) {
  queue.call([reached = reached_, released = released_] {
    reached.open();
    EXPECT_TRUE(released.wait()) << "the test was blocked by a queue that it holds";
  });
}

struct Trace::State {
  std::mutex mutex;
  Ints steps;
};

Trace::Trace() : state_(std::make_shared<State>()) {}

Action Trace::note(int step) const {
  return [state = state_, step] {
    const std::lock_guard lock{state->mutex};
    state->steps.push_back(step);
  };
}

Ints Trace::steps() const {
  const std::lock_guard lock{state_->mutex};
  return state_->steps;
}

std::vector<Device> peers() {
  std::vector<Device> devices{Device::host(), Device::open("reference"), Device::open("sim:0"),
                              Device::open("sim:1")};
  if (std::find(devices.begin(), devices.end(), Device::best()) == devices.end()) {
    devices.push_back(Device::best());
  }
  return devices;
}

bool shares_host_memory(Device device) {
  return device.id().type == DeviceType::cpu || device.id().type == DeviceType::reference;
}

Operation on_any_device(std::string_view name, const Action& body) {
  const auto any = [body](auto& /*context*/) { body(); };
  return Operation{name, on_host(any), on_cuda(any), on_hip(any), on_sycl(any), on_metal(any)};
}

void keep_busy(Queue& queue, std::chrono::milliseconds duration) {
  const auto sleep = [duration] { std::this_thread::sleep_for(duration); };
  runs_host_bodies(queue.device()) ? queue.run(on_any_device("sleep", sleep)) : queue.call(sleep);
}

bool eventually(const std::function<bool()>& condition) {
  const auto end = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) {
      return false;
    }
    std::this_thread::sleep_for(100us);
  }
  return true;
}

void on_threads(int count, const std::function<void(int)>& body) {
  std::latch start{count};
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      start.arrive_and_wait();
      body(i);
    });
  }
}

void set_deadline() {
  std::signal(SIGALRM, [](int) {
    static constexpr char message[] = "The test hangs.\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message, sizeof message - 1);
    std::_Exit(EXIT_FAILURE);
  });
  alarm(static_cast<unsigned>(deadline.count()));
}

pid_t fork_process() {
#if defined(__SANITIZE_ADDRESS__) && defined(__linux__)
  int quiet_looks = 0;
  EXPECT_TRUE(eventually([&] {
    int awake = 0;
    for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"}) {
      std::string status;
      std::getline(std::ifstream{task.path() / "stat"}, status);
      awake += status.find(") S ") == std::string::npos ? 1 : 0;
    }
    quiet_looks = awake == 1 ? quiet_looks + 1 : 0;
    return quiet_looks == 3;
  }));
#endif
  return fork();
}

void in_child(const Action& body) {
  std::fflush(nullptr);
  const pid_t child = fork_process();
  ASSERT_GE(child, 0);
  if (child == 0) {
    set_deadline();
    EXPECT_NO_THROW(body());
    std::fflush(nullptr);
    std::_Exit(testing::Test::HasFailure() ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0) << "the child failed";
}

void in_fresh_process(const Action& body, const char* log) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";  // runs the program anew
  EXPECT_EXIT(run_and_exit(body), testing::ExitedWithCode(EXIT_SUCCESS), log);
}

testing::AssertionResult mentions(std::string_view text,
                                  std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words) {
    if (text.find(word) == std::string_view::npos) {
      return testing::AssertionFailure() << '"' << word << "\" is not in \"" << text << '"';
    }
  }
  return testing::AssertionSuccess() << text;
}

Buffer<double> filled(Queue& queue, Index count, double value, MemoryKind kind) {
  Buffer<double> buffer{queue, count, kind};
  queue.fill(buffer.data(), count, value);
  return buffer;
}

void scale(Queue& queue, double factor, double* x, Index count) {
  const Matrix<const double> none;
  gemm(queue, 0, col_major(none.data, count, 0), col_major(none.data, 0, 1), factor,
       column(x, count));
}

testing::AssertionResult multiplies(Queue& queue, Index n, Index count) {
  const Buffer<double> ones = filled(queue, n * n, 1);
  Buffer<double> c = filled(queue, count * n * n, -1);
  const auto a = col_major(ones.data(), n, n);
  gemm(queue, 1, a, a, 0, strided(col_major(c.data(), n, n), n * n, count));
  for (const double element : download(queue, c)) {
    if (element != static_cast<double>(n)) {
      return testing::AssertionFailure() << "an element is " << element << ", not " << n;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace shoal::test
