// Long random programs on many queues, which reach what short ones do not: deep clocks, and
// histories that have been indexed.

#include "runtime/harness.hpp"

#include <bitset>
#include <random>

namespace shoal::test {
namespace {

constexpr std::size_t steps = 1500;
constexpr Index cells = 400;

class LongProgram {
  using Calls = std::bitset<steps>;

 public:
  LongProgram(unsigned seed, int queues) : random_(seed), before_(queues) {
    while (std::ssize(queues_) < queues) {
      queues_.emplace_back(Device::open("sim"));
    }
    x_ = filled(queues_.front(), cells, 1);
    queues_.front().sync();
  }
  LongProgram(const LongProgram&) = delete;
  LongProgram& operator=(const LongProgram&) = delete;
  ~LongProgram() { queues_.front().device().sync(); }

  void step() {
    const Index who = below(std::ssize(queues_));
    if (const Index move = below(200); move < 120) {
      copy(who);
    } else if (move < 150 || events_.empty()) {
      events_.emplace_back(queues_[who].record(), before_[who]);
    } else if (const auto& [event, before] =
                   events_[std::ssize(events_) - 1 - below(std::min<Index>(events_.size(), 20))];
               move < 198) {
      queues_[who].wait(event);
      before_[who] |= before;
    } else if (move == 198) {
      event.sync();
      synced_ |= before;
    } else {
      queues_[who].sync();
      synced_ |= before_[who];
    }
  }

  int races = 0;
  int legal = 0;

 private:
  struct Cell {
    Calls reads;
    Calls writes;
  };

  Index below(Index bound) { return static_cast<Index>(random_() % bound); }

  // The first cells are read often and written seldom.
  void copy(Index who) {
    const Index count = 1 + below(6);
    const Index from = below(below(2) == 0 ? 20 : cells - count);
    const Index to = below(cells - count);
    if (std::abs(from - to) < count) {
      return;
    }
    Calls conflicting;
    for (Index i = 0; i < count; ++i) {
      conflicting |= cells_[from + i].writes | cells_[to + i].writes | cells_[to + i].reads;
    }
    const bool is_race = (conflicting & ~(before_[who] | synced_)).any();
    ASSERT_EQ(
        bool(throws<Hazard>([&] { queues_[who].copy(x_.data() + from, x_.data() + to, count); })),
        is_race);
    if (is_race) {
      ++races;
      return;
    }
    for (Index i = 0; i < count; ++i) {
      cells_[from + i].reads.set(legal);
      cells_[to + i].writes.set(legal);
    }
    before_[who].set(legal++);
  }

  std::mt19937 random_;
  std::vector<Queue> queues_;
  Buffer<double> x_;
  std::vector<Calls> before_;
  Calls synced_;
  std::vector<Cell> cells_{cells};
  std::vector<std::pair<Event, Calls>> events_;
};

TEST(LongPrograms, RaceExactlyWhereBruteForceSaysSo) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    LongProgram program{seed, std::array{2, 5, 40}[seed % 3]};
    for (std::size_t i = 0; i < steps; ++i) {
      program.step();
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << i;
    }
    EXPECT_GT(program.races, 20) << seed;
    EXPECT_GT(program.legal, 100) << seed;
  }
}

}  // namespace
}  // namespace shoal::test
