#include "support/asan.hpp"

#ifdef __APPLE__
#include <dlfcn.h>

// Apple's linker refuses a weak symbol that no library on its command line defines.
const shoal::asan::Marking shoal::asan::poison =
    reinterpret_cast<Marking>(dlsym(RTLD_DEFAULT, "__asan_poison_memory_region"));
const shoal::asan::Marking shoal::asan::unpoison =
    reinterpret_cast<Marking>(dlsym(RTLD_DEFAULT, "__asan_unpoison_memory_region"));
#else
// NOLINTBEGIN(readability-identifier-naming): the names are the sanitizer's
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __asan_poison_memory_region(
    const volatile void* memory, std::size_t bytes);
[[gnu::weak, gnu::visibility("default")]] void __asan_unpoison_memory_region(
    const volatile void* memory, std::size_t bytes);
}
// NOLINTEND(readability-identifier-naming)

const shoal::asan::Marking shoal::asan::poison = __asan_poison_memory_region;
const shoal::asan::Marking shoal::asan::unpoison = __asan_unpoison_memory_region;
#endif
