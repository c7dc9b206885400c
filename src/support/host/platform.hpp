#pragma once

#include <shoal/device_info.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

// All that differs between operating systems and processors, outside the kernels.
namespace shoal::platform {

/// The process's affinity mask; empty if unknown.
std::vector<int> process_cpus();
/// Makes that stay as it is, though the main thread may be about to be bound.
void keep_process_cpus();

/// How many CPUs' time its cgroup may use, if that is limited.
std::optional<int> cpu_quota();
/// The CPUs that this process may keep busy: its affinity mask, capped by its cgroup's quota.
int usable_cpus();

std::string cpu_name();
std::string cpu_architecture();

/// Which formats the processor has arithmetic instructions for, beyond float and double.
struct CpuFeatures {
  std::optional<bool> matrix_units;
  bool fp16 = false;
  bool bf16 = false;
  bool int8 = false;
};
CpuFeatures cpu_features();

/// The host's, within the limits of the process.
MemoryInfo memory();

int process_id();

/// Starts a thread that takes no asynchronous signal, and may run on all of the process's CPUs
/// even if its creator is pinned to one.
std::thread start_thread(const char* name, std::function<void()> body);

std::size_t page_size();

enum class Protection : std::uint8_t { none, read, read_write, read_execute };

/// Address space whose pages cost nothing until touched; null on failure.
void* reserve_pages(std::size_t bytes, Protection protection);
/// Returns the memory behind reserved pages to the system, and keeps their addresses.
void replace_pages(void* pages, std::size_t bytes, Protection protection) noexcept;
bool protect_pages(void* pages, std::size_t bytes, Protection protection) noexcept;
bool is_mapped(const void* memory, std::size_t bytes) noexcept;
void prefer_huge_pages(void* pages, std::size_t bytes) noexcept;
void unmap_pages(void* pages, std::size_t bytes) noexcept;

/// Offers each memory fault's address to `explain`. If that returns true, the fault kills the
/// process; any other goes to the handler that was there before. It is called once.
void intercept_faults(bool (*explain)(void* address));

/// Host memory aligned to 256 bytes, on huge pages if it is large; null on failure.
void* allocate_host(std::size_t bytes) noexcept;
void free_host(void* memory, std::size_t bytes) noexcept;

/// Tells the processor that this is a spin loop.
inline void pause() noexcept {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Asks for the cache lines of an object that this thread will soon write, and of the `header`
/// bytes before it.
template <class T>
void prefetch_to_write(const T* object, std::size_t header = 0) noexcept {
  const char* const first = reinterpret_cast<const char*>(object) - header;
  const std::size_t last = header + sizeof(T) - 1;
  // The last byte is asked for too, since the first need not start a line.
  for (std::size_t offset = 0; offset < last + 64; offset += 64) {
    const char* line = first + std::min(offset, last);
#if defined(__x86_64__)
    asm volatile("prefetchw %0" : : "m"(*line));  // the builtin needs a -march that has it
#else
    __builtin_prefetch(line, 1);
#endif
  }
}

/// Round to nearest, with subnormals and without traps, while it lives. Whichever thread computes
/// an item then gives the same bits, even in a program linked with -ffast-math.
class StandardFloatMode {
 public:
  StandardFloatMode() noexcept : saved_(read()) {
    if ((saved_ & controls) != standard) {
      write((saved_ & ~controls) | standard);
    }
  }
  ~StandardFloatMode() {
    if ((saved_ & controls) != standard) {
      write(saved_);
    }
  }
  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;

 private:
#if defined(__x86_64__)
  using Word = unsigned;
  static constexpr Word controls = 0xffc0;  // MXCSR, less its status flags
  static constexpr Word standard = 0x1f80;
  static Word read() noexcept { return __builtin_ia32_stmxcsr(); }
  static void write(Word word) noexcept { __builtin_ia32_ldmxcsr(word); }
#elif defined(__aarch64__)
  using Word = std::uint64_t;
  static constexpr Word controls = 0x03c09f00;  // FPCR: default NaN, flush, rounding and traps
  static constexpr Word standard = 0;
  static Word read() noexcept {
    Word word = 0;
    asm volatile("mrs %0, fpcr" : "=r"(word));
    return word;
  }
  static void write(Word word) noexcept { asm volatile("msr fpcr, %0" : : "r"(word)); }
#else
  using Word = unsigned;
  static constexpr Word controls = 0;
  static constexpr Word standard = 0;
  static Word read() noexcept { return 0; }
  static void write(Word /*word*/) noexcept {}
#endif
  Word saved_;
};

}  // namespace shoal::platform
