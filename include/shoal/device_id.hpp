#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/index.hpp>

#include <climits>
#include <compare>
#include <cstddef>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

namespace shoal {

/// The backends.
enum class DeviceType {
  cpu,        ///< Vectorised kernels on a pool of threads.
  reference,  ///< Plain loops on one thread.
  sim,        ///< A simulated discrete GPU.
  cuda,       ///< NVIDIA's GPUs.
  hip,        ///< AMD's GPUs.
  sycl,       ///< What a SYCL runtime offers, such as Intel's GPUs.
  metal,      ///< Apple's GPUs.
};

/// Names a device, whether or not this machine has it. Ordered and hashable.
struct DeviceId {
  DeviceType type = DeviceType::cpu;  ///< The backend.
  int index = 0;                      ///< The position among that backend's devices.

  /// `cpu:0`.
  constexpr DeviceId() noexcept = default;
  /// An index too large for `int` saturates, so it never names another device by accident.
  constexpr DeviceId(DeviceType device_type, AnyIndex device_index = 0) noexcept
      : type(device_type),
        index(device_index > INT_MAX   ? INT_MAX
              : device_index < INT_MIN ? INT_MIN
                                       : static_cast<int>(device_index)) {}

  /// @{
  /// The id of that backend's device `i`.
  static constexpr DeviceId cpu(AnyIndex i = 0) noexcept { return {DeviceType::cpu, i}; }
  static constexpr DeviceId reference(AnyIndex i = 0) noexcept {
    return {DeviceType::reference, i};
  }
  static constexpr DeviceId sim(AnyIndex i = 0) noexcept { return {DeviceType::sim, i}; }
  static constexpr DeviceId cuda(AnyIndex i = 0) noexcept { return {DeviceType::cuda, i}; }
  static constexpr DeviceId hip(AnyIndex i = 0) noexcept { return {DeviceType::hip, i}; }
  static constexpr DeviceId sycl(AnyIndex i = 0) noexcept { return {DeviceType::sycl, i}; }
  static constexpr DeviceId metal(AnyIndex i = 0) noexcept { return {DeviceType::metal, i}; }
  /// @}

  /// The same, with the backend as a template argument.
  template <DeviceType Type>
  static constexpr DeviceId of(AnyIndex i = 0) noexcept {
    return {Type, i};
  }

  /// Reads "cuda:1" in any letter case; "cuda" is index 0 and "rocm" is "hip".
  /// Throws `InvalidArgument` for anything else.
  SHOAL_API static DeviceId parse(std::string_view name);

  /// Whether both name one device. nvcc does not derive it from the ordering.
  friend constexpr bool operator==(const DeviceId&, const DeviceId&) = default;
  /// Orders by type, then by index.
  friend constexpr auto operator<=>(const DeviceId&, const DeviceId&) = default;
};

/// The backend's name, such as "cuda".
SHOAL_API std::string to_string(DeviceType type);
/// The device's name, such as "cuda:0".
SHOAL_API std::string to_string(DeviceId id);
/// Prints `to_string(type)`.
SHOAL_API std::ostream& operator<<(std::ostream& out, DeviceType type);
/// Prints `to_string(id)`.
SHOAL_API std::ostream& operator<<(std::ostream& out, DeviceId id);

}  // namespace shoal

/// Lets a `DeviceId` be the key of an unordered container.
template <>
struct std::hash<shoal::DeviceId> {
  /// The hash.
  std::size_t operator()(shoal::DeviceId id) const noexcept {
    return (static_cast<std::size_t>(id.index) << 4U) ^ static_cast<std::size_t>(id.type);
  }
};
