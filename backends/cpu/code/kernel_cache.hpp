#pragma once

#include "cpu/code/item_kernel.hpp"

#include <atomic>
#include <bit>
#include <functional>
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
  static constexpr Index most_bytes = Index{8} << 20;
  static constexpr Index most_shapes = 8192;

  /// The bytes of some `CompactSizes`, with the tag of a mode.
  using Key = std::array<std::uint64_t, 2>;

  /// Whether the user and the system allow machine code, and whether the user wants it at once.
  static bool is_allowed();
  static bool is_eager();

  /// It lasts until the thread asks again. Null if it is not allowed, or if there is no memory.
  static KernelCache* current();

  /// It is 0 if there can be no kernels of this mode now, though they would save so much.
  std::uint8_t tag_for(const KernelMode& mode, double saving);

  /// Null if it has none yet.
  [[nodiscard]] ItemKernel find(const Key& key) const {
    const auto [entry, found] = search(key);
    return found ? entries_[entry].kernel.load(std::memory_order_acquire) : nullptr;
  }

  /// Says how many nanoseconds a kernel would have saved, or is about to. Returns the kernel, if
  /// that has paid for it.
  ItemKernel miss(const Key& key, double saving);

  /// The same for all the items of a plan, whose kernels are then made together. A saving of 0
  /// leaves an item out.
  void miss_all(Index count, const std::function<std::pair<Key, double>(Index)>& key_and_saving);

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
  Entry* enter(const Key& key, Index lost);
  Entry* charge(const Key& key, Index lost);
  void generate_due(Index parts);
  void overflow(Index lost);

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
