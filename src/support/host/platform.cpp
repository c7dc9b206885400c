#include "support/host/platform.hpp"

#include "support/asan.hpp"
#include "support/fork.hpp"
#include "support/host/cgroup.hpp"
#include "support/host/host_cache.hpp"
#include "support/host/host_memory.hpp"
#include "support/text.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __linux__
#include <sched.h>
#include <sys/auxv.h>
#endif
#ifdef __APPLE__
#include <mach/mach.h>
#include <sys/sysctl.h>
#endif
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <system_error>
#include <utility>

namespace shoal::platform {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

#ifdef __linux__
// Room for the 8192 CPUs that the kernel can be built for.
using CpuMask = std::array<cpu_set_t, 8>;

constinit std::atomic<const CpuMask*> mask_before_binding{nullptr};

// When OpenMP pins its threads it pins the main one too, and only its places tell what was there.
// They are read once, before Shoal has any thread: dlsym waits for whoever is inside dlopen.
struct OpenMpPlaces {
  CpuMask mask{};

  OpenMpPlaces() {
    if (!environment("OMP_PROC_BIND") && !environment("OMP_PLACES") &&
        !environment("GOMP_CPU_AFFINITY")) {
      return;
    }
    auto* places = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_num_places"));
    auto* size = reinterpret_cast<int (*)(int)>(dlsym(RTLD_DEFAULT, "omp_get_place_num_procs"));
    auto* list =
        reinterpret_cast<void (*)(int, int*)>(dlsym(RTLD_DEFAULT, "omp_get_place_proc_ids"));
    for (int place = 0; places != nullptr && size != nullptr && list != nullptr && place < places();
         ++place) {
      std::vector<int> cpus(size(place));
      list(place, cpus.data());
      for (const int cpu : cpus) {
        CPU_SET_S(cpu, sizeof mask, mask.data());
      }
    }
  }
};

// The main thread's mask stands for the process's: the calling thread may have been pinned.
std::optional<CpuMask> process_mask() {
  if (const CpuMask* kept = mask_before_binding.load()) {
    return *kept;
  }
  CpuMask mask{};
  if (sched_getaffinity(getpid(), sizeof mask, mask.data()) != 0) {
    return std::nullopt;
  }
  CPU_OR_S(sizeof mask, mask.data(), mask.data(), immortal<OpenMpPlaces>().mask.data());
  return mask;
}
#endif

#ifdef __APPLE__
template <class T>
std::optional<T> system_value(const char* name) {
  T value{};
  std::size_t size = sizeof value;
  return sysctlbyname(name, &value, &size, nullptr, 0) == 0 ? std::optional(value) : std::nullopt;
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

void* map(std::size_t bytes, int protection, int flags, void* at = nullptr) noexcept {
  void* pages = mmap(at, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return pages == MAP_FAILED ? nullptr : pages;
}

int flags_of(Protection protection) {
  switch (protection) {
    case Protection::none: break;
    case Protection::read: return PROT_READ;
    case Protection::read_write: return PROT_READ | PROT_WRITE;
    case Protection::read_execute: return PROT_READ | PROT_EXEC;
  }
  return PROT_NONE;
}

void leave_out_of_dumps([[maybe_unused]] void* pages, [[maybe_unused]] std::size_t bytes) noexcept {
#ifdef __linux__
  madvise(pages, bytes, MADV_DONTDUMP);
#endif
}

struct EarlierHandler {
  int signal;
  struct sigaction action;
};
// A protected page gives the first on Linux, and the second on macOS.
constinit std::array<EarlierHandler, 2> earlier_handlers{{{SIGSEGV, {}}, {SIGBUS, {}}}};
using Explainer = bool (*)(void*);
constinit Explainer fault_explainer = nullptr;

void on_fault(int signal, siginfo_t* info, void* context) {
  struct sigaction& stored = earlier_handlers[signal == SIGSEGV ? 0 : 1].action;
  const struct sigaction earlier = stored;
  const bool sent = info->si_code <= 0;  // by kill(), which macOS does not tell
  const bool has_function = earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN;
  if (sent && earlier.sa_handler == SIG_IGN) {
    return;
  }
  if ((!sent && fault_explainer(info->si_addr)) || !has_function) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);  // the access might succeed if it were repeated
    return;
  }
  if ((earlier.sa_flags & SA_RESETHAND) != 0) {
    stored.sa_handler = SIG_DFL;
  }
  (earlier.sa_flags & SA_SIGINFO) != 0 ? earlier.sa_sigaction(signal, info, context)
                                       : earlier.sa_handler(signal);
}

std::size_t whole_pages(std::size_t bytes) {
  return (bytes + page_size() - 1) / page_size() * page_size();
}

// AddressSanitizer puts red zones around what malloc gives, and none around a mapping.
std::size_t red_zone() { return asan::active() ? page_size() : 0; }

}  // namespace

