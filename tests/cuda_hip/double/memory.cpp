// The double of the runtime's memory and copies.

#include "state.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

namespace gpu_double::inline SHOAL_VENDOR {
namespace {

bool is_managed(MemoryKind type) {
  return type == MemoryKind::unified || type == MemoryKind::unified_host;
}

cudaError_t allocate(void** memory, std::size_t bytes, MemoryKind type) {
  std::size_t& used = state().used.at(current);
  if (bytes > state().cards.at(current).bytes - (type == MemoryKind::device ? used : 0)) {
    return type == MemoryKind::pinned ? cudaErrorInvalidValue : cudaErrorMemoryAllocation;
  }
  used += type == MemoryKind::device ? bytes : 0;
  const std::size_t unit = is_managed(type) ? getpagesize() : 256;
  *memory = std::aligned_alloc(unit, (bytes + unit - 1) / unit * unit);
  std::memset(*memory, 0xff, std::min<std::size_t>(bytes, 1U << 20U));
  state().memory[static_cast<char*>(*memory)] = {bytes, type, current};
  open_managed_memory_to(Actor::host);
  return cudaSuccess;
}

void release(void* memory, bool pinned) {
  const auto found = state().memory.find(static_cast<char*>(memory));
  if (found == state().memory.end() || (found->second.type == MemoryKind::pinned) != pinned) {
    broken("memory was freed by the wrong call, or twice");
  }
  state().used.at(found->second.card) -=
      found->second.type == MemoryKind::device ? found->second.bytes : 0;
  if (is_managed(found->second.type)) {
    mprotect(memory, found->second.bytes, PROT_READ | PROT_WRITE);
  }
  state().memory.erase(found);
  std::free(memory);
}

}  // namespace

const Allocation* allocation_at(const void* address) {
  const auto* byte = static_cast<const char*>(address);
  const auto found = state().memory.lower_bound(byte);
  return found != state().memory.end() && byte < found->first + found->second.bytes ? &found->second
                                                                                    : nullptr;
}

void require_on_device(const void* address) {
  if (allocation_at(address) == nullptr) {
    broken("the device was given pageable memory");
  }
}

void open_managed_memory_to(Actor actor) {
  if (card(0).concurrent_managed_access && card(1).concurrent_managed_access) {
    return;
  }
  for (const auto& [address, allocation] : state().memory) {
    if (is_managed(allocation.type)) {
      const bool closed = allocation.type == MemoryKind::unified_host
                              ? actor == Actor::kernel
                              : actor == Actor::host && state().pending_kernels > 0;
      mprotect(const_cast<char*>(address), allocation.bytes,
               closed ? PROT_NONE : PROT_READ | PROT_WRITE);
    }
  }
}

}  // namespace gpu_double::inline SHOAL_VENDOR

// For the test of MPI, which knows no vendor.
extern "C" bool gpu_double_is_on_card(const void* address) {
  const std::lock_guard lock(gpu_double::state().mutex);
  const auto* known = gpu_double::allocation_at(address);
  return known != nullptr && known->type == MemoryKind::device;
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

using gpu_double::card;
using gpu_double::current;
using gpu_double::enqueue;
using gpu_double::state;

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return CALL(*total = card(current).bytes; *free = *total - state().used.at(current));
}
cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return UNSAFE_CALL(return gpu_double::allocate(memory, bytes, MemoryKind::device));
}
cudaError_t cudaMallocManaged(void** memory, std::size_t bytes, unsigned flags) {
  return UNSAFE_CALL(return gpu_double::allocate(
      memory, bytes, flags == cudaMemAttachHost ? MemoryKind::unified_host : MemoryKind::unified));
}
cudaError_t cudaFree(void* memory) { return UNSAFE_CALL(gpu_double::release(memory, false)); }
cudaError_t cudaFreeHost(void* memory) { return UNSAFE_CALL(gpu_double::release(memory, true)); }

#ifdef SHOAL_FOR_HIP

hipError_t hipHostMalloc(void** memory, std::size_t bytes, unsigned flags) {
  if ((flags & hipHostMallocCoherent) == 0) {
    gpu_double::broken("pinned memory that is not coherent");
  }
  return UNSAFE_CALL(return gpu_double::allocate(memory, bytes, MemoryKind::pinned));
}

// As ROCm 5 has it: pageable memory is an error, and managed memory is the host's.
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* found, const void* address) {
  return gpu_double::in_context(__func__, [&] {
    const auto* known = gpu_double::allocation_at(address);
    if (known == nullptr) {
      return hipErrorInvalidValue;
    }
    *found = {known->type == MemoryKind::device ? hipMemoryTypeDevice : hipMemoryTypeHost,
              known->card,
              const_cast<void*>(address),
              nullptr,
              gpu_double::is_managed(known->type) ? 1 : 0,
              0};
    return hipSuccess;
  });
}

hipError_t hipMemPrefetchAsync(const void* /*memory*/, std::size_t /*bytes*/, int /*place*/,
                               hipStream_t stream) {
  return CALL(enqueue(stream, [] {}, false));
}

hipError_t hipMemGetAllocationGranularity(std::size_t* bytes,
                                          const hipMemAllocationProp* /*memory*/,
                                          hipMemAllocationGranularity_flags /*which*/) {
  return *bytes = 4096, hipSuccess;
}

#else

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return UNSAFE_CALL(return gpu_double::allocate(memory, bytes, MemoryKind::pinned));
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* found, const void* address) {
  return CALL(const auto* known = gpu_double::allocation_at(address);
              found->type = known == nullptr                    ? cudaMemoryTypeUnregistered
                            : known->type == MemoryKind::device ? cudaMemoryTypeDevice
                            : known->type == MemoryKind::pinned ? cudaMemoryTypeHost
                                                                : cudaMemoryTypeManaged;
              found->device = known != nullptr ? known->card : -2);
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* /*memory*/, std::size_t /*bytes*/,
                                 cudaMemLocation /*place*/, unsigned /*flags*/,
                                 cudaStream_t stream) {
#else
cudaError_t cudaMemPrefetchAsync(const void* /*memory*/, std::size_t /*bytes*/, int /*place*/,
                                 cudaStream_t stream) {
#endif
  return CALL(enqueue(stream, [] {}, false));
}

#endif

// With pageable memory, or between pinned ones, it blocks, as the real one may.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return CALL(enqueue(
                  stream, [=] { std::memcpy(to, from, bytes); }, false);
              const auto* target = gpu_double::allocation_at(to);
              const auto* source = gpu_double::allocation_at(from);
              if (target == nullptr || source == nullptr ||
                  (target->type == MemoryKind::pinned && source->type == MemoryKind::pinned)) {
                gpu_double::count("a blocking copy");
                gpu_double::drain(*stream);
              });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  return CALL(enqueue(stream, [=] { std::memset(to, value, bytes); }));
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
