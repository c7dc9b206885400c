#include "sim/report.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <string_view>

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

std::string name_of(const QueueRecord& queue) {
  return formatted("{} ({})", queue.name, to_string(queue.device));
}

std::string name_of(const Track& track) {
  const bool forked = track.lane > 0;
  return (forked ? formatted("lane {} of ", track.lane) : "") + name_of(*track.queue);
}

std::string text_of(const Call& call) {
  return formatted("{} at {}, on {}", call.name, place(call.where), name_of(*call.track));
}

std::string role_of(const Operand& operand) {
  return operand.access.role + (operand.item ? formatted(" of item {}", *operand.item) : "");
}

std::string text_of(const Operand& operand) {
  return formatted("{}, {} {}", text_of(*operand.access.call),
                   operand.access.writes ? "writes" : "reads", role_of(operand));
}

bool is_pageable(const Allocation& memory) { return memory.range.empty(); }

std::string origin_of(const Allocation& memory) {
  return memory.track ? formatted("allocated at {}, on {}", place(memory.where),
                                  name_of(*memory.track->queue))
                      : formatted("from the allocator of {}", to_string(memory.device));
}

std::string text_of(const Allocation& memory) {
  if (is_pageable(memory)) {
    return "pageable host memory";
  }
  std::string text = formatted("{} of {} memory, {}", byte_count(memory.range.size()),
                               to_string(memory.kind), origin_of(memory));
  if (memory.released) {
    text += memory.released_at.line() != 0 ? "; released at " + place(memory.released_at)
                                           : "; released when its owner was destroyed";
  }
  return text;
}

std::string text_of(Range bytes, const Allocation& memory) {
  if (is_pageable(memory)) {
    return byte_count(bytes.size());
  }
  const Range offsets = bytes.moved(-memory.range.begin);
  return formatted("[{}, {}) of the buffer", offsets.begin, offsets.end);
}

// How to order the work of `second` after that of `first`.
std::string ordering(const Track& first, const Track& second) {
  if (first.queue == second.queue) {
    return "join() the queue between the two, or put both on one lane";
  }
  return formatted("make {1} wait() for an event that {0} records after the first, or sync() {0}",
                   first.queue->name, second.queue->name);
}

}  // namespace

std::string race(const Conflict& conflict, const Access& later, const Allocation& memory) {
  const Track& first = *conflict.earlier.call->track;
  const Track& second = *later.call->track;
  return layout(formatted("race: two {} touch the same bytes, and nothing orders them",
                          first.queue == second.queue ? "lanes" : "queues"),
                {{"first", text_of(Operand{conflict.earlier})},
                 {"second", text_of(Operand{later})},
                 {"buffer", text_of(memory)},
                 {"bytes", text_of(conflict.bytes, memory)},
                 {"fix", ordering(first, second)}});
}

std::string used_too_early(const Access& access, const Allocation& memory) {
  return layout(
      "race: device memory is used before its own queue has reached the allocation",
      {{"first", formatted("the allocation, behind work on {} that may still use the same memory",
                           name_of(*memory.track->queue))},
       {"second", text_of(Operand{access})},
       {"buffer", text_of(memory)},
       {"fix", ordering(*memory.track, *access.call->track)}});
}

std::string use_after_release(const Operand& operand, const Allocation& memory, Range bytes) {
  return layout("use after release",
                {{"call", text_of(operand)},
                 {"buffer", text_of(memory)},
                 {"bytes", text_of(bytes, memory)},
                 {"fix", "keep the buffer alive until the last call that uses it has been made"}});
}

std::string released_in_use(const Conflict& conflict, const Allocation& memory) {
  const std::string& user = conflict.earlier.call->track->queue->name;
  return layout(
      "use after release: a buffer was released while another queue still had work on it",
      {{"call", text_of(Operand{conflict.earlier})},
       {"buffer", text_of(memory)},
       {"bytes", text_of(conflict.bytes, memory)},
       {"fix", formatted("before the release, make {0} wait() for an event of {1}, or sync() {1}",
                         memory.track->queue->name, user)}});
}

std::string double_free(const Allocation& memory, SourceLocation where, const QueueRecord& queue) {
  return layout("double free: this memory was released already",
                {{"call", formatted("deallocate at {}, on {}", place(where), name_of(queue))},
                 {"buffer", text_of(memory)},
                 {"fix", "release it once"}});
}

std::string out_of_bounds(const Operand& operand, const Allocation& memory, Range bytes) {
  const Index before = memory.range.begin - bytes.begin;
  return layout("out of bounds: a view runs past its buffer",
                {{"call", text_of(operand)},
                 {"buffer", text_of(memory)},
                 {"bytes", formatted("{}, {} {}", text_of(bytes, memory),
                                     byte_count(before > 0 ? before : bytes.end - memory.range.end),
                                     before > 0 ? "before its start" : "past its end")},
                 {"fix", "check the sizes, strides and count against the buffer's size"}});
}

std::string no_buffer(const Operand& operand) {
  return layout("out of bounds, or use after release: the address is in no buffer",
                {{"call", text_of(operand)},
                 {"fix", "check the pointer's offset, and that its buffer is still alive"}});
}

std::string pageable_operand(const Operand& operand) {
  return layout("a GPU cannot access pageable host memory",
                {{"call", text_of(operand)},
                 {"fix", "copy() the data into a Buffer, or keep it in pinned or unified memory"}});
}

std::string foreign_operand(const Operand& operand, const Allocation& memory) {
  return layout(formatted("{} cannot access another device's memory",
                          to_string(operand.access.call->track->queue->device)),
                {{"call", text_of(operand)},
                 {"buffer", text_of(memory)},
                 {"fix", formatted("copy() the data over first, or use a queue on {}",
                                   to_string(memory.device))}});
}

std::string unwritten(const Operand& operand, const Allocation& memory, Range bytes) {
  return layout("uninitialised memory: arithmetic on bytes that nothing has written",
                {{"call", text_of(operand)},
                 {"buffer", text_of(memory)},
                 {"bytes", text_of(bytes, memory)},
                 {"fix", std::string_view(operand.access.role) == "C"
                             ? "fill() them first, or pass beta = 0, which does not read C"
                             : "fill() them, or copy() data into them, first"}});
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
       {"fix", outputs ? "items run in any order: give each its own output, or use summed()"
                       : "give the output memory of its own, or split the call in two"}});
}

std::string source_changed(const Call& copy, Range bytes, Index size) {
  return layout(
      "the pageable source of a copy changed before the copy was waited for",
      {{"call", text_of(copy)},
       {"buffer", byte_count(size) + " of pageable host memory"},
       {"bytes", formatted("within [{}, {}) of the source", bytes.begin, bytes.end)},
       {"fix",
        formatted("sync() {}, or an event behind the copy, before the source is changed or freed",
                  copy.track->queue->name)}});
}

std::string host_touched_device(const Allocation* memory, Address address) {
  return layout(
      "the host touched device memory",
      {{"buffer", memory != nullptr ? text_of(*memory) : "none that is alive"},
       {"bytes", memory != nullptr ? text_of({address, address + 1}, *memory) : "unknown"},
       {"fix",
        "copy() the data to the host, or use unified or pinned memory; a debugger stops at the "
        "access"}});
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
