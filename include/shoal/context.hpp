#pragma once

#include <shoal/detail/access.hpp>
#include <shoal/detail/export.hpp>
#include <shoal/detail/function.hpp>
#include <shoal/detail/vendor_handles.hpp>
#include <shoal/device.hpp>
#include <shoal/index.hpp>

#include <concepts>
#include <cstdint>

namespace shoal {

namespace backend {
class Stream;
class Workers;
}  // namespace backend

namespace detail {

/// Which body of an operation a device runs.
enum class Target : std::uint8_t { host, reference, cuda, hip, sycl, metal };

enum class Handle : std::uint8_t { stream, blas, sparse, device, commands, encoder };

/// A vendor's buffer, and a number of bytes into it.
struct Place {
  void* buffer = nullptr;
  Index offset = 0;
};

/// Where a body runs.
struct Site {
  Device device;
  const void* queue = nullptr;
  backend::Workers* workers = nullptr;
  backend::Stream* stream = nullptr;
};

class SHOAL_API Context {
 public:
  explicit Context(const Site& site) noexcept : site_(site) {}

  /// The queue's device.
  [[nodiscard]] Device device() const noexcept { return site_.device; }

 protected:
  template <class T>
  [[nodiscard]] T* handle(Handle which) const {
    return static_cast<T*>(untyped_handle(which));
  }
  [[nodiscard]] Place place_of(const void* address) const;
  [[nodiscard]] int worker_count() const noexcept;
  void split(Index count, Index grain, FunctionRef<Index, Index> body) const;

 private:
  [[nodiscard]] void* untyped_handle(Handle which) const;
  Site site_;
};

}  // namespace detail

/// What the body of an operation gets on `cpu`, `reference` and `sim`.
class HostContext : public detail::Context {
 public:
  using Context::Context;
  static constexpr detail::Target target = detail::Target::host;  ///< Its tag.

  /// How many threads `parallel_for` may use.
  [[nodiscard]] int threads() const noexcept { return worker_count(); }

  /// Calls `body(begin, end)` on Shoal's threads, for ranges that cover [0, count) once, and
  /// returns when all have ended. It passes on the first exception.
  template <std::invocable<Index, Index> F>
  void parallel_for(AnyIndex count, F&& body) const {  // NOLINT(*-missing-std-forward)
    parallel_for(count, 1, body);
  }

  /// The same, where a range shorter than `grain` is not worth a thread.
  template <std::invocable<Index, Index> F>
  void parallel_for(AnyIndex count, AnyIndex grain, F&& body) const {  // NOLINT(*-std-forward)
// The body may take any integer type.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
    split(count, grain, [&body](Index begin, Index end) { static_cast<void>(body(begin, end)); });
#pragma GCC diagnostic pop
  }
};

/// A CUDA lane's handles. They are made on first use, set to its stream, and stay Shoal's.
class CudaContext : public detail::Context {
 public:
  using Context::Context;
  static constexpr detail::Target target = detail::Target::cuda;  ///< Its tag.

  /// A `cudaStream_t`.
  auto* stream() const { return handle<CUstream_st>(detail::Handle::stream); }
  /// A `cublasHandle_t`. Throws `Unavailable` without the library.
  auto* blas_handle() const { return handle<cublasContext>(detail::Handle::blas); }
  /// A `cusparseHandle_t`. Throws `Unavailable` without the library.
  auto* sparse_handle() const { return handle<cusparseContext>(detail::Handle::sparse); }
};

/// A HIP lane's handles. They are made on first use, set to its stream, and stay Shoal's.
class HipContext : public detail::Context {
 public:
  using Context::Context;
  static constexpr detail::Target target = detail::Target::hip;  ///< Its tag.

  /// A `hipStream_t`.
  auto* stream() const { return handle<ihipStream_t>(detail::Handle::stream); }
  /// A `rocblas_handle`. Throws `Unavailable` without the library.
  auto* blas_handle() const { return handle<_rocblas_handle>(detail::Handle::blas); }
  /// A `rocsparse_handle`. Throws `Unavailable` without the library.
  auto* sparse_handle() const { return handle<_rocsparse_handle>(detail::Handle::sparse); }
};

/// A SYCL lane's queue, which is also what oneMKL takes for a handle.
class SyclContext : public detail::Context {
 public:
  using Context::Context;
  static constexpr detail::Target target = detail::Target::sycl;  ///< Its tag.

  /// The in-order queue, as `queue<sycl::queue>()`: implementations differ in where they declare
  /// it.
  template <class SyclQueue>
  [[nodiscard]] SyclQueue& queue() const {
    return *handle<SyclQueue>(detail::Handle::stream);
  }
};

/// What a Metal encoder takes in place of an address.
struct MetalBinding {
  MTL::Buffer* buffer = nullptr;  ///< It stays Shoal's.
  Index offset = 0;               ///< In bytes.
};

/// A Metal lane's objects, as metal-cpp types them. Objective-C takes them with a bridging cast.
class MetalContext : public detail::Context {
 public:
  using Context::Context;
  static constexpr detail::Target target = detail::Target::metal;  ///< Its tag.

  /// An encoder whose work runs in the lane's order. Shoal ends it, also if the body throws.
  /// Outside a body it throws `InvalidArgument`.
  auto* encoder() const { return handle<MTL::ComputeCommandEncoder>(detail::Handle::encoder); }
  /// Ends that encoder and gives its command buffer, which Shoal commits. Metal ends the process if
  /// the body leaves an encoder of its own open.
  auto* command_buffer() const { return handle<MTL::CommandBuffer>(detail::Handle::commands); }
  /// The buffer that holds any address in the device's memory; else it throws `InvalidArgument`.
  [[nodiscard]] MetalBinding binding(const void* address) const {
    const detail::Place place = place_of(address);
    return {static_cast<MTL::Buffer*>(place.buffer), place.offset};
  }
  /// The lane's command queue.
  auto* command_queue() const { return handle<MTL::CommandQueue>(detail::Handle::stream); }
  /// The device that it belongs to.
  auto* metal_device() const { return handle<MTL::Device>(detail::Handle::device); }
};

}  // namespace shoal
