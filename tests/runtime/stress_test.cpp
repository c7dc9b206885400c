// Threads that do a seeded mix of everything, each against a model of its own number.

#include "runtime/counting_allocator.hpp"
#include "runtime/harness.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <random>

namespace shoal::test {
namespace {

constexpr Index length = 48;

/// A number on its way from one thread to another.
struct Parcel {
  Buffer<double> buffer;
  Event ready;
  double value;
  bool failed;
};

struct Shared {
  std::mutex mutex;
  std::deque<Parcel> parcels;
  std::atomic<Index> handed_over{0};
  std::atomic<Index> failures{0};
};

struct Tally : Observer {
  void allocated(const AllocationRecord&) override { ++open; }
  void released(const AllocationRecord&) override { --open; }
  void submitted(const OperationRecord&) override { ++open; }
  void completed(const OperationRecord&, const Completion&) override { --open; }
  std::atomic<Index> open{0};
};

class Worker {
 public:
  Worker(Device device, unsigned seed, Shared& shared, std::shared_ptr<Tally> tally)
      : device_(device), random_(seed), shared_(shared), tally_(std::move(tally)) {
    allocator_->before_allocation = [this](Index) {
      if (refusing_) {
        throw std::bad_alloc();
      }
    };
    start_over();
  }

  void run(int steps) {
    constexpr std::array moves{
        &Worker::add,        &Worker::add_in_lanes, &Worker::add_by_operation,
        &Worker::round_trip, &Worker::replay,       &Worker::send,
        &Worker::receive,    &Worker::upset,        &Worker::check};
    for (int step = 0; step < steps && !testing::Test::HasFailure(); ++step) {
      (this->*moves.at(below(moves.size())))();
    }
    check();
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }
  MemoryKind any_kind() { return all_kinds.at(below(all_kinds.size())); }
  void expect_added(double amount) { value_ += failed_ ? 0 : amount; }

  void start_over() {
    plan_ = {};
    queue_ = below(2) == 0 ? Queue{device_} : Queue{device_, allocator_};
    x_ = filled(queue_, length, value_);
    ones_ = filled(queue_, length, 1);
    plan_ = queue_.plan([&] { add_on_lanes(3); });
    queue_.sync();
  }

  void add_to(Index first, Index count) {
    gemm(queue_, 1, column(ones_.data(), count), column(ones_.data(), 1), 1,
         column(x_.data() + first, count));
  }

  void add_on_lanes(Index lanes) {
    queue_.fork(lanes);
    for (Index first = 0; first < length; first += 8) {
      const Buffer<double> temporary = filled(queue_, 5, 0);
      add_to(first, 8);
      queue_.revolve();
    }
    queue_.join();
  }

  void add() {
    add_to(0, length);
    expect_added(1);
  }

  void add_in_lanes() {
    add_on_lanes(static_cast<Index>(1 + below(4)));
    expect_added(1);
  }

  void replay() {
    queue_.run(plan_);
    expect_added(1);
  }

  void add_by_operation() {
    if (!runs_host_bodies(queue_.device())) {
      return;
    }
    queue_.run("add", reads(x_), writes(x_), on_host([x = x_.data()](HostContext& context) {
                 context.parallel_for(length, [=](Index begin, Index end) {
                   std::for_each(x + begin, x + end, [](double& element) { element += 2; });
                 });
               }));
    expect_added(2);
  }

  void round_trip() {
    Buffer<double> away{queue_, length + static_cast<Index>(below(3000)), any_kind()};
    queue_.copy(x_.data(), away.data(), length);
    queue_.fill(x_.data(), length, -1);
    queue_.copy(away.data(), x_.data(), length);
  }

  void send() {
    Buffer<double> copy{queue_, length, any_kind()};
    queue_.copy(x_.data(), copy.data(), length);
    Parcel parcel{std::move(copy), queue_.record(), value_, failed_};
    const std::lock_guard lock{shared_.mutex};
    shared_.parcels.push_back(std::move(parcel));
  }

  void receive() {
    std::unique_lock lock{shared_.mutex};
    if (shared_.parcels.empty()) {
      return;
    }
    const Parcel parcel = std::move(shared_.parcels.front());
    shared_.parcels.pop_front();
    lock.unlock();
    queue_.wait(parcel.ready);
    queue_.copy(parcel.buffer.data(), x_.data(), length);
    failed_ |= parcel.failed;
    value_ = failed_ ? value_ : parcel.value;
    ++shared_.handed_over;
    check();
  }

  void upset() {
    switch (below(8)) {
      case 0:
        queue_.call(failing());
        failed_ = true;
        break;
      case 1:
        refusing_ = true;
        EXPECT_TRUE(
            throws<OutOfMemory>([&] { std::ignore = Queue(device_, allocator_).allocate(1); }));
        refusing_ = false;
        break;
      case 2: queue_.pool(any_kind()).trim(); break;
      case 3: queue_.pool(any_kind()).set_caching(below(3) > 0); break;
      case 4: observation_ = below(2) == 0 ? Observation{} : Observation{tally_}; break;
      case 5: device_.sync(); break;
      case 6: std::ignore = queue_.record().ready(); break;
      default: check(); start_over();
    }
  }

  void check() {
    shared_.failures += failed_ ? 1 : 0;
    EXPECT_EQ(planted_in([&] { queue_.sync(); }), std::exchange(failed_, false) ? 1 : 0);
    EXPECT_EQ(download(queue_, x_), Doubles(length, value_));
  }

  Device device_;
  std::mt19937 random_;
  Shared& shared_;
  std::shared_ptr<Tally> tally_;
  std::shared_ptr<CountingAllocator> allocator_ = std::make_shared<CountingAllocator>(device_);
  bool refusing_ = false;
  Observation observation_;
  Queue queue_{device_};
  Buffer<double> x_;
  Buffer<double> ones_;
  Plan plan_;
  double value_ = 0;
  bool failed_ = false;
};

TEST(Stress, EveryThreadGetsItsOwnAnswerAndAllMemoryComesBack) {
  const Device device = Device::best();
  const auto tally = std::make_shared<Tally>();
  for (unsigned seed = 1; seed <= 3; ++seed) {
    Shared shared;
    on_threads(4, [&](int i) {
      const Device own = i == 3 && shares_host_memory(device) ? Device::open("reference") : device;
      Worker{own, 100 * seed + i, shared, tally}.run(600);
    });
    EXPECT_GT(shared.handed_over, 50) << "seed " << seed;
    EXPECT_GT(shared.failures, 5) << "seed " << seed;
  }
  EXPECT_EQ(tally->open, 0);
  for (const Device used : {device, Device::open("reference")}) {
    for (const MemoryKind kind : all_kinds) {
      used.pool(kind).set_caching(true);
      used.pool(kind).trim();
      EXPECT_EQ(used.pool(kind).stats().reserved, 0);
    }
  }
}

}  // namespace
}  // namespace shoal::test
