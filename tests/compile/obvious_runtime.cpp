// The obvious calls on devices, memory and queues compile without a warning. Nothing here is run.

#include <shoal/shoal.hpp>

#include <complex>
#include <cstddef>
#include <map>
#include <memory>
#include <ostream>
#include <span>
#include <string>
#include <type_traits>
#include <unordered_set>
#include <utility>
#include <vector>

using shoal::Buffer;
using shoal::Device;
using shoal::DeviceId;
using shoal::MemoryKind;
using shoal::Queue;

static_assert(DeviceId::cpu() < DeviceId::cuda(0) && DeviceId::cuda(0) < DeviceId::cuda(1));
static_assert(DeviceId{shoal::DeviceType::hip, 1} == DeviceId::hip(1));

template <class T>
constexpr bool move_only =
    std::is_nothrow_move_constructible_v<T> && !std::is_copy_constructible_v<T>;
static_assert(move_only<Queue> && move_only<Buffer<double>>);

template <class... Errors>
constexpr bool all_errors = (std::is_base_of_v<shoal::Error, Errors> && ...);
static_assert(std::is_base_of_v<std::runtime_error, shoal::Error> &&
              all_errors<shoal::InvalidArgument, shoal::Unavailable, shoal::Unsupported,
                         shoal::OutOfMemory, shoal::DeviceError, shoal::Hazard>);

void devices(std::ostream& out, const std::string& name) {
  const std::vector<Device> opened{Device::open(DeviceId::cpu()), Device::open("cuda:1"),
                                   Device::open(name), Device::host(), Device::best()};
  std::map<DeviceId, std::string> descriptions;
  std::unordered_set<DeviceId> ids;
  for (const Device& device : Device::all()) {
    descriptions[device.id()] = device.description();
    ids.insert(device.id());
    out << device.id() << device.info().name << Device::count(device.id().type);
    device.sync();
  }
  for (const auto& backend : shoal::backends()) {
    out << backend.type << backend.usable << backend.reason;
  }
}

template <class Integer>
void any_integer_is_a_size(Queue& queue, Integer n) {
  Buffer<float> braced{queue, n};
  Buffer<float> pinned(queue, n, MemoryKind::pinned);
  queue.copy(pinned.data(), braced.data(), n);
  queue.fill(braced.data(), n, 0);
  queue.fork(n);
  const std::span<double> scratch = queue.workspace<double>(n);
  queue.fill(scratch.data(), scratch.size(), 1);
  queue.revolve();
  queue.join();
  queue.deallocate(queue.allocate(n, MemoryKind::unified));
  queue.device().pool().set_limit(n);
  Device::open(DeviceId{shoal::DeviceType::cuda, n});
  Device::open(DeviceId::cuda(n));
}

template void any_integer_is_a_size(Queue&, signed char);
template void any_integer_is_a_size(Queue&, unsigned short);
template void any_integer_is_a_size(Queue&, int);
template void any_integer_is_a_size(Queue&, unsigned);
template void any_integer_is_a_size(Queue&, long);
template void any_integer_is_a_size(Queue&, unsigned long);
template void any_integer_is_a_size(Queue&, long long);
template void any_integer_is_a_size(Queue&, unsigned long long);

template <class T>
void any_number_fills(Queue& queue, Buffer<T>& buffer) {
  queue.fill(buffer.data(), buffer.size(), 0);
  queue.fill(buffer.data(), buffer.size(), 1.0);
  queue.fill(buffer.data(), buffer.size(), T{});
  const std::span<const T> read_only = buffer.span();
  queue.copy(read_only.data(), buffer.data(), read_only.size());
}

template void any_number_fills(Queue&, Buffer<int>&);
template void any_number_fills(Queue&, Buffer<float>&);
template void any_number_fills(Queue&, Buffer<double>&);
template void any_number_fills(Queue&, Buffer<std::complex<float>>&);
template void any_number_fills(Queue&, Buffer<std::complex<double>>&);

bool queues(void* native_stream, void (*function)()) {
  Queue queue{};
  Queue now{Device::host(), shoal::Mode::immediate};
  Queue other = Queue::adopt(queue.device(), native_stream);

  queue.call([] {});
  queue.call(function);
  queue.call([owned = std::make_unique<int>(1)]() mutable { return ++*owned; });
  const shoal::Plan plan = queue.plan([&queue, owned = std::make_unique<int>(1)]() mutable {
    queue.call([moved = std::move(owned)] { ++*moved; });
  });
  queue.run(plan);

  const shoal::Event event = queue.record();
  other.wait(event);
  event.sync();
  now.device().pool().trim();
  const auto stats = now.device().pool().stats();
  return event.ready() && stats.in_use + stats.reserved + stats.peak + stats.upstream_calls > 0;
}

void custom_operations(Queue& queue, Buffer<float>& x, std::span<int> y, std::size_t n) {
  using shoal::CudaContext;
  using shoal::HostContext;
  queue.run("spmv", shoal::on_host([=](HostContext& c) {
              c.parallel_for(n, [](shoal::Index, shoal::Index) {});
              c.parallel_for(3, 2U, [](int, std::size_t) mutable { return 0; });
            }),
            shoal::on_cuda([](CudaContext& c) {
              c.stream();
              c.blas_handle();
              c.sparse_handle();
            }),
            shoal::on_reference([owned = std::make_unique<int>(1)](auto&) mutable { ++*owned; }),
            shoal::on_hip([](auto& c) { c.stream(); }), shoal::on_sycl([](shoal::SyclContext&) {}),
            shoal::on_metal([](const shoal::MetalContext& c) { c.command_queue(); }),
            shoal::reads(x, x.span(), shoal::column(x.data(), n)), shoal::writes(y));
  queue.run(shoal::on_host([](HostContext&) {}));
#ifdef __CUDACC__
  const cudaStream_t stream = queue.native<CudaContext>().stream();
  cudaStreamQuery(stream);
#endif
}

bool capabilities(Device device, unsigned bytes) {
  const shoal::DeviceGuard guard{device};
  const auto [major, minor] = device.info().compute_capability.value_or(shoal::ComputeCapability{});
  return major > minor && device.memory().free > 0 && device.locality().numa_node == 0 &&
         device.support(shoal::Precision::fp8) == shoal::Support::runs &&
         device.estimate_fit({bytes, sizeof bytes, 1}).fit == shoal::Fit::yes;
}

#ifdef __cpp_lib_source_location
void a_wrapper_passes_on_its_callers_location(Queue& queue, float* p, std::source_location where) {
  const Buffer<float> buffer{queue, 1, MemoryKind::device, where};
  queue.fill(p, 1, 0, where);
  gemm(queue, 1, shoal::column(p, 1), shoal::column(p, 1), 0, shoal::column(p, 1), where);
}
#endif
