#pragma once

#include <shoal/buffer.hpp>
#include <shoal/pool.hpp>
#include <shoal/queue.hpp>

#include "testkit/arguments.hpp"
#include "testkit/judge.hpp"
#include "testkit/problem.hpp"

#include <array>
#include <cstddef>
#include <vector>

namespace shoal::testkit {

/// A problem's memory, copied to a queue's device.
class Staged {
 public:
  /// Queues the copies. The queue and the problem must outlive this object.
  Staged(Queue& queue, const Problem& problem, MemoryKind kind = MemoryKind::device);
  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;
  ~Staged();

  [[nodiscard]] const Addresses& addresses() const { return addresses_; }

  /// Copies all of it back, and syncs the queue.
  Outcome fetch();

 private:
  Queue& queue_;
  std::array<Bytes, 2> scalars_;
  Outcome fetched_;
  std::vector<Buffer<std::byte>> buffers_;
  Addresses addresses_;
};

struct RunOptions {
  bool from_plan = false;
  MemoryKind kind = MemoryKind::device;
};

/// Stages the problem, makes its call and fetches the outcome. Throws what the library throws.
Outcome run(Queue& queue, const Problem& problem, RunOptions options = {});

/// Runs and verifies. An exception from the library is a failure like any other.
Failure check(Queue& queue, const Problem& problem, RunOptions options = {});

}  // namespace shoal::testkit
