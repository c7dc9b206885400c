#include <shoal/blaspp/memory.hpp>

#include "api/blaspp/arguments.hpp"
#include "support/arithmetic.hpp"
#include "support/format.hpp"
#include "support/math/element.hpp"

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

  // A copy keeps all bits, so any type travels as words of the size that its addresses allow. A
  // word of 8 bytes is a complex<float>, which a device without fp64 has too.
  const auto all =
      static_cast<Index>(address_of(from) | address_of(to)) | bytes | from_step | to_step;
  if (all % 2 != 0) {
    for (Index run = 0; run < height; ++run) {
      queue.base().copy(displaced(from, run * from_step), displaced(to, run * to_step), bytes,
                        where);
    }
    finish_if_pageable(queue.base(), from, to);
    return;
  }
  const ElementType type = all % 8 == 0   ? ElementType::c32
                           : all % 4 == 0 ? ElementType::f32
                                          : ElementType::f16;
  const Index word = math::size_of(type);
  const Operand x = lone({from, bytes / word, height, 1, from_step / word}, type);
  const Operand y = lone({to, bytes / word, height, 1, to_step / word}, type);
  shoal::detail::submit(queue.base(), {Routine::copy, where, {&x, &y}});
  finish_if_pageable(queue.base(), from, to);
}

}  // namespace shoal::blaspp
