#pragma once

#include <shoal/index.hpp>

#include <compare>
#include <optional>
#include <string>
#include <vector>

// What a device says of itself. What it cannot report is `std::nullopt`, never 0 or a guess.
namespace shoal {

/// A GPU's generation, such as {8, 6}. Ordered.
struct ComputeCapability {
  int major = 0;  ///< The 8 of 8.6.
  int minor = 0;  ///< The 6 of 8.6.

  /// Both as one number, such as 86.
  [[nodiscard]] constexpr int number() const noexcept { return 10 * major + minor; }

  /// Whether both parts are equal. nvcc does not derive it from the ordering.
  friend constexpr bool operator==(const ComputeCapability&, const ComputeCapability&) = default;
  /// Orders by `major`, then by `minor`.
  friend constexpr auto operator<=>(const ComputeCapability&, const ComputeCapability&) = default;
};

/// The properties that never change.
struct DeviceInfo {
  std::string name;                                     ///< The product's name.
  std::optional<std::string> architecture;              ///< Such as "x86_64" or "sm_90".
  std::optional<ComputeCapability> compute_capability;  ///< Of a GPU that has one.
  std::optional<int> multiprocessors;                   ///< On a CPU, the cores that may be used.
  std::optional<int> warp_size;                         ///< Threads that run in lockstep.
  std::optional<int> warps_per_multiprocessor;          ///< How many can be resident at once.
  std::optional<int> max_threads_per_block;             ///< In one launch.
  std::optional<Index> shared_memory_per_block;         ///< In bytes.
  std::optional<bool> matrix_units;                     ///< Tensor cores, AMX and their like.
  /// The bytes to which an allocation of over 1 MiB is rounded up.
  std::optional<Index> allocation_granularity;
  std::optional<std::string> pci_bus_id;  ///< Such as "0000:83:00.0".
  std::optional<std::string> driver;      ///< The versions of a GPU's software, for people to read.
  /// The kernels that run BLAS: on `cpu` and `sim`, "avx512", "avx2", "neon" or "baseline".
  std::string kernels;
  /// How many host threads compute for this device at once, if it computes on the host.
  std::optional<int> threads;

  /// The warps that can be resident on all multiprocessors together.
  [[nodiscard]] std::optional<int> total_warps() const noexcept {
    if (!multiprocessors || !warps_per_multiprocessor) {
      return std::nullopt;
    }
    return *multiprocessors * *warps_per_multiprocessor;
  }
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"  // g++ takes the enumerator bf16 to hide the type
/// The number formats that `Device::support` answers for.
enum class Precision {
  fp64,  ///< IEEE binary64.
  fp32,  ///< IEEE binary32.
  fp16,  ///< IEEE binary16.
  bf16,  ///< bfloat16.
  fp8,   ///< The 8-bit floating-point formats.
  int8,  ///< 8-bit integers.
};

#pragma GCC diagnostic pop

/// How well a device's hardware computes in a format.
enum class Support {
  none,         ///< Not at all.
  runs,         ///< Correctly, but through a wider format or at a small part of its rate.
  accelerated,  ///< With vector, dot-product or matrix instructions made for it.
};

/// A device's memory at this moment, in bytes.
struct MemoryInfo {
  std::optional<Index> free;   ///< Not counting what Shoal's pools have cached.
  std::optional<Index> total;  ///< On the host, within the container's limit.
  /// Whether more than is free can be had, at the price of paging.
  bool oversubscribes = false;
};

/// The verdict of `Device::estimate_fit`.
enum class Fit {
  yes,             ///< They should fit.
  oversubscribed,  ///< They exceed what is free, but the system will page rather than refuse.
  no,              ///< They will not fit.
  unknown,         ///< The device does not tell what is free.
};

/// Whether some allocations would succeed now. Others may take the memory first.
struct FitEstimate {
  Fit fit = Fit::unknown;          ///< The verdict.
  Index needed = 0;                ///< Their bytes, once each is rounded up.
  std::optional<Index> available;  ///< What is free or cached, within the pool's limit.
};

/// The part of the host that is closest to a device, by the operating system's numbers.
struct Locality {
  std::optional<int> numa_node;  ///< Unknown if there are several that are equally close.
  std::vector<int> cpus;         ///< In rising order; empty if unknown.
};

}  // namespace shoal
