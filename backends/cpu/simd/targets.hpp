#pragma once

// Which of Highway's targets the kernels are compiled for. It comes before any Highway header.
//
// Only Highway's headers are used. Its library would add a dependency at run time, and in 1.0 it
// calibrates a timer while the program loads.

#define HWY_IS_DEBUG_BUILD 0  // its assertions call into that library
#define HWY_COMPILE_ALL_ATTAINABLE
// The baseline has to hold a complex number in a vector, so HWY_SCALAR cannot serve. The GCC bug
// behind this switch needs strict aliasing, which the kernels are compiled without.
#define HWY_BROKEN_EMU128 0
#ifdef SHOAL_BASELINE_ONLY  // this and the next shorten builds that are only for tests
#define HWY_DISABLED_TARGETS (~HWY_EMU128)
#elif defined(SHOAL_NEON_ONLY)
#define HWY_DISABLED_TARGETS (~SHOAL_HWY_NEON)
#else
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | SHOAL_HWY_NEON | HWY_EMU128))
#endif

// Highway 1.0.4 split NEON in two; the kernels need no cryptography.
#if __has_include(<hwy/timer.h>)
#define SHOAL_HWY_NEON HWY_NEON_WITHOUT_AES
#define SHOAL_HWY_NEON_NAMESPACE N_NEON_WITHOUT_AES
#else
#define SHOAL_HWY_NEON HWY_NEON
#define SHOAL_HWY_NEON_NAMESPACE N_NEON
#endif

/// Returns the address of one target's instance of a name, if the target is of this architecture.
#define SHOAL_RETURN_FOR(isa, wanted, target, ...) \
  if (isa == Isa::wanted) {                        \
    return &target::__VA_ARGS__;                   \
  }
#if defined(__x86_64__) && !defined(SHOAL_BASELINE_ONLY)
#define SHOAL_RETURN_FOR_VECTORS(isa, ...)         \
  SHOAL_RETURN_FOR(isa, avx2, N_AVX2, __VA_ARGS__) \
  SHOAL_RETURN_FOR(isa, avx512, N_AVX3, __VA_ARGS__)
#elif defined(__aarch64__) && !defined(SHOAL_BASELINE_ONLY)
#define SHOAL_RETURN_FOR_VECTORS(isa, ...) \
  SHOAL_RETURN_FOR(isa, neon, SHOAL_HWY_NEON_NAMESPACE, __VA_ARGS__)
#else
#define SHOAL_RETURN_FOR_VECTORS(isa, ...)
#endif
#ifdef SHOAL_NEON_ONLY
#define SHOAL_RETURN_FOR_ISA SHOAL_RETURN_FOR_VECTORS
#else
#define SHOAL_RETURN_FOR_ISA(isa, ...) \
  SHOAL_RETURN_FOR(isa, baseline, N_EMU128, __VA_ARGS__) SHOAL_RETURN_FOR_VECTORS(isa, __VA_ARGS__)
#endif

/// Unrolls a loop with a constant bound in full, so that the arrays it indexes become registers.
#define SHOAL_UNROLL _Pragma("GCC unroll 16")
