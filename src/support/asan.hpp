#pragma once

#include <cstddef>

// AddressSanitizer's interface. It is looked up in the running program, so it also works where only
// the program was built with the sanitizer.
namespace shoal::asan {

using Marking = void (*)(const volatile void* memory, std::size_t bytes);

/// Makes any access to the memory an error. Null in a program without the sanitizer.
extern const Marking poison;
/// Undoes that.
extern const Marking unpoison;

inline bool active() noexcept { return poison != nullptr; }

}  // namespace shoal::asan