std::vector<int> process_cpus() {
  std::vector<int> cpus;
#ifdef __linux__
  const auto mask = process_mask();
  for (int cpu = 0; mask && cpu < static_cast<int>(8 * sizeof *mask); ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof *mask, mask->data())) {
      cpus.push_back(cpu);
    }
  }
#endif
  return cpus;
}

void keep_process_cpus() {
#ifdef __linux__
  const SetupLock lock;
  if (const auto mask = process_mask(); mask && mask_before_binding.load() == nullptr) {
    mask_before_binding.store(new CpuMask(*mask));
  }
#endif
}

std::optional<int> cpu_quota() { return cgroup::cpu_limit("/"); }

int usable_cpus() {
  const auto listed = static_cast<int>(process_cpus().size());
  const int cpus = listed > 0 ? listed : static_cast<int>(std::thread::hardware_concurrency());
  return std::max(1, std::min(cpus, cpu_quota().value_or(cpus)));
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
#elif defined(__APPLE__)
  if (const auto brand = system_value<std::array<char, 256>>("machdep.cpu.brand_string")) {
    return brand->data();
  }
#endif
  return cpu_architecture() + " processor";
}

std::string cpu_architecture() {
  utsname system{};
  uname(&system);
  return system.machine;
}

CpuFeatures cpu_features() {
  [[maybe_unused]] const auto bit = [](std::uint64_t word, unsigned i) {
    return ((word >> i) & 1U) != 0;
  };
#if defined(__x86_64__)
  enum Register : std::uint8_t { eax, ebx, ecx, edx };
  const auto leaf7 = [](unsigned subleaf) {
    std::array<unsigned, 4> words{};
    __get_cpuid_count(7, subleaf, &words[eax], &words[ebx], &words[ecx], &words[edx]);
    return words;
  };
  const auto first = leaf7(0);
  const auto second = first[eax] >= 1 ? leaf7(1) : std::array<unsigned, 4>{};
  __builtin_cpu_init();
  const bool avx512 = __builtin_cpu_supports("avx512f");  // which the system must have enabled
  return {.matrix_units = bit(first[edx], 24),            // AMX-TILE
          .fp16 = avx512 && bit(first[edx], 23),          // AVX512-FP16
          .bf16 = avx512 && bit(second[eax], 5),          // AVX512-BF16
          .int8 = (avx512 && bit(first[ecx], 11)) || bit(second[eax], 4)};  // AVX512- or AVX-VNNI
#elif defined(__aarch64__) && defined(__linux__)
  const std::uint64_t first = getauxval(AT_HWCAP);
  const std::uint64_t second = getauxval(AT_HWCAP2);
  return {.matrix_units = bit(second, 23),  // SME
          .fp16 = bit(first, 10),           // ASIMDHP
          .bf16 = bit(second, 14),          // BF16
          .int8 = bit(first, 20)};          // ASIMDDP
#elif defined(__APPLE__)
  const auto has = [](const char* name) { return system_value<int>(name).value_or(0) != 0; };
  // Those before SME have matrix units too, but do not say so.
  return {.matrix_units = has("hw.optional.arm.FEAT_SME") ? std::optional(true) : std::nullopt,
          .fp16 = has("hw.optional.arm.FEAT_FP16"),
          .bf16 = has("hw.optional.arm.FEAT_BF16"),
          .int8 = has("hw.optional.arm.FEAT_DotProd")};
#else
  return {};
#endif
}

MemoryInfo memory() {
#ifdef __APPLE__
  const mach_port_t host = mach_host_self();
  vm_statistics64_data_t pages{};
  mach_msg_type_number_t words = HOST_VM_INFO64_COUNT;
  const bool known =
      host_statistics64(host, HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &words) ==
      KERN_SUCCESS;
  mach_port_deallocate(mach_task_self(), host);
  const Index free =
      (Index{pages.free_count} + pages.inactive_count) * static_cast<Index>(vm_kernel_page_size);
  return {known ? std::optional(free) : std::nullopt, system_value<Index>("hw.memsize"), true};
#else
  return host_memory("/");
#endif
}

