// These loops are the yardstick for the library's kernels, so they share nothing with them: they
// are plain vector extensions, compiled once for each instruction set.
#include "measure/host_loops.hpp"

#include <cstddef>
#include <cstring>

namespace shoal::measure {
namespace {

// Enough independent chains to hide the latency of every multiply-add unit, and few enough to stay
// in registers.
#if defined(__aarch64__)
constexpr int chains = 24;
#else
constexpr int chains = 14;
#endif

template <class T, std::size_t Bytes>
struct Simd {
  using Vector [[gnu::vector_size(Bytes)]] = T;
};

template <class Real, std::size_t Bytes>
[[gnu::always_inline]] inline void multiply_add_in(Index steps) {
  using Vector = typename Simd<Real, Bytes>::Vector;
  // Volatile at both ends, so that the compiler can neither fold the loop nor drop it. The rate is
  // so small that no sum ever grows.
  volatile Real opaque = 0x1p-60F;
  const Vector rate = Vector{} + opaque;

  Vector sums[chains];  // std::array would drop the vector attribute
#pragma GCC unroll 32
  for (Vector& sum : sums) {
    sum = Vector{} + opaque + 1;
  }
  for (Index step = 0; step < steps; ++step) {
#pragma GCC unroll 32
    for (Vector& sum : sums) {
      sum += sum * rate;
    }
  }
  Vector total{};
#pragma GCC unroll 32
  for (const Vector& sum : sums) {
    total += sum;
  }
  for (std::size_t lane = 0; lane < Bytes / sizeof(Real); ++lane) {
    opaque = total[lane];
  }
}

template <std::size_t Bytes>
[[gnu::always_inline]] inline void multiply_add(bool single, Index steps) {
  if (single) {
    multiply_add_in<float, Bytes>(steps);
  } else {
    multiply_add_in<double, Bytes>(steps);
  }
}

template <std::size_t Bytes>
[[gnu::always_inline]] inline void stream(const Line* a, const Line* b, Line* c, Index count) {
  using Vector = typename Simd<std::uint64_t, Bytes>::Vector;
  constexpr std::size_t lanes = Bytes / sizeof(std::uint64_t);
  // Reading `a` a second time moves nothing, and keeps a branch out of the loop.
  const Line* second = b != nullptr ? b : a;
  for (Index i = 0; i < count; ++i) {
#pragma GCC unroll 4
    for (std::size_t word = 0; word < sizeof(Line) / sizeof(std::uint64_t); word += lanes) {
      Vector x;
      Vector y;
      Vector z;
      std::memcpy(&x, &a[i].words[word], Bytes);
      std::memcpy(&y, &second[i].words[word], Bytes);
      std::memcpy(&z, &c[i].words[word], Bytes);
      z += x + y;
      std::memcpy(&c[i].words[word], &z, Bytes);
    }
  }
}

constexpr double flops_per_step(int vector_bytes) {
  return 2.0 * chains * vector_bytes / sizeof(double);
}

void multiply_add_baseline(bool single, Index steps) { multiply_add<16>(single, steps); }
void stream_baseline(const Line* a, const Line* b, Line* c, Index n) { stream<16>(a, b, c, n); }

#if defined(__x86_64__)
[[gnu::target("avx2,fma")]] void multiply_add_avx2(bool single, Index steps) {
  multiply_add<32>(single, steps);
}
[[gnu::target("avx2")]] void stream_avx2(const Line* a, const Line* b, Line* c, Index n) {
  stream<32>(a, b, c, n);
}
[[gnu::target("avx512f")]] void multiply_add_avx512(bool single, Index steps) {
  multiply_add<64>(single, steps);
}
[[gnu::target("avx512f")]] void stream_avx512(const Line* a, const Line* b, Line* c, Index n) {
  stream<64>(a, b, c, n);
}
#endif

}  // namespace

HostLoops host_loops([[maybe_unused]] std::string_view kernels) {
#if defined(__x86_64__)
  if (kernels == "avx512") {
    return {multiply_add_avx512, flops_per_step(64), stream_avx512};
  }
  if (kernels == "avx2") {
    return {multiply_add_avx2, flops_per_step(32), stream_avx2};
  }
#endif
  // On Arm the baseline is NEON.
  return {multiply_add_baseline, flops_per_step(16), stream_baseline};
}

}  // namespace shoal::measure
