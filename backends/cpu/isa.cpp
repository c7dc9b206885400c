#include "cpu/isa.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <array>
#include <string>

namespace shoal::cpu {
namespace {

constexpr std::array widest_first{Isa::avx512, Isa::avx2, Isa::neon, Isa::baseline};

bool can_run(Isa isa) {
  if (kernel_set<float>(isa) == nullptr) {
    return false;
  }
#ifdef __x86_64__
  __builtin_cpu_init();  // a static object's constructor may get here before libgcc's has run
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  if (isa == Isa::avx512) {
    return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  }
  if (isa == Isa::avx2) {
    return avx2;
  }
#endif
  return true;
}

}  // namespace

const char* name_of(Isa isa) {
  switch (isa) {
    case Isa::avx512: return "avx512";
    case Isa::avx2: return "avx2";
    case Isa::neon: return "neon";
    case Isa::baseline: break;
  }
  return "baseline";
}

Isa choose_isa() {
  const auto wanted = environment("SHOAL_CPU_ISA");
  if (!wanted) {
    return *std::ranges::find_if(widest_first, can_run);
  }
  const auto* const isa = std::ranges::find(widest_first, lower_case(*wanted), name_of);
  if (isa == widest_first.end()) {
    throw InvalidArgument(
        formatted("SHOAL_CPU_ISA is \"{}\", but must be avx512, avx2, neon or baseline", *wanted));
  }
  if (!can_run(*isa)) {
    std::string available;
    for (const Isa other : widest_first) {
      if (can_run(other)) {
        available.append(available.empty() ? "" : ", ").append(name_of(other));
      }
    }
    throw Unavailable(
        formatted("SHOAL_CPU_ISA is \"{}\", but this processor has only: {}", *wanted, available));
  }
  return *isa;
}

}  // namespace shoal::cpu
