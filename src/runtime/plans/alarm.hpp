#pragma once

#include "ops/fused/fused.hpp"
#include "runtime/memory/block_ref.hpp"

#include <shoal/source_location.hpp>

#include <exception>

namespace shoal::runtime {

/// Where the runs of a fused function without `info` leave the first item that failed. The queue
/// looks at its next sync, so nothing waits for a run, and later work goes on.
class Alarm {
 public:
  /// `pinned` holds the word if the device cannot reach the host's own memory, and is else null.
  Alarm(SourceLocation where, BlockRef pinned);

  [[nodiscard]] std::uint64_t* word() { return word_; }

  /// A `NumericalError` if an item has failed since the last time. No run may be pending.
  [[nodiscard]] std::exception_ptr take();

  bool armed = false;  ///< Whether its queue has it on the list for the next sync.

 private:
  SourceLocation where_;
  BlockRef pinned_;
  std::uint64_t own_word_ = 0;
  std::uint64_t* word_;
};

}  // namespace shoal::runtime
