#pragma once

#include <shoal/index.hpp>

#include "testkit/element.hpp"

#include <cstddef>

namespace shoal::testkit {

/// Host memory cut into runs, each on pages of its own between pages that fault when touched.
class FencedMemory {
 public:
  /// The end of each run that touches a fence.
  enum class Edge { first_byte, last_byte };

  /// Copies `image` in runs of `run_bytes`, which start at least `min_pitch` bytes apart. Throws
  /// `std::system_error` if the address space is too small.
  FencedMemory(const Bytes& image, Index run_bytes, Edge edge, Index min_pitch = 0);
  FencedMemory(const FencedMemory&) = delete;
  FencedMemory& operator=(const FencedMemory&) = delete;
  ~FencedMemory();

  /// The start of the first run.
  [[nodiscard]] std::byte* data() const { return mapping_ + page_ + padding_; }
  /// The bytes from the start of one run to the next.
  [[nodiscard]] Index pitch() const { return pitch_; }

  /// Sets the runs' protection, as for `mprotect`.
  void protect(int protection) const;
  /// The runs, joined again.
  [[nodiscard]] Bytes image() const;

 private:
  [[nodiscard]] Index mapped_bytes() const { return page_ + runs_ * pitch_; }

  Index page_;
  Index run_bytes_;
  Index runs_;
  Index open_bytes_;  // a run, rounded up to whole pages
  Index padding_;
  Index pitch_;
  std::byte* mapping_ = nullptr;
};

}  // namespace shoal::testkit
