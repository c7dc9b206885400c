#pragma once

// g++ calls no hook for these three, so a watched unit reads this first and gets those of
// hooks.cpp.

#include <cstddef>

extern "C" {
void* memcpy(void*, const void*, std::size_t) noexcept asm("__tsan_memcpy");
void* memmove(void*, const void*, std::size_t) noexcept asm("__tsan_memmove");
void* memset(void*, int, std::size_t) noexcept asm("__tsan_memset");
}
