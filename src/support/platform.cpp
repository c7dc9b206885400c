#include "support/platform.hpp"

#include "support/cgroup.hpp"
#include "support/text.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __linux__
#include <sched.h>
#endif
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <utility>

namespace shoal::platform {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

#ifdef __linux__
// Room for the 8192 CPUs that the kernel can be built for.
using CpuMask = std::array<cpu_set_t, 8>;

// The main thread's mask stands for the process's: OpenMP may have pinned the calling thread.
std::optional<CpuMask> process_mask() {
  CpuMask mask{};
  if (sched_getaffinity(getpid(), sizeof mask, mask.data()) != 0) {
    return std::nullopt;
  }
  return mask;
}
#endif

class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t signals;
    sigfillset(&signals);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) {
      sigdelset(&signals, fault);
    }
    pthread_sigmask(SIG_BLOCK, &signals, &saved_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

 private:
  sigset_t saved_{};
};

void* map(std::size_t bytes, int protection, int flags) noexcept {
  void* pages = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return pages == MAP_FAILED ? nullptr : pages;
}

std::size_t whole_pages(std::size_t bytes) {
  return (bytes + page_size() - 1) / page_size() * page_size();
}

}  // namespace

int usable_cpus() {
  int cpus = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
  if (const auto mask = process_mask()) {
    cpus = CPU_COUNT_S(sizeof *mask, mask->data());
  }
#endif
  return std::max(1, std::min(cpus, cgroup::cpu_limit("/").value_or(cpus)));
}

std::string cpu_name() {
#ifdef __x86_64__
  constexpr unsigned first_leaf = 0x80000002;
  std::array<unsigned, 12> words{};
  for (unsigned leaf = 0; leaf < 3; ++leaf) {
    unsigned* out = &words[std::size_t{4} * leaf];
    __get_cpuid(first_leaf + leaf, out, out + 1, out + 2, out + 3);
  }
  std::array<char, sizeof words + 1> brand{};
  std::memcpy(brand.data(), words.data(), sizeof words);
  if (const auto name = trimmed(brand.data()); !name.empty()) {
    return std::string(name);
  }
#endif
  return cpu_architecture() + " processor";
}

std::string cpu_architecture() {
  utsname system{};
  uname(&system);
  return system.machine;
}

std::thread start_thread(const char* name, std::function<void()> body) {
  const BlockedSignals inherited;
  return std::thread([name, body = std::move(body)] {
#ifdef __linux__
    pthread_setname_np(pthread_self(), name);
    if (const auto mask = process_mask()) {
      sched_setaffinity(0, sizeof *mask, mask->data());
    }
#else
    pthread_setname_np(name);
#endif
    body();
  });
}

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

void* reserve_pages(std::size_t bytes, Access access) {
  void* pages =
      map(bytes, access == Access::none ? PROT_NONE : PROT_READ | PROT_WRITE, MAP_NORESERVE);
#ifdef __linux__
  if (pages != nullptr) {
    madvise(pages, bytes, MADV_DONTDUMP);
  }
#endif
  return pages;
}

void discard_pages(void* pages, std::size_t bytes) noexcept {
  madvise(pages, bytes, MADV_DONTNEED);
}

void unmap_pages(void* pages, std::size_t bytes) noexcept {
  if (bytes > 0) {
    munmap(pages, bytes);
  }
}

void* allocate_host(std::size_t bytes) noexcept {
  if (bytes < huge_page) {
    void* memory = nullptr;
    return posix_memalign(&memory, 256, bytes) == 0 ? memory : nullptr;
  }
  // A huge page needs its own alignment: map one more, and give back both ends.
  bytes = whole_pages(bytes);
  auto* pages = static_cast<std::byte*>(map(bytes + huge_page, PROT_READ | PROT_WRITE, 0));
  if (pages == nullptr) {
    return nullptr;
  }
  const std::size_t lead =
      (huge_page - reinterpret_cast<std::uintptr_t>(pages) % huge_page) % huge_page;
  unmap_pages(pages, lead);
  unmap_pages(pages + lead + bytes, huge_page - lead);
#ifdef __linux__
  madvise(pages + lead, bytes, MADV_HUGEPAGE);
#endif
  return pages + lead;
}

void free_host(void* memory, std::size_t bytes) noexcept {
  if (bytes < huge_page) {
    std::free(memory);
  } else {
    unmap_pages(memory, whole_pages(bytes));
  }
}

}  // namespace shoal::platform
