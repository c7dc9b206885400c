#include "runtime/threads/parallel_loop.hpp"

#include "support/host/platform.hpp"
#include "support/spin.hpp"

#include <algorithm>
#include <utility>

namespace shoal::runtime {
namespace {

// The state is one word, so that a member cannot leave unseen as a loop opens. From the lowest bit:
// members at work, members, two flags, the loop's number, and how often all were dismissed.
constexpr std::uint64_t one_working = 1;
constexpr std::uint64_t one_member = one_working << 13U;
constexpr std::uint64_t is_open = one_member << 13U;
constexpr std::uint64_t host_sleeps = is_open << 1U;
constexpr std::uint64_t one_loop = host_sleeps << 1U;
constexpr std::uint64_t one_crew = one_loop << 10U;

constexpr std::uint64_t working_bits = one_member - one_working;
constexpr std::uint64_t member_bits = is_open - one_member;
constexpr std::uint64_t loop_bits = one_crew - one_loop;

// Far more than a host needs between two queued calls.
constexpr std::chrono::microseconds patience{4};

}  // namespace

int ParallelLoop::open(Index count, detail::FunctionRef<Index> task, int threads,
                       backend::Duration duration) {
  task_.emplace(task);
  brief_ = duration == backend::Duration::brief;
  share_count_ = static_cast<int>(std::min<Index>({count, threads, max_shares}));
  const auto boundary = [&](Index i) {
    return static_cast<std::int32_t>(count / share_count_ * i + std::min(i, count % share_count_));
  };
  for (int i = 0; i < share_count_; ++i) {
    shares_[i].first = boundary(i);
    shares_[i].left.store({boundary(i), boundary(i + 1)}, std::memory_order_relaxed);
  }
  std::uint64_t state = state_.load(std::memory_order_relaxed);
  while (!state_.compare_exchange_weak(
      state, (state & ~(loop_bits | host_sleeps)) | ((state + one_loop) & loop_bits) | is_open)) {
  }
  return static_cast<int>((state & member_bits) / one_member);
}

void ParallelLoop::close() {
  const auto alone = [&] { return (state_.load() & working_bits) == 0; };
  if ((state_.fetch_sub(is_open) & working_bits) != 0 && !spin_until(alone)) {
    std::unique_lock lock(mutex_);
    state_.fetch_or(host_sleeps);
    left_.wait(lock, alone);
  }
  if (failed_.load(std::memory_order_relaxed)) {
    failed_.store(false, std::memory_order_relaxed);
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void ParallelLoop::dismiss() noexcept {
  std::uint64_t state = state_.load(std::memory_order_relaxed);
  while ((state & member_bits) != 0 &&
         !state_.compare_exchange_weak(state, (state & ~member_bits) + one_crew)) {
  }
}

// To take over a brief task's data costs more than to wait for its owner, who is about to get
// there.
std::optional<std::int32_t> ParallelLoop::take(Share& share, bool own) const noexcept {
  Range left = share.left.load(std::memory_order_relaxed);
  for (;;) {
    const int spared = !own && brief_ && left.front > share.first ? 1 : 0;
    if (left.back - left.front <= spared || failed_.load(std::memory_order_relaxed)) {
      return std::nullopt;
    }
    const Range rest = own ? Range{left.front + 1, left.back} : Range{left.front, left.back - 1};
    if (share.left.compare_exchange_weak(left, rest, std::memory_order_relaxed)) {
      return own ? left.front : rest.back;
    }
  }
}

void ParallelLoop::take_part(int slot,
                             std::chrono::steady_clock::time_point reserved_until) noexcept {
  const platform::StandardFloatMode float_mode;
  try {
    for (int i = 0; i < share_count_; ++i) {
      Share& share = shares_[(slot + i) % share_count_];
      while (i > 0 && reserved_until != std::chrono::steady_clock::time_point{} &&
             share.left.load(std::memory_order_relaxed).front == share.first &&
             std::chrono::steady_clock::now() < reserved_until) {
        platform::pause();
      }
      while (const auto index = take(share, i == 0)) {
        (*task_)(*index);  // NOLINT(bugprone-unchecked-optional-access): the loop is open
      }
    }
  } catch (...) {
    if (!failed_.exchange(true)) {
      failure_ = std::current_exception();
    }
  }
}

ParallelLoop::Ticket ParallelLoop::join() noexcept {
  return {state_.fetch_add(one_member + one_working)};
}

void ParallelLoop::leave() noexcept {
  if ((state_.fetch_sub(one_working) & host_sleeps) != 0) {
    const std::lock_guard lock(mutex_);
    left_.notify_one();
  }
}

bool ParallelLoop::enter_next(Ticket& ticket, const std::atomic<bool>& needed_elsewhere) noexcept {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (unsigned spins = 1;; ++spins, platform::pause()) {
    std::uint64_t state = state_.load(std::memory_order_relaxed);
    if (state / one_crew != ticket.seen / one_crew) {
      return false;
    }
    if ((state & is_open) != 0 && (state & loop_bits) != (ticket.seen & loop_bits)) {
      if (state_.compare_exchange_strong(state, state + one_working)) {
        ticket.seen = state;
        return true;
      }
    } else if ((needed_elsewhere.load(std::memory_order_relaxed) ||
                (spins % 16 == 0 && std::chrono::steady_clock::now() > deadline)) &&
               state_.compare_exchange_strong(state, state - one_member)) {
      return false;
    }
  }
}

}  // namespace shoal::runtime
