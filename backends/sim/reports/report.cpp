#include "sim/reports/report.hpp"

#include "sim/reports/caller.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

#include <initializer_list>
#include <map>
#include <string_view>
#include <utility>

namespace shoal::sim::report {
namespace {

struct Row {
  std::string_view label;
  std::string text;
};

std::string layout(std::string_view title, std::initializer_list<Row> rows) {
  std::string text = formatted("sim: {}", title);
  for (const Row& row : rows) {
    text += formatted("\n  {:<8}{}", row.label, one_line(row.text));
  }
  return text;
}

std::string at(SourceLocation where) {
  return is_in_shoal(where) ? "inside Shoal" : "at " + place(where);
}

// The advice, in the language that the call was made in.
Row fix(const Call& call, std::string in_cpp, std::string in_python) {
  return {"fix", std::move(is_in_python(call.where) ? in_python : in_cpp)};
}

Row fix(const Operand& operand, std::string in_cpp, std::string in_python) {
  return fix(*operand.access.call, std::move(in_cpp), std::move(in_python));
}

std::string name_of(const QueueRecord& queue) {
  return formatted("{} ({})", queue.name, to_string(queue.device));
}

std::string name_of(const Track& track) {
  const bool forked = track.lane > 0;
  return (forked ? formatted("lane {} of ", track.lane) : "") + name_of(*track.queue);
}

std::string text_of(const Call& call) {
  return formatted("{}, on {}", name_and_place(call), name_of(call.track()));
}

std::string role_of(const Operand& operand) {
  return operand.access.role + (operand.item ? formatted(" of item {}", *operand.item) : "");
}

std::string text_of(const Operand& operand) {
  return formatted("{}, {} {}", text_of(*operand.access.call),
                   operand.access.writes ? "writes" : "reads", role_of(operand));
}

std::string origin_of(const Allocation& memory) {
  return memory.track
             ? formatted("allocated {}, on {}", at(memory.where), name_of(*memory.track->queue))
             : formatted("from the allocator of {}", to_string(memory.device));
}

std::string text_of(const Allocation& memory) {
  if (memory.is_pageable()) {
    return "pageable host memory";
  }
  std::string text = formatted("{} of {} memory, {}", byte_count(memory.range.size()),
                               to_string(memory.kind), origin_of(memory));
  if (memory.released) {
    text += memory.released_at.line() != 0 ? "; released " + at(memory.released_at)
                                           : "; released when its owner was destroyed";
  }
  return text;
}

std::string text_of(Range bytes, const Allocation& memory) {
  if (memory.is_pageable()) {
    return byte_count(bytes.size());
  }
  const Range offsets = bytes.moved(-memory.range.begin);
  return formatted("[{}, {}) of the buffer", offsets.begin, offsets.end);
}

// For bytes that are not all inside. An absurd size may have wrapped their addresses.
std::string text_outside(Range bytes, const Allocation& memory) {
  const Range offsets = bytes.moved(-memory.range.begin);
  const bool before = offsets.begin < 0;
  const Index distance = before ? detail::wrapping_product(offsets.begin, -1)
                                : offsets.moved(-memory.range.size()).end;
  return formatted("{}, {} {}", text_of(bytes, memory), byte_count(distance),
                   before ? "before its start" : "past its end");
}

// How to order a call after the work of `first`.
Row ordering(const Track& first, const Call& second) {
  if (first.queue.get() == &second.queue()) {
    return {"fix", "join() the queue between the two, or put both on one lane"};
  }
  return fix(
      second,
      formatted("make {1} wait() for an event that {0} records after the first, or sync() {0}",
                first.queue->name, second.queue().name),
      "give both calls the same queue=, or between them call second.wait(first.record()) or "
      "first.sync() on their queues");
}

Row wait_before_change(const Call& call, std::string_view what) {
  return fix(call, formatted("sync() {}, or an event behind the {}", call.queue().name, what),
             "call queue.sync() before the array is changed, or leave out queue=");
}

}  // namespace

std::string name_and_place(const Call& call) {
  return formatted("{} {}", call.name, at(call.where));
}

std::string race(const Conflict& conflict, const Access& later, const Allocation& memory) {
  const Track& first = conflict.earlier.call->track();
  const Track& second = later.call->track();
  return layout(formatted("race: two {} touch the same bytes, and nothing orders them",
                          first.queue == second.queue ? "lanes" : "queues"),
                {{"first", text_of(Operand{conflict.earlier})},
                 {"second", text_of(Operand{later})},
                 {"buffer", text_of(memory)},
                 {"bytes", text_of(conflict.bytes, memory)},
                 ordering(first, *later.call)});
}

std::string used_too_early(const Access& access, const Allocation& memory) {
  return layout(
      "race: device memory is used before its own queue has reached the allocation",
      {{"first", formatted("the allocation, behind work on {} that may still use the same memory",
                           name_of(*memory.track->queue))},
       {"second", text_of(Operand{access})},
       {"buffer", text_of(memory)},
       ordering(*memory.track, *access.call)});
}

std::string use_after_release(const Operand& operand, const Allocation& memory, Range bytes) {
  return layout(
      "use after release",
      {{"call", text_of(operand)},
       {"buffer", text_of(memory)},
       {"bytes", text_of(bytes, memory)},
       fix(operand, "keep the buffer alive until the last call that uses it has been made",
           "keep a reference to the shoal.Array until the last call on its memory")});
}

std::string released_in_use(const Conflict& conflict, const Allocation& memory) {
  const std::string& user = conflict.earlier.call->queue().name;
  return layout(
      "use after release: a buffer was released while another queue still had work on it",
      {{"call", text_of(Operand{conflict.earlier})},
       {"buffer", text_of(memory)},
       {"bytes", text_of(conflict.bytes, memory)},
       fix(*conflict.earlier.call,
           formatted("before the release, make {0} wait() for an event of {1}, or sync() {1}",
                     memory.track->queue->name, user),
           "call queue.sync() on the call's queue before the last reference to the array goes")});
}

std::string double_free(const Allocation& memory, SourceLocation where, const QueueRecord& queue) {
  return layout("double free: this memory was released already",
                {{"call", formatted("deallocate {}, on {}", at(where), name_of(queue))},
                 {"buffer", text_of(memory)},
                 {"fix", "release it once"}});
}

std::string out_of_bounds(const Operand& operand, const Allocation& memory, Range bytes) {
  return layout("out of bounds: a view runs past its buffer",
                {{"call", text_of(operand)},
                 {"buffer", text_of(memory)},
                 {"bytes", text_outside(bytes, memory)},
                 fix(operand, "check the sizes, strides and count against the buffer's size",
                     "check the array's shape and strides against the size of its memory")});
}

std::string no_buffer(const Operand& operand) {
  return layout("out of bounds, or use after release: the address is in no buffer",
                {{"call", text_of(operand)},
                 fix(operand, "check the pointer's offset, and that its buffer is still alive",
                     "check the array's shape and strides, and keep a reference to the shoal.Array "
                     "that it is a view of")});
}

std::string unmapped(const Operand& operand) {
  return layout("out of bounds: a view of pageable host memory runs out of the process's memory",
                {{"call", text_of(operand)},
                 fix(operand, "check the sizes, strides and count against the array's size",
                     "check the array's shape and strides against the size of its memory")});
}

std::string pageable_operand(const Operand& operand) {
  return layout(
      "a GPU cannot access pageable host memory",
      {{"call", text_of(operand)},
       fix(operand, "copy() the data into a Buffer, or keep it in pinned or unified memory",
           "copy the array to the device with shoal.to_device(x, device)")});
}

std::string foreign_operand(const Operand& operand, const Allocation& memory) {
  return layout(
      formatted("{} cannot access another device's memory",
                to_string(operand.access.call->queue().device)),
      {{"call", text_of(operand)},
       {"buffer", text_of(memory)},
       fix(operand,
           formatted("copy() the data over first, or use a queue on {}", to_string(memory.device)),
           formatted(
               "copy the array over with shoal.to_device(x, device), or use shoal.Queue(\"{}\")",
               to_string(memory.device)))});
}

std::string unwritten(const Operand& operand, const Allocation& memory, Range bytes) {
  return layout("uninitialised memory: arithmetic on bytes that nothing has written",
                {{"call", text_of(operand)},
                 {"buffer", text_of(memory)},
                 {"bytes", text_of(bytes, memory)},
                 std::string_view(operand.access.role) == "C"
                     ? fix(operand, "fill() them first, or pass beta = 0, which does not read C",
                           "make out with shoal.zeros in place of shoal.empty, or pass beta=0, "
                           "which does not read it")
                     : fix(operand, "fill() them, or copy() data into them, first",
                           "make the array with shoal.zeros in place of shoal.empty, or write it "
                           "first with shoal.copy(x, out=array)")});
}

std::string overlap(const Operand& first, const Operand& second, const Allocation& memory,
                    Range bytes) {
  const bool outputs = second.access.writes;
  return layout(
      outputs ? "overlap: two items of one batch write the same bytes"
              : "overlap: an output overlaps an input",
      {{"call", text_of(*first.access.call)},
       {"first", role_of(first)},
       {"second", role_of(second)},
       {"buffer", text_of(memory)},
       {"bytes", text_of(bytes, memory)},
       outputs ? fix(first, "items run in any order: give each its own output, or use summed()",
                     "items run in any order: pass an out whose items share no memory")
               : fix(first, "give the output memory of its own, or split the call in two",
                     "pass an out that shares no memory with the inputs, or leave it out")});
}

std::string changed_by_host(const Access& access, const Allocation& memory, Range span,
                            Range bytes) {
  const Call& call = *access.call;
  if (!memory.is_pageable()) {
    return layout("the host changed memory that pending work uses",
                  {{"call", text_of(Operand{access})},
                   {"buffer", text_of(memory)},
                   {"bytes", "within " + text_of(bytes, memory)},
                   wait_before_change(call, "call, before the memory is changed")});
  }
  const char* const end = access.writes ? "destination" : "source";
  const Range offsets = bytes.moved(-span.begin);
  return layout(
      formatted("the pageable {} of a copy changed before the copy was waited for", end),
      {{"call", text_of(call)},
       {"buffer", byte_count(span.size()) + " of pageable host memory"},
       {"bytes", formatted("within [{}, {}) of the {}", offsets.begin, offsets.end, end)},
       wait_before_change(call, formatted("copy, before the {} is changed or freed", end))});
}

std::string kernel_wrote_input(const Call& kernel, const Allocation& memory, Range bytes) {
  return layout("a kernel wrote memory that it declared only as read",
                {{"call", text_of(kernel)},
                 {"buffer", text_of(memory)},
                 {"bytes", "within " + text_of(bytes, memory)},
                 {"fix", "declare it with writes() too, or check the kernel's indices"}});
}

std::string kernel_overran(const Call& kernel, const Allocation* memory, Range bytes) {
  return layout("out of bounds: a kernel wrote past the end of a buffer",
                {{"call", text_of(kernel)},
                 {"buffer", memory != nullptr ? text_of(*memory) : "none that is alive"},
                 {"bytes", memory != nullptr ? "within " + text_of(bytes, *memory) : "unknown"},
                 {"fix", "check the kernel's indices against the buffer's size"}});
}

std::string kernel_strayed(const Call& kernel, const Allocation* memory, Address address) {
  const Range byte{address, address + 1};
  const auto report = [&](std::string_view title, std::string bytes, std::string_view advice) {
    return layout(title, {{"call", text_of(kernel)},
                          {"buffer", memory != nullptr ? text_of(*memory) : "none that is alive"},
                          {"bytes", std::move(bytes)},
                          {"fix", formatted("{}; a debugger stops at the access", advice)}});
  };
  if (memory == nullptr || !memory->range.contains(address)) {
    return report("out of bounds: a kernel touched memory outside every buffer",
                  memory != nullptr ? text_outside(byte, *memory) : "unknown",
                  "check the kernel's indices against the buffer's size");
  }
  if (memory->kind == MemoryKind::device && memory->device != kernel.queue().device) {
    return report("a kernel touched device memory that is another device's", text_of(byte, *memory),
                  "copy() the data over first");
  }
  return report(
      "a kernel touched memory that it did not declare", text_of(byte, *memory),
      memory->released
          ? "keep the buffer alive until the call, and declare it with reads() or writes()"
          : "declare it with reads() or writes(), or check the kernel's indices");
}

std::string host_touched_device(const Allocation* memory, Address address) {
  return layout(
      "the host touched device memory",
      {{"buffer", memory != nullptr ? text_of(*memory) : "none that is alive"},
       {"bytes", memory != nullptr ? text_of({address, address + 1}, *memory) : "unknown"},
       {"fix", memory != nullptr && is_in_python(memory->where)
                   ? "copy the array to the host with array.numpy()"
                   : "copy() the data to the host, or use unified or pinned memory; a debugger "
                     "stops at the "
                     "access"}});
}

std::string host_overran(const Allocation& memory, Address address) {
  return layout(
      "out of bounds: the host touched memory outside a buffer",
      {{"buffer", text_of(memory)},
       {"bytes", text_outside({address, address + 1}, memory)},
       {"fix", "check the index against the buffer's size; a debugger stops at the access"}});
}

std::string host_raced(const Access* pending, const Allocation* memory, Address address) {
  return layout(
      "the host touched memory that pending work uses",
      {{"call", pending != nullptr ? text_of(Operand{*pending}) : "one that has just ended"},
       {"buffer", memory != nullptr ? text_of(*memory) : "none that is alive"},
       {"bytes", memory != nullptr ? text_of({address, address + 1}, *memory) : "unknown"},
       {"fix",
        "sync() its queue, or an event behind the call, first; a debugger stops at the access"}});
}

std::string leaks(const std::vector<const Allocation*>& allocations) {
  struct Total {
    Index count = 0;
    Index bytes = 0;
  };
  std::map<std::string, Total> by_origin;
  for (const Allocation* memory : allocations) {
    Total& total =
        by_origin[formatted("{} memory, {}", to_string(memory->kind), origin_of(*memory))];
    total = {total.count + 1, total.bytes + memory->range.size()};
  }
  std::string text = formatted("sim: leak: {} allocation{} never released", allocations.size(),
                               allocations.size() == 1 ? " was" : "s were");
  for (const auto& [origin, total] : by_origin) {
    text += formatted("\n  {}{} of {}", total.count > 1 ? formatted("{}, with ", total.count) : "",
                      byte_count(total.bytes), one_line(origin));
  }
  return text;
}

}  // namespace shoal::sim::report
