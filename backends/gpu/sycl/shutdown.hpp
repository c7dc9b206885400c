#pragma once

#include <sycl/sycl.hpp>

// At exit SYCL's runtime and its drivers take their static objects apart before the user's older
// ones go, and a call after that crashes. So a handler that runs just before theirs waits for all
// queues, and from then on SYCL is not called.
namespace shoal::sycl_backend {

bool runtime_is_up() noexcept;

/// To be called after each first use of something, which may have made more of those objects.
void get_ahead_at_exit();

void add_queue(sycl::queue& queue);
void remove_queue(sycl::queue& queue) noexcept;

}  // namespace shoal::sycl_backend
