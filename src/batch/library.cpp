#include "batch/library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstring>

// The handler of the program, or else of its BLAS. MKL's serves `mkl_set_xerbla` too.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void xerbla(const char*, const int*, std::size_t);
// NOLINTNEXTLINE(readability-identifier-naming)
[[gnu::weak, gnu::visibility("default")]] void xerbla_(const char*, const int*, std::size_t);
}

namespace shoal::batch {
namespace {

constinit std::atomic<const detail::BatchEntries*> loaded{nullptr};

// By its whole path, since a sanitizer's dlopen would not search this library's run path.
[[gnu::noinline]] const detail::BatchEntries* load(const char* routine) {
  Dl_info info{};
  void* self = nullptr;
  std::array<char, PATH_MAX + sizeof("/" SHOAL_SONAME)> path{};
  dladdr1(&loaded, &info, &self, RTLD_DL_LINKMAP);
  dlinfo(self, RTLD_DI_ORIGIN, path.data());
  std::memcpy(path.data() + std::strlen(path.data()), "/" SHOAL_SONAME, sizeof("/" SHOAL_SONAME));
  void* const library = dlopen(path.data(), RTLD_NOW | RTLD_LOCAL);
  const void* const found =
      library != nullptr ? dlsym(library, detail::batch_entries_symbol) : nullptr;
  if (found == nullptr) {
    std::fprintf(stderr, "shoal: %s failed: %s\n", routine, dlerror());
  }
  return loaded = static_cast<const detail::BatchEntries*>(found);
}

const detail::BatchEntries* entries(const char* routine) {
  const detail::BatchEntries* const known = loaded;
  return known != nullptr ? known : load(routine);
}

void report(const char* routine, int place) {
  if (place == 0) {
    return;
  }
  if (auto* const handler = xerbla != nullptr ? xerbla : xerbla_) {
    handler(routine, &place, std::strlen(routine));
  } else {
    std::fprintf(stderr, "shoal: Parameter %d was incorrect on entry to %s.\n", place, routine);
  }
}

}  // namespace

void run(const detail::BatchBlasCall& call) {
  if (const detail::BatchEntries* const library = entries(call.name)) {
    report(call.name, library->blas(call));
  }
}

void run(const detail::BatchLuCall& call) {
  if (const detail::BatchEntries* const library = entries(call.name)) {
    report(call.name, library->lu(call));
  } else if (call.wide) {
    std::fill_n(static_cast<std::int64_t*>(call.info), call.count, detail::batch_failure);
  } else {
    std::fill_n(static_cast<std::int32_t*>(call.info), call.count, detail::batch_failure);
  }
}

}  // namespace shoal::batch
