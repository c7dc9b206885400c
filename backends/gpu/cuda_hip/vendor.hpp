#pragma once

// All that differs between CUDA and HIP. The other files in this folder are compiled for both, and
// are written with CUDA's names; cuda/ and hip/ define what is declared here.
//
// Each has a namespace of its own, or a dynamic_cast would take one's device for the other's.

#ifdef SHOAL_FOR_HIP
#define SHOAL_VENDOR hip
#include "gpu/cuda_hip/hip/names.hpp"
#else
#define SHOAL_VENDOR cuda
#include "gpu/cuda_hip/cuda/names.hpp"
#endif

#include "gpu/cuda_hip/library_call.hpp"

#include <shoal/device_id.hpp>
#include <shoal/device_info.hpp>
#include <shoal/error.hpp>
#include <shoal/memory_kind.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace shoal::SHOAL_VENDOR {

inline constexpr DeviceType device_type = DeviceType::SHOAL_VENDOR;

// ---- The runtime

/// At least 1, or it throws `Unavailable` with the reason.
int count_cards();
/// Of the driver and the runtime, for people to read.
std::string software_versions();
/// What `set_context` needs to make the calling thread's device what it is now.
std::intptr_t current_context();
void set_context(std::intptr_t context);
/// False only if the card can have no memory yet, and asking about an address would start it up.
bool is_started(int index);

/// Waits for all of a card's work, even though the guard of shutdown.hpp has closed.
void wait_unguarded(int index);
/// If the process has another runtime, whose streams are not this one's, a sentence that says so.
std::optional<std::string> second_runtime();
/// Whether a thread that waits for an event keeps others from asking about it, so that it must
/// poll.
inline constexpr bool locks_events = device_type == DeviceType::hip;

struct Allocation {
  MemoryKind kind;
  int index;  ///< Of its card.
};
/// Nothing for pageable memory.
std::optional<Allocation> allocation_at(const void* address);

cudaError_t allocate_pinned(void** memory, std::size_t bytes);
cudaError_t prefetch_async(const void* memory, std::size_t bytes, int index, cudaStream_t stream);

/// Names a stretch of host time for the vendor's profiler.
void push_range(const char* name);
void pop_range();

// ---- The cards

/// Adds what follows from the card's generation. Throws `Unavailable` if no kernels were built for
/// it.
void complete_info(int index, const cudaDeviceProp& card, DeviceInfo& info);
Support support_of(int index, const DeviceInfo& info, Precision precision);

// ---- The libraries

using cuda_hip::Library;

std::string file_of(Library library);
/// The status with which a library says that it has no memory.
int out_of_memory_status(Library library);
/// Whether a status of BLAS or the solver means that it turned a call down, and so queued nothing.
bool is_refusal(Library library, int status);
void* make_handle(Library library);
void set_stream(Library library, void* handle, cudaStream_t stream);
/// Gives it its default modes, without atomics.
void reset_modes(Library library, void* handle);

/// The choice of routes, for a type.
cuda_hip::Thresholds thresholds_for(math::ElementType type);
/// The route that the table has for the routine, its type and its order.
cuda_hip::Route listed_route(const cuda_hip::Systems& systems);
/// Empty if the library is missing, or must not do this.
cuda_hip::LibraryCall library_call(const cuda_hip::Products& products);
cuda_hip::LibraryCall library_call(const cuda_hip::Solves& solves);
cuda_hip::LibraryCall library_call(const cuda_hip::Systems& systems);

// ---- The same for both

/// Throws `Unavailable` if the library or the symbol is missing.
void* find_symbol(Library library, const char* name);

/// The same, for a library that may have just been loaded. Throws `DeviceError` once the library
/// has shut down.
void* find_guarded(Library library, const std::string& name);

template <class Function>
Function* find_function(Library library, const std::string& name) {
  return reinterpret_cast<Function*>(find_guarded(library, name));
}

/// Null if the library or the symbol is missing.
template <class Function>
Function* try_function(Library library, const std::string& name) {
  try {
    return find_function<Function>(library, name);
  } catch (const Unavailable&) {
    return nullptr;
  }
}

/// Throws unless a library's status is 0.
void check_library(Library library, int status, const char* what);

template <class... Arguments>
void call_library(Library library, const std::string& name, Arguments... arguments) {
  check_library(library, find_function<int(Arguments...)>(library, name)(arguments...),
                name.c_str());
}

/// Nothing if the driver does not know the attribute.
inline std::optional<int> attribute(int index, cudaDeviceAttr which) {
  int value = 0;
  return cudaDeviceGetAttribute(&value, which, index) == cudaSuccess ? std::optional(value)
                                                                     : std::nullopt;
}

}  // namespace shoal::SHOAL_VENDOR