int process_id() { return getpid(); }

std::thread start_thread(const char* name, std::function<void()> body) {
#ifdef __linux__
  immortal<OpenMpPlaces>();  // here, where running out of memory can be reported
#endif
  const BlockedSignals inherited;
  const auto run = [name, body = std::move(body)] {
#ifdef __linux__
    pthread_setname_np(pthread_self(), name);
    if (const auto mask = process_mask()) {
      sched_setaffinity(0, sizeof *mask, mask->data());
    }
#else
    pthread_setname_np(name);
#endif
    body();
  };
  try {
    return std::thread(run);
  } catch (const std::system_error&) {  // perhaps there was no room for its stack
    host_cache::trim(host_cache::Reach::plain);
  }
  return std::thread(run);
}

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

void* reserve_pages(std::size_t bytes, Protection protection) {
  void* pages = map(bytes, PROT_NONE, MAP_NORESERVE);
  if (pages == nullptr) {
    return nullptr;
  }
  leave_out_of_dumps(pages, bytes);
  // Linux joins neighbouring mappings only if they descend from one that was written to.
  if (protect_pages(pages, bytes, Protection::read_write)) {
    *static_cast<volatile char*>(pages) = 0;
    if (protect_pages(pages, bytes, protection)) {
      return pages;
    }
  }
  unmap_pages(pages, bytes);
  return nullptr;
}

void replace_pages(void* pages, std::size_t bytes, Protection protection) noexcept {
  if (map(bytes, flags_of(protection), MAP_NORESERVE | MAP_FIXED, pages) != nullptr) {
    leave_out_of_dumps(pages, bytes);
  }
}

bool protect_pages(void* pages, std::size_t bytes, Protection protection) noexcept {
  return mprotect(pages, bytes, flags_of(protection)) == 0;
}

bool is_mapped(const void* memory, std::size_t bytes) noexcept {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(memory) % page_size();
  auto* pages = const_cast<char*>(static_cast<const char*>(memory)) - lead;
  return msync(pages, lead + bytes, MS_ASYNC) == 0 || errno != ENOMEM;
}

void prefer_huge_pages([[maybe_unused]] void* pages, [[maybe_unused]] std::size_t bytes) noexcept {
#ifdef __linux__
  madvise(pages, bytes, MADV_HUGEPAGE);
#endif
}

void intercept_faults(bool (*explain)(void* address)) {
  fault_explainer = explain;
  for (EarlierHandler& earlier : earlier_handlers) {
    sigaction(earlier.signal, nullptr, &earlier.action);
    struct sigaction action = earlier.action;
    action.sa_sigaction = on_fault;
    action.sa_flags =
        SA_SIGINFO | SA_ONSTACK | (earlier.action.sa_flags & (SA_NODEFER | SA_RESTART));
    sigaction(earlier.signal, &action, nullptr);
  }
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
  const std::size_t zone = red_zone();
  auto* pages =
      static_cast<std::byte*>(map(bytes + 2 * zone + huge_page, PROT_READ | PROT_WRITE, 0));
  if (pages == nullptr) {
    return nullptr;
  }
  const std::size_t lead =
      (huge_page - reinterpret_cast<std::uintptr_t>(pages + zone) % huge_page) % huge_page;
  std::byte* const memory = pages + lead + zone;
  unmap_pages(pages, lead);
  unmap_pages(memory + bytes + zone, huge_page - lead);
  prefer_huge_pages(memory, bytes);
  if (zone > 0) {
    asan::poison(memory - zone, zone);
    asan::poison(memory + bytes, zone);
  }
  return memory;
}

void free_host(void* memory, std::size_t bytes) noexcept {
  if (bytes < huge_page) {
    std::free(memory);
    return;
  }
  const std::size_t zone = red_zone();
  std::byte* const pages = static_cast<std::byte*>(memory) - zone;
  bytes = whole_pages(bytes) + 2 * zone;
  if (zone > 0) {
    asan::unpoison(pages, bytes);
  }
  unmap_pages(pages, bytes);
}

}  // namespace shoal::platform
