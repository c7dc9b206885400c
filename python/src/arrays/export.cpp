#include "arrays/interchange.hpp"

namespace shoal::python {
namespace {

constexpr int extension_device = 12;  // kDLExtDev

/// How `DLManagedTensorVersioned` begins. nanobind has no way to set the flag for a copy.
struct VersionedHead {
  static constexpr std::uint64_t is_copied = 2;

  std::uint32_t major;
  std::uint32_t minor;
  void* context;
  void (*deleter)(void*);
  std::uint64_t flags;
};

template <class Framework>
nb::object share(const Tensor& tensor) {
  using Owner = std::shared_ptr<Storage>;
  const nb::capsule owner(new Owner(tensor.storage),
                          [](void* held) noexcept { delete static_cast<Owner*>(held); });
  const std::vector<std::size_t> shape(tensor.shape.begin(), tensor.shape.end());
  const std::pair<int, int> device = dlpack_device(tensor.device);
  const auto describe = [&]<class Described>(const Described& /*tag*/) -> nb::object {
    return Described(tensor.data, shape.size(), shape.data(), owner, tensor.strides.data(),
                     traits(tensor.dtype).dlpack, device.first, device.second)
        .cast();
  };
  return tensor.writable ? describe(nb::ndarray<Framework>{})
                         : describe(nb::ndarray<Framework, nb::ro>{});
}

}  // namespace

// For oneAPI and Metal, DLPack wants a numbering and buffer objects that Shoal does not have.
std::pair<int, int> dlpack_device(DeviceId device) {
  switch (device.type) {
    case DeviceType::cpu:
    case DeviceType::reference: return {nb::device::cpu::value, 0};
    case DeviceType::cuda: return {nb::device::cuda::value, device.index};
    case DeviceType::hip: return {nb::device::rocm::value, device.index};
    case DeviceType::sim:
    case DeviceType::sycl:
    case DeviceType::metal: break;
  }
  return {extension_device, device.index};
}

bool has_dlpack(DeviceId device) { return dlpack_device(device).first != extension_device; }

std::optional<std::uintptr_t> consumer_stream(DeviceId device, std::optional<std::int64_t> stream) {
  if (is_host(device) && !stream) {
    return std::nullopt;
  }
  const bool cuda = device.type == DeviceType::cuda;
  const std::int64_t by_default = cuda ? 1 : 0;
  const std::int64_t number = stream.value_or(by_default);
  if (is_host(device) || (number != by_default && number < (cuda ? 2 : 3))) {
    throw InvalidArgument(
        fmt::format("__dlpack__: {} is no stream on {}", number, to_string(device)));
  }
  return number == by_default ? 0 : number;
}

nb::object to_capsule(const Tensor& tensor, bool versioned, bool copied) {
  if (!versioned && !tensor.writable) {
    throw nb::buffer_error(
        "__dlpack__: the array is read-only, which DLPack can say only from version 1.0 on");
  }
  const nb::object version = versioned ? nb::object(nb::make_tuple(1, 0)) : nb::none();
  nb::object capsule =
      share<nb::array_api>(tensor).attr("__dlpack__")(nb::arg("max_version") = version);
  if (versioned && copied) {
    static_cast<VersionedHead*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned"))->flags |=
        VersionedHead::is_copied;
  }
  return capsule;
}

nb::object to_numpy(const Tensor& tensor) { return share<nb::numpy>(tensor); }

}  // namespace shoal::python
