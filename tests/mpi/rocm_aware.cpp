// Preloaded, it makes any MPI behave as Open MPI 5.0 does with AMD's cards: it claims to take their
// memory, and faults if it has to reduce some.

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming)

extern "C" int MPIX_Query_rocm_support() { return 1; }

// A handle is an int in one MPI and a pointer in the other, and either passes through as a pointer.
extern "C" int MPI_Allreduce(const void* from, void* to, int count, void* type, void* operation,
                             void* ranks) {
  if (void* const runtime = dlopen(HIP_DOUBLE, RTLD_NOW | RTLD_NOLOAD)) {
    auto* const is_on_card =
        reinterpret_cast<bool (*)(const void*)>(dlsym(runtime, "gpu_double_is_on_card"));
    if (is_on_card(from) || is_on_card(to)) {
      std::fputs("MPI_Allreduce was given the memory of an AMD card\n", stderr);
      std::abort();
    }
  }
  return reinterpret_cast<decltype(&MPI_Allreduce)>(dlsym(RTLD_NEXT, "MPI_Allreduce"))(
      from, to, count, type, operation, ranks);
}

// NOLINTEND(readability-identifier-naming)
