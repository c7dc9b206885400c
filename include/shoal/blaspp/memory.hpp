#pragma once

#include <shoal/blaspp/queue.hpp>
#include <shoal/blaspp/types.hpp>

// Sizes, pitches and increments count elements. A copy goes in any direction, in queue order. If
// either end is pageable, the copy is over when the call returns.
namespace shoal::blaspp {

namespace detail {

/// Evenly spaced runs of elements, with the names that the caller knows their numbers by.
struct Runs {
  const char* routine;
  const char* names[4];  // NOLINT(*-c-arrays): of the four numbers that follow
  std::int64_t width;
  std::int64_t height;
  std::int64_t from_pitch;
  std::int64_t to_pitch;
  std::size_t size;
};

SHOAL_API void copy_bytes(Queue& queue, const void* from, void* to, std::int64_t bytes,
                          SourceLocation where);
SHOAL_API void set_bytes(Queue& queue, void* to, int value, std::int64_t bytes,
                         SourceLocation where);
SHOAL_API void copy_runs(Queue& queue, const Runs& runs, const void* from, void* to,
                         SourceLocation where);
/// Throws for a count that is negative or too large.
SHOAL_API std::int64_t bytes_of(const char* routine, std::int64_t count, std::size_t size);

}  // namespace detail

/// Memory on the queue's device, not zeroed. Any queue of that device may use it at once.
template <class T>
[[nodiscard]] T* device_malloc(std::int64_t nelements, Queue& queue,
                               SourceLocation where = SourceLocation::current()) {
  return static_cast<T*>(queue.allocate(nelements, sizeof(T), MemoryKind::device, where));
}

/// Releases it after the work already on `queue`, without blocking. Null is fine.
SHOAL_API void device_free(void* pointer, Queue& queue,
                           SourceLocation where = SourceLocation::current());

/// Pinned host memory, not zeroed.
template <class T>
[[nodiscard]] T* host_malloc_pinned(std::int64_t nelements, Queue& queue,
                                    SourceLocation where = SourceLocation::current()) {
  return static_cast<T*>(queue.allocate(nelements, sizeof(T), MemoryKind::pinned, where));
}

/// As `device_free`.
inline void host_free_pinned(void* pointer, Queue& queue,
                             SourceLocation where = SourceLocation::current()) {
  device_free(pointer, queue, where);
}

/// The name under which BLAS++ documents `host_malloc_pinned`.
template <class T>
[[nodiscard]] T* device_malloc_pinned(std::int64_t nelements, Queue& queue,
                                      SourceLocation where = SourceLocation::current()) {
  return host_malloc_pinned<T>(nelements, queue, where);
}

/// The name under which BLAS++ documents `host_free_pinned`.
inline void device_free_pinned(void* pointer, Queue& queue,
                               SourceLocation where = SourceLocation::current()) {
  device_free(pointer, queue, where);
}

/// Whether the address lies in a live allocation of device memory.
SHOAL_API bool is_devptr(const void* pointer, Queue& queue);

/// Sets every byte of the elements to `value`.
template <class T>
void device_memset(T* pointer, int value, std::int64_t nelements, Queue& queue,
                   SourceLocation where = SourceLocation::current()) {
  detail::set_bytes(queue, pointer, value, detail::bytes_of("device_memset", nelements, sizeof(T)),
                    where);
}

/// Copies contiguous elements.
template <class T>
void device_memcpy(T* dst, const T* src, std::int64_t nelements, Queue& queue,
                   SourceLocation where = SourceLocation::current()) {
  detail::copy_bytes(queue, src, dst, detail::bytes_of("device_memcpy", nelements, sizeof(T)),
                     where);
}

/// Copies `height` runs of `width` elements.
template <class T>
void device_memcpy_2d(T* dst, std::int64_t dst_pitch, const T* src, std::int64_t src_pitch,
                      std::int64_t width, std::int64_t height, Queue& queue,
                      SourceLocation where = SourceLocation::current()) {
  detail::copy_runs(queue,
                    {"device_memcpy_2d",
                     {"width", "height", "src_pitch", "dst_pitch"},
                     width,
                     height,
                     src_pitch,
                     dst_pitch,
                     sizeof(T)},
                    src, dst, where);
}

/// Copies a vector. Its increments are at least 1.
template <class T>
void device_copy_vector(std::int64_t n, const T* src, std::int64_t inc_src, T* dst,
                        std::int64_t inc_dst, Queue& queue,
                        SourceLocation where = SourceLocation::current()) {
  detail::copy_runs(
      queue,
      {"device_copy_vector", {"", "n", "inc_src", "inc_dst"}, 1, n, inc_src, inc_dst, sizeof(T)},
      src, dst, where);
}

/// Copies a column-major matrix.
template <class T>
void device_copy_matrix(std::int64_t m, std::int64_t n, const T* src, std::int64_t ld_src, T* dst,
                        std::int64_t ld_dst, Queue& queue,
                        SourceLocation where = SourceLocation::current()) {
  detail::copy_runs(
      queue,
      {"device_copy_matrix", {"m", "n", "ld_src", "ld_dst"}, m, n, ld_src, ld_dst, sizeof(T)}, src,
      dst, where);
}

}  // namespace shoal::blaspp
