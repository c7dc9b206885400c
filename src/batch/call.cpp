#include "batch/call.hpp"

#include <shoal/blaspp/queue.hpp>

#include <cstdio>
#include <cstring>
#include <exception>

// The handler of the program, or else of its BLAS. MKL's serves `mkl_set_xerbla` too.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void xerbla(const char*, const int*, std::size_t);
[[gnu::weak, gnu::visibility("default")]] void xerbla_(  // NOLINT(readability-identifier-naming)
    const char*, const int*, std::size_t);
}

namespace shoal::batch {

void compute(const detail::Call& call) {
  detail::submit(blaspp::detail::host_queue().base(), call);
}

bool attempt(const char* routine, detail::FunctionRef<> body) noexcept {
  try {
    body();
    return true;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "shoal: %s failed: %s\n", routine, error.what());
    return false;
  }
}

bool Parameters::report(const char* routine) const {
  if (wrong_ == 0) {
    return false;
  }
  if (auto* const handler = xerbla != nullptr ? xerbla : xerbla_) {
    handler(routine, &wrong_, std::strlen(routine));
  } else {
    std::fprintf(stderr, "shoal: Parameter %d was incorrect on entry to %s.\n", wrong_, routine);
  }
  return true;
}

}  // namespace shoal::batch
