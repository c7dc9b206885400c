#include "gpu/cuda_hip/handover.hpp"

#include "gpu/cuda_hip/capture.hpp"

#include <atomic>
#include <cstdlib>
#include <string_view>

namespace shoal::SHOAL_VENDOR {
namespace {

// The first call of each kind may make static objects in the library.
void note_use(const cuda_hip::LibraryCall& call) {
  static constinit std::atomic<std::uint64_t> used{0};
  const std::uint64_t bit = std::uint64_t{1} << call.kind;
  if ((used.fetch_or(bit) & bit) == 0) {
    get_ahead_of_libraries();
  }
}

}  // namespace

std::optional<cuda_hip::Route> forced_route() {
  static const auto forced = []() -> std::optional<cuda_hip::Route> {
    const char* const setting =
        std::getenv(device_type == DeviceType::cuda ? "SHOAL_CUDA_ROUTE" : "SHOAL_HIP_ROUTE");
    const std::string_view name = setting != nullptr ? setting : "";
    return name == "own"       ? std::optional(cuda_hip::Route::own)
           : name == "library" ? std::optional(cuda_hip::Route::library)
                               : std::nullopt;
  }();
  return forced;
}

bool is_aligned(const ops::Addresses& addresses, math::ElementType type) {
  const auto aligned = [&](const void* address) {
    return address_of(address) % math::size_of(type) == 0;
  };
  return addresses.list.empty() ? aligned(addresses.base)
                                : std::ranges::all_of(addresses.list, aligned);
}

bool try_library(Stream& stream, const cuda_hip::LibraryCall& call, char* tables,
                 const std::string& route) {
  void* handle = nullptr;
  try {
    handle = libraries_are_up() ? stream.routing_handle(call.library) : nullptr;
  } catch (const Error&) {
    // Shoal's kernels need no handle, and report whatever is wrong with the card.
  }
  if (handle == nullptr) {
    return false;
  }
  const RelaxedCapture relaxed;  // the library may allocate
  const int status = call.run(handle, tables);
  note_use(call);
  if (is_refusal(call.library, status)) {
    return false;
  }
  check_library(call.library, status, route.c_str());
  return true;
}

}  // namespace shoal::SHOAL_VENDOR
