#pragma once

// At exit a vendor's runtime and its libraries take their static objects apart before the user's
// older ones go, and a call after that is undefined. So a handler that runs just before waits for
// the cards, and from then on each call fails without reaching the vendor's code.
namespace shoal::SHOAL_VENDOR {

bool runtime_is_up() noexcept;
/// BLAS, the solver and the sparse library are loaded after the runtime, so they go down before it.
bool libraries_are_up() noexcept;

/// To be called after a first use of the runtime, which may have made static objects.
void get_ahead_at_exit();
/// The same for one of the libraries.
void get_ahead_of_libraries();
/// The handlers will wait for this card.
void wait_at_exit_for(int index);

}  // namespace shoal::SHOAL_VENDOR

// The test double defines the runtime's functions, so it takes their plain names.
#ifndef SHOAL_GUARDED
#define SHOAL_GUARDED(function)                                                                    \
  [](auto... given) {                                                                              \
    return ::shoal::SHOAL_VENDOR::runtime_is_up() ? function(given...) : cudaErrorCudartUnloading; \
  }
#endif
