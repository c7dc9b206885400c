#pragma once

#include "arrays/interchange.hpp"
#include "arrays/staging.hpp"
#include "calls/stack.hpp"
#include "location.hpp"
#include "queues/shared_queue.hpp"

#include <nanobind/stl/shared_ptr.h>

#include <functional>

namespace shoal::python {

/// The work of one call from Python: its queue, its steps, and the memory that they touch. Steps
/// are only noted until `run`, so an error on the way leaves nothing queued.
class Job {
 public:
  using Step = std::function<void(Queue&)>;

  /// With None for a queue, it waits for its result.
  Job(std::string_view routine, nb::handle queue);

  [[nodiscard]] std::string_view routine() const { return routine_; }
  /// The user's line. Each step passes it to the library.
  [[nodiscard]] SourceLocation where() const { return where_; }
  [[nodiscard]] bool waits() const { return waits_; }
  [[nodiscard]] bool is_placed() const { return queue_ != nullptr; }
  /// Takes a queue on `device`, unless it has one.
  void place(DeviceId device);
  [[nodiscard]] DeviceId device() const { return queue_->device().id(); }

  /// An array that the device computes on. The first one places the job.
  Tensor take(nb::handle object, const Subject& subject, bool writes);
  /// An end of a copy, on any device. The first that is not on the host places the job.
  Tensor take_anywhere(nb::handle object, const Subject& subject, bool writes);
  /// It places the job on the CPU, if no array has placed it.
  Tensor allocate(DType dtype, const Shape& shape, MemoryKind kind = MemoryKind::device);
  /// Keeps its memory alive, and orders the job among the other calls on it.
  void use(const Tensor& tensor, bool writes);

  /// A step runs without the GIL, and may hold no Python object.
  void add(Step step) { steps_.push_back(std::move(step)); }
  void copy(const Stack& from, const Stack& to);
  /// As a copy, between any floating types but from a complex one to a real one.
  void convert(const Stack& from, const Stack& to);
  /// Both have one shape.
  void copy(const Tensor& from, const Tensor& to);
  /// Clears what is outside one triangle.
  void zero_beyond(const Stack& squares, Uplo kept);
  /// It is called once the steps have run, after the checks that were added before it, and throws
  /// if they have found bad input.
  void check_afterwards(std::function<void()> check) {
    check_ = !check_ ? std::move(check) : [earlier = std::move(check_), later = std::move(check)] {
      earlier();
      later();
    };
  }

  /// Queues the steps so far, and without a `queue=` waits for them and makes the check.
  void run();
  /// The last `run`, which also writes the staged outputs back.
  void finish();

 private:
  struct Operand {
    std::shared_ptr<Storage> storage;
    bool writes = false;
    bool in_queue_order = false;  // its release waits for this queue anyway
  };

  using Transfers = std::vector<std::pair<ByteView, ByteView>>;

  void keep(Pending call, std::size_t commands);
  [[nodiscard]] Step on_host(Transfers transfers) const;
  Tensor checked(Tensor tensor, const Subject& subject, bool writes);

  std::string_view routine_;
  SourceLocation where_ = calling_line();
  bool waits_;
  std::string_view placed_by_ = "the queue";
  std::shared_ptr<SharedQueue> queue_;
  std::unique_lock<std::recursive_timed_mutex> lock_;
  std::vector<Operand> memory_;
  Transfers to_staging_;
  Transfers from_staging_;
  std::vector<Step> steps_;
  std::function<void()> check_;
};

}  // namespace shoal::python
