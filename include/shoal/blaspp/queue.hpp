#pragma once

#include <shoal/blaspp/types.hpp>
#include <shoal/detail/export.hpp>
#include <shoal/detail/vendor_handles.hpp>
#include <shoal/memory_kind.hpp>
#include <shoal/source_location.hpp>

#include <cstddef>
#include <memory>

namespace shoal {
class Device;
class Queue;
}  // namespace shoal

namespace shoal::blaspp {

namespace detail {
struct HostQueue;
}

/// The number of devices of the backend that `Device::best()` picks. They count from 0.
SHOAL_API int get_device_count();

/// Makes one of them the calling thread's current device, for its own calls of the vendor's API.
SHOAL_API void internal_set_device(int device);

/// A stream of whichever backend is in use. It converts from and to `cudaStream_t` and
/// `hipStream_t`. On a device without native streams it stands for the queue that it came from.
class Stream {
 public:
  /// The default stream.
  Stream() noexcept = default;
  /// A `cudaStream_t`, a `hipStream_t`, or the address of a `sycl::queue`.
  Stream(void* native) noexcept : native_(native) {}

  /// @{
  /// The native handle.
  operator CUstream_st*() const noexcept { return static_cast<CUstream_st*>(native_); }
  operator ihipStream_t*() const noexcept { return static_cast<ihipStream_t*>(native_); }
  operator void*() const noexcept { return native_; }
  [[nodiscard]] void* get() const noexcept { return native_; }
  /// @}

  /// Whether it is not the default stream.
  explicit operator bool() const noexcept { return native_ != nullptr || queue_; }

  /// @{
  /// Whether both are one stream. Null stands for the default stream.
  friend bool operator==(const Stream& a, const Stream& b) noexcept {
    return a.native_ == b.native_ && a.queue_ == b.queue_;
  }
  friend bool operator!=(const Stream& a, const Stream& b) noexcept { return !(a == b); }
  friend bool operator==(const Stream& a, std::nullptr_t) noexcept { return !a; }
  friend bool operator!=(const Stream& a, std::nullptr_t) noexcept { return !!a; }
  friend bool operator==(std::nullptr_t, const Stream& b) noexcept { return !b; }
  friend bool operator!=(std::nullptr_t, const Stream& b) noexcept { return !!b; }
  template <class Native>
  friend bool operator==(const Stream& a, Native* b) noexcept {
    return a == Stream(b);
  }
  template <class Native>
  friend bool operator!=(const Stream& a, Native* b) noexcept {
    return a != Stream(b);
  }
  template <class Native>
  friend bool operator==(Native* a, const Stream& b) noexcept {
    return Stream(a) == b;
  }
  template <class Native>
  friend bool operator!=(Native* a, const Stream& b) noexcept {
    return Stream(a) != b;
  }
  /// @}

 private:
  friend class Queue;
  void* native_ = nullptr;
  std::shared_ptr<shoal::Queue> queue_;
};

/// The vendor's BLAS handle. It converts to `cublasHandle_t` and `rocblas_handle`.
class Handle {
 public:
  /// @{
  /// The native handle.
  operator cublasContext*() const noexcept { return static_cast<cublasContext*>(native_); }
  operator _rocblas_handle*() const noexcept { return static_cast<_rocblas_handle*>(native_); }
  [[nodiscard]] void* get() const noexcept { return native_; }
  /// @}

 private:
  friend class Queue;
  void* native_ = nullptr;
};

/// BLAS++'s queue, over a `shoal::Queue`. It may be subclassed.
class SHOAL_API Queue {
 public:
  using stream_t = Stream;  ///< NOLINT(readability-identifier-naming)
  using handle_t = Handle;  ///< NOLINT(readability-identifier-naming)

  /// A queue on `Device::best()`.
  Queue();
  /// A queue on a device below `get_device_count()`.
  Queue(int device);
  /// A queue over a stream that the caller owns and that outlives it.
  Queue(int device, const Stream& stream);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  /// Waits for its work.
  virtual ~Queue();

  /// Its device's number.
  [[nodiscard]] int device() const;
  /// Blocks until the work on all lanes has run, and throws its failure.
  void sync();

  /// The current lane's stream. From now on a pageable copy may block the caller.
  Stream& stream();
  /// Waits for the work so far, and moves to another stream. Throws while forked.
  void set_stream(const Stream& stream);

  /// The current lane's BLAS handle, which is set to its stream. Throws `Unsupported` on a device
  /// that is not of CUDA or HIP.
  [[nodiscard]] Handle handle() const;

  /// The workspace on the device, which no routine uses; null until it is given a size.
  [[nodiscard]] void* work() const noexcept { return work_; }
  /// How many elements it holds.
  template <class T>
  [[nodiscard]] std::size_t work_size() const noexcept {
    return work_bytes_ / sizeof(T);
  }
  /// Grows it to `count` elements, and to at least `3 * MaxBatchChunk` pointers. Growing loses its
  /// contents, and spares the work that is already queued.
  template <class T>
  void work_ensure_size(std::size_t count, SourceLocation where = SourceLocation::current()) {
    grow_work(count, sizeof(T), where);
  }

  /// Splits it into lanes, from 1 to `MaxForkSize`, that run side by side. Throws while forked.
  void fork(int lanes = MaxForkSize);
  /// Sends later calls to the next lane.
  void revolve();
  /// Orders later work after all lanes, without blocking.
  void join();

  /// The queue behind it, for the rest of Shoal.
  [[nodiscard]] shoal::Queue& base() const noexcept { return *queue_; }

  /// Memory that any queue may use at once, as after `cudaMalloc`. `base().deallocate` frees it.
  [[nodiscard]] void* allocate(std::int64_t count, std::size_t size, MemoryKind kind,
                               SourceLocation where);

 private:
  friend struct detail::HostQueue;
  explicit Queue(std::shared_ptr<shoal::Queue> host) noexcept;
  friend bool is_host(const Queue& queue) noexcept { return queue.host_; }
  void grow_work(std::size_t count, std::size_t size, SourceLocation where);
  static std::shared_ptr<shoal::Queue> queue_over(Device device, const Stream& stream);

  std::shared_ptr<shoal::Queue> retired_;  // it may own the stream that queue_ is on
  std::shared_ptr<shoal::Queue> queue_;
  std::unique_ptr<shoal::Queue> idle_;  // memory that is valid in its order is valid at once
  Stream stream_;
  void* work_ = nullptr;
  std::size_t work_bytes_ = 0;
  bool forked_ = false;
  bool host_ = false;  // whether it serves the routines that are given no queue
};

namespace detail {

/// Where a routine runs that is given no queue: on the CPU, before it returns.
SHOAL_API Queue& host_queue();

}  // namespace detail
}  // namespace shoal::blaspp
