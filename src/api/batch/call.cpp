#include "api/batch/call.hpp"

#include <shoal/blaspp/queue.hpp>

#include <cstdio>
#include <exception>

const shoal::detail::BatchEntries shoal::detail::batch_entries{batch::run_blas, batch::run_lu};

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

}  // namespace shoal::batch
