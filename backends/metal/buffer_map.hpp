#pragma once

#include "metal/driver.hpp"

#include <shoal/memory_kind.hpp>

#include <map>
#include <mutex>

namespace shoal::metal {

/// Owns a device's buffers, and finds the one that holds an address: Shoal's users have pointers,
/// and Metal takes a buffer and an offset.
class BufferMap {
 public:
  struct Found {
    MetalBinding binding;
    MemoryKind kind;
  };

  /// Returns the address of its contents.
  void* insert(std::unique_ptr<Buffer> buffer, Index bytes, MemoryKind kind);
  void erase(const void* contents);
  /// Nothing unless one buffer holds all of the bytes.
  [[nodiscard]] std::optional<Found> find(const void* address, Index bytes = 1) const;

 private:
  struct Entry {
    std::unique_ptr<Buffer> buffer;
    Index bytes;
    MemoryKind kind;
  };

  mutable std::mutex mutex_;
  std::map<std::uintptr_t, Entry, std::greater<>> entries_;
};

}  // namespace shoal::metal
