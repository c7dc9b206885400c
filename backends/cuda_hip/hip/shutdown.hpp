#pragma once

// At exit HIP takes its static objects apart before the user's older ones go, and a call after that
// uses freed memory. So a handler that runs just before waits for the cards, and from then on each
// call fails as CUDA's do, without reaching HIP.
namespace shoal::hip {

bool runtime_is_up() noexcept;

}  // namespace shoal::hip
