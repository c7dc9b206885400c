#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/index.hpp>
#include <shoal/memory_kind.hpp>
#include <shoal/queue.hpp>
#include <shoal/source_location.hpp>

#include <cstddef>
#include <span>
#include <utility>

namespace shoal {

namespace runtime {
struct Block;
}

namespace detail {

struct Allocation {
  void* data = nullptr;
  Index count = 0;
  runtime::Block* block = nullptr;
};

SHOAL_API Allocation allocate(Queue& queue, Index count, std::size_t size, MemoryKind kind,
                              SourceLocation where);
SHOAL_API void release(runtime::Block* block) noexcept;

}  // namespace detail

/// Owns `size()` elements of memory on a queue's device. It may outlive the queue. It is a
/// contiguous range, so it serves wherever its span does.
template <detail::Storable T>
class Buffer {
 public:
  using value_type = T;  ///< The element type.

  /// An empty buffer.
  Buffer() noexcept = default;

  /// Allocates without zeroing; throws `OutOfMemory`. `device` memory is valid in the queue's
  /// order; the other kinds may be touched at once.
  Buffer(Queue& queue, AnyIndex count, MemoryKind kind = MemoryKind::device,
         SourceLocation where = SourceLocation::current())
      : allocation_(detail::allocate(queue, count, sizeof(T), kind, where)), kind_(kind) {}

  /// Leaves the other empty.
  Buffer(Buffer&& other) noexcept
      : allocation_(std::exchange(other.allocation_, {})), kind_(other.kind_) {}

  /// Releases this buffer's memory, and leaves the other empty.
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer taken(std::move(other));
    std::swap(allocation_, taken.allocation_);
    std::swap(kind_, taken.kind_);
    return *this;
  }

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  /// Releases the memory after the work already on its queue, all lanes included. Never blocks.
  ~Buffer() { detail::release(allocation_.block); }

  /// @{
  /// The memory; null if the buffer is empty.
  [[nodiscard]] T* data() noexcept { return static_cast<T*>(allocation_.data); }
  [[nodiscard]] const T* data() const noexcept { return static_cast<T*>(allocation_.data); }
  [[nodiscard]] std::span<T> span() noexcept { return {data(), static_cast<std::size_t>(size())}; }
  [[nodiscard]] std::span<const T> span() const noexcept {
    return {data(), static_cast<std::size_t>(size())};
  }
  [[nodiscard]] T* begin() noexcept { return data(); }
  [[nodiscard]] const T* begin() const noexcept { return data(); }
  [[nodiscard]] T* end() noexcept { return data() + size(); }
  [[nodiscard]] const T* end() const noexcept { return data() + size(); }
  /// @}

  /// The number of elements.
  [[nodiscard]] Index size() const noexcept { return allocation_.count; }
  /// Whether it has no elements.
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The kind of its memory.
  [[nodiscard]] MemoryKind kind() const noexcept { return kind_; }

 private:
  detail::Allocation allocation_;
  MemoryKind kind_ = MemoryKind::device;
};

}  // namespace shoal
