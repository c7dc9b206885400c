#include <shoal/blaspp/memory.hpp>

#include "api/blaspp/arguments.hpp"
#include "support/format.hpp"
#include "support/math/element.hpp"

#include <bit>

namespace shoal::blaspp {
namespace {

// To a GPU, the buffers of a host device are pageable too.
bool is_pageable(const Device& device, const void* address) {
  const auto owner = owner_of(address);
  return !owner || (!device.can_access(owner->device, owner->kind) &&
                    Device::host().can_access(owner->device, MemoryKind::device));
}

// CUDA is finished with pageable memory when a copy returns, and programs written for BLAS++ read
// or reuse it at once. Only the copy's own lane is waited for.
void finish_if_pageable(shoal::Queue& queue, const void* from, const void* to) {
  if (!is_pageable(queue.device(), from) && !is_pageable(queue.device(), to)) {
    return;
  }
  Event copied;
  try {
    copied = queue.record();
  } catch (const InvalidArgument&) {
    // The queue has just taken the copy, so it is making a plan, and nothing runs yet.
  }
  copied.sync();
}

}  // namespace

std::int64_t detail::bytes_of(const char* routine, std::int64_t count, std::size_t size) {
  ArgumentCheck check;
  check.at_least("nelements", count, 0);
  check.raise(routine);
  std::int64_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) {
    throw InvalidArgument(
        formatted("{}: the size of {} elements of {} bytes overflows", routine, count, size));
  }
  return bytes;
}

void device_free(void* pointer, Queue& queue, SourceLocation where) {
  queue.base().deallocate(pointer, where);
}

void detail::set_bytes(Queue& queue, void* to, int value, std::int64_t bytes,
                       SourceLocation where) {
  queue.base().fill(static_cast<unsigned char*>(to), bytes, value, where);
}

bool is_devptr(const void* pointer, Queue& /*queue*/) {
  const auto owner = owner_of(pointer);
  return owner && owner->kind == MemoryKind::device;
}

void detail::copy_bytes(Queue& queue, const void* from, void* to, std::int64_t bytes,
                        SourceLocation where) {
  queue.base().copy(from, to, bytes, where);
  if (bytes > 0) {
    finish_if_pageable(queue.base(), from, to);
  }
}

void detail::copy_runs(Queue& queue, const Runs& runs, const void* from, void* to,
                       SourceLocation where) {
  const auto& [routine, names, width, height, from_pitch, to_pitch, size] = runs;
  ArgumentCheck check;
  check.at_least(names[0], width, 0);
  check.at_least(names[1], height, 0);
  check.at_least(names[2], from_pitch, width);
  check.at_least(names[3], to_pitch, width);
  check.raise(routine);
  if (width == 0 || height == 0) {
    return;
  }
  check.pointer("src", from);
  check.pointer("dst", to);
  check.raise(routine);
  const Index bytes = bytes_of(routine, width, size);
  const Index from_step = bytes_of(routine, from_pitch, size);
  const Index to_step = bytes_of(routine, to_pitch, size);
  bytes_of(routine, std::max(from_step, to_step), height);

  const auto runs_at = [&](const void* first, Index step) {
    // Words that divide every run go faster than bytes.
    const Index word =
        Index{1} << std::countr_zero(static_cast<std::uint64_t>(bytes | from_step | to_step | 8));
    Operand operand = lone({first, bytes / word, runs.height, 1, step / word}, ElementType::opaque);
    operand.opaque_size = static_cast<std::uint32_t>(word);
    return operand;
  };
  const Operand x = runs_at(from, from_step);
  const Operand y = runs_at(to, to_step);
  shoal::detail::submit(queue.base(), {Routine::copy, where, {&x, &y}});
  finish_if_pageable(queue.base(), from, to);
}

}  // namespace shoal::blaspp
