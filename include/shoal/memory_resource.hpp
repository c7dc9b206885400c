#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/memory_kind.hpp>
#include <shoal/queue.hpp>
#include <shoal/source_location.hpp>

#include <cstddef>
#include <memory>
#include <memory_resource>

namespace shoal {

/// Gives `std::pmr` containers pinned or unified memory from a queue's pool. What they free is
/// released after the work already on that queue. Any thread may use it; it may outlive the queue.
class SHOAL_API MemoryResource final : public std::pmr::memory_resource {
 public:
  /// Throws `InvalidArgument` for `MemoryKind::device`, which a container could not touch.
  explicit MemoryResource(Queue& queue, MemoryKind kind = MemoryKind::pinned,
                          SourceLocation where = SourceLocation::current());

  /// The kind of its memory.
  [[nodiscard]] MemoryKind kind() const noexcept { return kind_; }

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override;

  std::shared_ptr<runtime::QueueState> queue_;
  MemoryKind kind_;
  SourceLocation where_;
};

}  // namespace shoal
