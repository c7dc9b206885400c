#pragma once

#include "device/workers.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>

namespace shoal::runtime {

/// Where one thread, the host, runs parallel loops one after another. A thread that has joined one
/// is a *member*: it stays for a moment, and gets the next loop without any lock.
///
/// Each thread starts on its own share of the tasks, and then takes from the far end of the
/// others'. So it meets the same items, still in its cache, when a call is repeated.
class ParallelLoop {
 public:
  /// A member's record of the last loop that it took part in.
  struct Ticket {
    std::uint64_t seen = 0;
  };

  /// @name For the host
  /// @{
  /// Returns how many members there are.
  int open(Index count, detail::FunctionRef<Index> task, int threads, backend::Duration duration);
  /// Waits for the members that take part, and throws what a task threw.
  void close();
  /// Ends all memberships.
  void dismiss() noexcept;
  /// @}

  /// Runs tasks until none is left for this thread. A share that nobody has begun is left alone
  /// until `reserved_until`.
  void take_part(int slot, std::chrono::steady_clock::time_point reserved_until) noexcept;

  /// @name For the others
  /// @{
  /// Enters the loop, which the caller knows to be open.
  Ticket join() noexcept;
  void leave() noexcept;
  /// Waits briefly and enters the next loop; or else ends the membership, and returns false.
  bool enter_next(Ticket& ticket, const std::atomic<bool>& needed_elsewhere) noexcept;
  /// @}

 private:
  static constexpr int max_shares = 32;

  struct alignas(8) Range {  // or clang would call libatomic
    std::int32_t front = 0;
    std::int32_t back = 0;
  };
  struct alignas(64) Share {
    std::atomic<Range> left;
    std::int32_t first = 0;
  };

  std::optional<std::int32_t> take(Share& share, bool own) const noexcept;

  alignas(64) std::atomic<std::uint64_t> state_{0};
  alignas(64) std::optional<detail::FunctionRef<Index>> task_;
  int share_count_ = 0;
  bool brief_ = false;
  std::atomic<bool> failed_{false};
  std::array<Share, max_shares> shares_;

  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable left_;
};

}  // namespace shoal::runtime
