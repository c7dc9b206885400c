#include "cpu/code/kernel_cache.hpp"

#include "cpu/fused/choice.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "support/thread_own.hpp"

#include <algorithm>
#include <mutex>

namespace shoal::cpu {
namespace {

/// About what making a kernel takes, in nanoseconds. That of a triangle has no loop over its rows.
Index cost_of(const KernelMode& mode, const KernelCache::Key& key) {
  const auto sizes = std::bit_cast<ops::CompactSizes>(key);
  const bool is_plain = !math::is_triangular(mode.style.a_structure) &&
                        mode.style.c_structure == math::Structure::general;
  return 5000 + std::min(Index{16} * sizes.m * sizes.n * sizes.k,
                         is_plain ? 25'000 : Index{3000} * sizes.m);
}

struct Caches {
  ForkSafeMutex swapping;  // for `newest`
  std::shared_ptr<KernelCache> newest;
  std::atomic<const KernelCache*> newest_seen{nullptr};
  std::atomic<bool> refused{false};  // by the system, to execute code
  ForkSafeMutex writing;             // to any cache
};

// Whether the user wants machine code always or never.
std::optional<bool> wanted_code() {
  struct Wish {
    std::optional<bool> code;
  };
  return immortal<Lazy<Wish>>()
      .get([]() -> Wish {
        const auto text = environment("SHOAL_BLAS_CODE");
        const std::string word = lower_case(text.value_or(""));
        if (text && word != "always" && word != "never") {
          throw InvalidArgument(
              formatted("SHOAL_BLAS_CODE is \"{}\", but must be always or never", *text));
        }
        return {wanted_way() == Way::lanes ? false
                : text                     ? std::optional(word == "always")
                                           : std::nullopt};
      })
      .code;
}

// A thread has the compiled kernels to go on with, so it does not wait for another.
std::unique_lock<ForkSafeMutex> lock_to_write(bool waits = false) {
  ForkSafeMutex& mutex = immortal<Caches>().writing;
  return waits || KernelCache::is_eager() ? std::unique_lock(mutex)
                                          : std::unique_lock(mutex, std::try_to_lock);
}

Index counted(double saving) {
  constexpr double ample = 1e12;
  return static_cast<Index>(KernelCache::is_eager() ? ample : std::min(saving, ample));
}

}  // namespace

bool KernelCache::is_eager() { return wanted_code() == true; }

bool KernelCache::is_allowed() {
  return wanted_code() != false && !immortal<Caches>().refused.load(std::memory_order_relaxed);
}

// Each thread holds the cache that it used last, so that threads share no count of references.
KernelCache* KernelCache::current() {
  if (!is_allowed()) {
    return nullptr;
  }
  auto& caches = immortal<Caches>();
  auto& held = thread_own<std::shared_ptr<KernelCache>>();
  if (!held || held.get() != caches.newest_seen.load(std::memory_order_relaxed)) {
    held.reset();
    const std::lock_guard lock(caches.swapping);
    try {
      caches.newest = caches.newest ? caches.newest : std::make_shared<KernelCache>();
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
    held = caches.newest;
    caches.newest_seen.store(held.get(), std::memory_order_relaxed);
  }
  return held.get();
}

std::uint8_t KernelCache::tag_for(const KernelMode& mode, double saving) {
  const auto known = [&] {
    const auto all = std::span(modes_).first(mode_count_.load(std::memory_order_acquire));
    const auto found = std::ranges::find(all, mode);
    return static_cast<std::uint8_t>(found == all.end() ? 0 : found - all.begin() + 1);
  };
  if (const std::uint8_t tag = known(); tag != 0) {
    return tag;
  }
  if (mode_count_.load() == modes_.size()) {
    overflow(saving);
  } else if (const auto lock = lock_to_write(); lock && known() == 0) {
    if (const std::size_t count = mode_count_.load(); count < modes_.size()) {
      modes_[count] = mode;
      mode_count_.store(count + 1, std::memory_order_release);
    }
  }
  return known();
}

bool KernelCache::charge(const Key& key, double saving, double& unnoted) {
  const auto [place, found] = search(key);
  if (bytes_.load(std::memory_order_relaxed) >= most_bytes ||
      (!found && shapes_.load(std::memory_order_relaxed) == most_shapes)) {
    unnoted += saving;
    return false;
  }
  Entry* const entry = found ? &entries_[place] : enter(key);
  const Index lost = counted(saving);
  return entry != nullptr && entry->lost.fetch_add(lost, std::memory_order_relaxed) + lost >=
                                 cost_of(mode_of(key), key);
}

KernelCache::Entry* KernelCache::enter(const Key& key) try {
  const auto lock = lock_to_write();
  if (!lock || shapes_.load() == most_shapes) {
    return nullptr;
  }
  const auto [place, found] = search(key);
  Entry& entry = entries_[place];
  if (!found) {
    waiting_.push_back(&entry);
    const auto [first, second] = key;
    entry.second = second;
    entry.first.store(first, std::memory_order_release);
    ++shapes_;
  }
  return &entry;
} catch (const std::bad_alloc&) {
  return nullptr;
}

void KernelCache::generate_due(Index parts, bool waits) try {
  const auto lock = lock_to_write(waits);
  if (!lock) {
    return;
  }
  const auto due = std::ranges::partition(waiting_, [&](const Entry* entry) {
    return entry->lost.load(std::memory_order_relaxed) <
           cost_of(mode_of(entry->key()), entry->key()) / parts;
  });
  if (due.empty() || bytes_.load() >= most_bytes) {
    return;
  }
  std::vector<KernelOrder> orders;
  for (const Entry* entry : due) {
    orders.push_back({mode_of(entry->key()), std::bit_cast<ops::CompactSizes>(entry->key())});
  }
  // Should this fail, the shapes have to be paid for again, so that it is not tried at every item.
  for (Entry* entry : due) {
    entry->lost.store(0, std::memory_order_relaxed);
  }
  const Executable& code = code_.emplace_back(generate(orders, most_bytes - bytes_.load()));
  if (code.start() == nullptr) {
    if (code.was_refused()) {
      immortal<Caches>().refused.store(true);
    }
    code_.pop_back();
    return;
  }
  bytes_ += code.bytes();
  for (std::size_t i = 0; i < orders.size() && orders[i].entry >= 0; ++i) {
    due[static_cast<Index>(i)]->kernel.store(
        reinterpret_cast<ItemKernel>(displaced(code.start(), orders[i].entry)),
        std::memory_order_release);
    spent_ += cost_of(orders[i].mode, due[static_cast<Index>(i)]->key());
  }
  waiting_.erase(due.begin(), due.end());
} catch (const std::exception&) {
  if (is_eager()) {  // otherwise the compiled kernels serve
    throw;
  }
}

// Filling an empty cache with shapes takes about a millisecond, and may gain nothing.
void KernelCache::overflow(double unnoted) {
  constexpr Index least_loss = 16'000'000;
  const Index lost = counted(unnoted);
  if (overflowed_.fetch_add(lost, std::memory_order_relaxed) + lost <
      least_loss + spent_.load(std::memory_order_relaxed)) {
    return;
  }
  auto& caches = immortal<Caches>();
  const std::lock_guard lock(caches.swapping);
  if (caches.newest.get() == this) {  // this thread still holds it
    caches.newest.reset();
    caches.newest_seen.store(nullptr, std::memory_order_relaxed);
  }
}

}  // namespace shoal::cpu
