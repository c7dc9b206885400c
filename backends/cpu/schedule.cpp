#include "cpu/schedule.hpp"

#include "cpu/thread_scratch.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::cpu {
namespace {

constexpr double least_task = 40e3;  // a few times what it takes to bring in a spinning thread
constexpr double least_part = 400e3;
constexpr double longest_brief = 4e6;
constexpr Index tasks_per_thread = 8;

}  // namespace

void Schedule::add(Index units, double time, Sharing sharing) {
  const Segment added{units, last_.end, last_.end + time, sharing};
  if (last_.units > 0) {
    if (several_.empty()) {
      several_.push_back(last_);
    }
    several_.push_back(added);
  }
  last_ = added;
}

// Each part packs operands of its own, so a unit is cut only as far as the balance needs.
Index Schedule::parts(const Segment& segment, int threads) const {
  if (segment.sharing != Sharing::in_parts || segment.end - segment.start < 2 * least_part) {
    return 1;
  }
  const double threads_worth = segment.unit_time() / last_.end * threads;
  const double wanted = std::min<double>(std::ceil(4 * threads_worth), threads);
  return static_cast<Index>(std::max(1.0, std::min(wanted, segment.unit_time() / least_part)));
}

bool Schedule::takes_all(const Segment& segment, int threads) const {
  return segment.sharing == Sharing::by_all && segment.unit_time() > longest_brief &&
         segment.unit_time() * threads > last_.end / 2;
}

Index Schedule::tasks(int threads) const {
  const auto most = static_cast<double>(threads == 1 ? 1 : threads * tasks_per_thread);
  auto count = static_cast<Index>(std::clamp(last_.end / least_task, 1.0, most));
  // Each thread gets as many, and no more than it needs to make up for another's delay.
  if (count > threads) {
    const auto worth = static_cast<Index>(std::min(most, last_.end / (3 * least_task)));
    count = threads * std::max<Index>(1, worth / threads);
  }
  return several_.empty() ? std::min(count, last_.units * parts(last_, threads)) : count;
}

void Schedule::for_each_share(Index task, Index tasks, int threads,
                              detail::FunctionRef<const Share&> visit) const {
  const auto boundary = [&](Index at) {
    return at == tasks ? last_.end
                       : last_.end * static_cast<double>(at) / static_cast<double>(tasks);
  };
  const auto all = segments();
  const double low = boundary(task);
  const double high = boundary(task + 1);
  for (auto segment = std::ranges::lower_bound(all, low, {}, &Segment::end);
       segment != all.end() && segment->start <= high; ++segment) {
    const Index part_count = parts(*segment, threads);
    const Index count = segment->units * part_count;
    // Neighbouring tasks get the same answer for the boundary between them.
    const auto unit_at = [&](Index at_task, double time) -> Index {
      if (at_task == 0 || at_task == tasks) {
        return at_task == 0 ? 0 : count;
      }
      if (time >= segment->end || time <= segment->start) {
        return time >= segment->end ? count : 0;
      }
      const double share = (time - segment->start) / (segment->end - segment->start);
      return std::min<Index>(count, std::llround(share * static_cast<double>(count)));
    };
    const Share share{static_cast<std::size_t>(segment - all.begin()), part_count,
                      unit_at(task, low), unit_at(task + 1, high)};
    if (share.begin < share.end && !takes_all(*segment, threads)) {
      visit(share);
    }
  }
}

void Schedule::run(backend::Workers& workers,
                   detail::FunctionRef<const Share&, Scratch&> compute) const {
  const auto all = segments();
  const int threads = last_.end < 2 * least_task ? 1 : workers.threads();
  if (threads == 1) {
    const ThreadScratch scratch;
    for (std::size_t i = 0; i < all.size(); ++i) {
      compute({i, 1, 0, all[i].units}, *scratch);
    }
    return;
  }
  for (std::size_t i = 0; last_.end > longest_brief && i < all.size(); ++i) {
    if (takes_all(all[i], threads)) {
      const ThreadScratch scratch;
      compute({i, 1, 0, all[i].units, workers}, *scratch);
    }
  }
  const Index count = tasks(threads);
  const bool brief = last_.end < longest_brief * threads;
  workers.parallel(
      count, brief ? backend::Duration::brief : backend::Duration::unknown, [&](Index task) {
        const ThreadScratch scratch;
        for_each_share(task, count, threads, [&](const Share& share) { compute(share, *scratch); });
      });
}

}  // namespace shoal::cpu
