#pragma once

#include "cpu/code/item_kernel.hpp"

#include <atomic>
#include <bit>
#include <list>
#include <memory>

namespace shoal::cpu {

/// The process's item kernels. A shape gets one once the compiled kernels have lost as much time on
/// it as making one takes, so a program never pays more than twice what it had to. Any thread may
/// use it, and finding a kernel takes no lock.
///
/// It only grows. When it is full, and enough time is lost for that reason, an empty one takes its
/// place.
class KernelCache : public std::enable_shared_from_this<KernelCache> {
 public:
  static constexpr Index most_bytes = Index{16} << 20;
  static constexpr Index most_shapes = 8192;

  /// The bytes of some `CompactSizes`, with the tag of a mode.
  using Key = std::array<std::uint64_t, 2>;

  /// Whether the user and the system allow machine code, and whether the user wants it at once.
  static bool is_allowed();
  static bool is_eager();

  /// It lasts until the thread asks again. Null if it is not allowed, or cannot be made.
  static KernelCache* current();

  /// It is 0 if there can be no kernels of this mode now, though they would save so much.
  std::uint8_t tag_for(const KernelMode& mode, double saving);

  /// Null if it has none yet.
  [[nodiscard]] ItemKernel find(const Key& key) const {
    const auto [entry, found] = search(key);
    return found ? entries_[entry].kernel.load(std::memory_order_acquire) : nullptr;
  }

  /// Notes how many nanoseconds a kernel would have saved, or is about to. If there is no room to
  /// note it, it adds them to `unnoted`. Returns whether the kernel is paid for, and can be made.
  bool charge(const Key& key, double saving, double& unnoted);
  /// Makes the kernels of which at least one part in `parts` is paid for. Unless it `waits`, it
  /// does nothing while another thread is making some.
  void generate_due(Index parts, bool waits);
  /// Notes time that was lost because it is full.
  void overflow(double unnoted);

 private:
  struct Entry {
    std::atomic<std::uint64_t> first;  // of its key; 0 while it is vacant
    std::uint64_t second;
    std::atomic<ItemKernel> kernel;
    std::atomic<Index> lost;  // in nanoseconds

    [[nodiscard]] Key key() const { return {first.load(std::memory_order_relaxed), second}; }
  };

  static constexpr std::size_t places = 2 * most_shapes;

  // The place of its entry, or else of a vacant one; and whether it has an entry.
  [[nodiscard]] std::pair<std::size_t, bool> search(const Key& key) const {
    const auto [first, second] = key;
    const std::uint64_t hash = (first + second * 0x100000001b3U) * 0x9e3779b97f4a7c15U;
    for (std::size_t place = hash >> (64 - std::countr_zero(places));;
         place = (place + 1) % places) {
      const std::uint64_t there = entries_[place].first.load(std::memory_order_acquire);
      if (there == 0 || (there == first && entries_[place].second == second)) {
        return {place, there != 0};
      }
    }
  }

  [[nodiscard]] const KernelMode& mode_of(const Key& key) const {
    return modes_[std::bit_cast<ops::CompactSizes>(key).tag - 1];
  }
  Entry* enter(const Key& key);

  std::array<Entry, places> entries_{};
  std::array<KernelMode, 255> modes_;
  std::atomic<std::size_t> mode_count_{0};
  std::atomic<Index> shapes_{0};
  std::atomic<Index> spent_{0};  // on making kernels
  std::atomic<Index> bytes_{0};
  std::atomic<Index> overflowed_{0};  // the time lost because it is full

  // These are under the lock.
  std::vector<Entry*> waiting_;
  std::list<Executable> code_;
};

}  // namespace shoal::cpu
