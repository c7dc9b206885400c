#include "bindings.hpp"
#include "errors.hpp"
#include "gil.hpp"
#include "location.hpp"
#include "queues/shared_queue.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>

namespace shoal::python {
namespace {

/// What a `shoal.Event` is. It keeps its queue, which has the findings of the calls before it.
struct Mark {
  Event event;
  std::shared_ptr<SharedQueue> queue;
  std::uint64_t calls = 0;
  Calls after;

  void sync() const {
    await(after);
    {
      const Unlocked unlocked;
      event.sync();
    }
    queue->log()->retire(calls);
    queue->log()->findings().raise(calls);
  }
};

void make_queue(SharedQueue* self, nb::handle device_in, std::optional<std::uintptr_t> stream) {
  const Device device = device_of(device_in);
  const DeviceType type = device.id().type;
  if (stream && type != DeviceType::cuda && type != DeviceType::hip) {
    throw InvalidArgument(fmt::format("Queue: stream= is for CUDA and HIP, but the device is {}",
                                      to_string(device.id())));
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python's libraries pass streams as numbers
  void* const native = reinterpret_cast<void*>(stream.value_or(0));
  new (self) SharedQueue(stream ? Queue::adopt(device, native) : Queue{device}, stream);
}

Mark record_event(const std::shared_ptr<SharedQueue>& queue) {
  CallLog& log = *queue->log();
  log.hold_back();
  const auto held = queue->lock();
  log.note_event();
  Mark mark{{}, queue, log.count(), log.latest()};
  const SourceLocation where = calling_line();
  const Unlocked unlocked;
  mark.event = queue->queue().record(where);
  return mark;
}

void wait_for_event(SharedQueue& queue, const Mark& mark) {
  queue.log()->hold_back();
  const auto held = queue.lock();
  queue.log()->note_event(mark.after);
  const Unlocked unlocked;
  queue.queue().wait(mark.event);
}

double seconds_between(const Mark& start, const Mark& end) {
  await(start.after);
  await(end.after);
  const Unlocked unlocked;
  return elapsed(start.event, end.event).count();
}

bool is_interrupt(nb::handle type) {
  return PyErr_GivenExceptionMatches(type.ptr(), PyExc_KeyboardInterrupt) != 0;
}

void leave_block(SharedQueue& queue, nb::handle type, nb::handle /*error*/,
                 nb::handle /*traceback*/) {
  if (is_interrupt(type)) {
    give_up_waiting();
  } else if (type.is_none() || !are_given_up(queue.log()->latest())) {
    queue.sync();
  }
}

// Ctrl-C may have ended the program anywhere, and the queues that are left must not hold it up.
void note_exit() {
  if (is_interrupt(PySys_GetObject("last_type"))) {
    give_up_waiting();
  }
}

}  // namespace

void bind_queues(nb::module_& module) {
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(note_exit));

  nb::class_<Mark>(module, "Event", nb::is_final(),
                   "A point in a queue's order, from Queue.record().")
      .def("sync", &Mark::sync,
           "Waits for the work before it, and raises that work's error, if any.")
      .def(
          "ready", [](const Mark& mark) { return mark.event.ready(); },
          "Whether sync() would not have to wait.");

  module.def("elapsed", seconds_between, nb::arg("start"), nb::arg("end"),
             "Waits for two events, and gives the seconds on the device from one to the other.");

  nb::class_<SharedQueue>(
      module, "Queue", nb::is_final(), nb::is_weak_referenceable(),
      "An ordered stream of work on one device. A call with queue= returns "
      "before its work has run.\n\n"
      "Threads may share it. A `with` block syncs it at the end, unless Ctrl-C ends the block.")
      .def("__init__", make_queue, nb::arg("device"), nb::kw_only(), nb::arg("stream") = nb::none(),
           "A queue on a device. `stream` is the handle of a CUDA or HIP stream to work in, which "
           "must\noutlive the queue.")
      .def_prop_ro("device", &SharedQueue::device, "The device that it runs on.")
      .def_prop_ro("stream", &SharedQueue::stream,
                   "The handle of its CUDA or HIP stream; None on other devices.")
      .def("sync", &SharedQueue::sync,
           "Waits for all its work, and raises the first error since the last sync.\n\nAfter that "
           "the queue works again.")
      .def("record", record_event, "An event that is reached after the work so far.")
      .def("wait", wait_for_event, nb::arg("event"),
           "Orders later work after an event of any queue. It does not block.")
      .def("__enter__", [](nb::handle self) { return nb::borrow(self); })
      .def("__exit__", leave_block, nb::arg().none(), nb::arg().none(), nb::arg().none())
      .def("__repr__", [](const SharedQueue& queue) {
        return fmt::format("<shoal.Queue on {}>", to_string(queue.device().id()));
      });
}

}  // namespace shoal::python
