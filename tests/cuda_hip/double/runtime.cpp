// The double of the runtime.

#include "double.hpp"

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <utility>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

#ifdef SHOAL_FOR_HIP
#define CUevent_st ihipEvent_t
#define CUgraph_st ihipGraph
#define CUgraphExec_st hipGraphExec
#define CUstream_st ihipStream_t
#define cudaErrorIllegalAddress hipErrorIllegalAddress
#define cudaErrorInvalidConfiguration hipErrorInvalidConfiguration
#define cudaErrorInvalidResourceHandle hipErrorInvalidHandle
#endif

using shoal::MemoryKind;
constexpr bool is_hip = shoal::SHOAL_VENDOR::device_type == shoal::DeviceType::hip;
using Step = std::function<void()>;
using Time = std::optional<std::chrono::steady_clock::time_point>;

struct CUgraph_st {
  std::deque<Step> steps;

  cudaGraphNode_t add(const cudaGraphNode_t* after, std::size_t count, Step step) {
    const auto last = [&] { return reinterpret_cast<cudaGraphNode_t>(&steps.back()); };
    if (!steps.empty() && (count != 1 || *after != last())) {
      gpu_double::broken("a node of a graph may run before the one that was added before it");
    }
    steps.push_back(std::move(step));
    return last();
  }
};
struct CUgraphExec_st : CUgraph_st {};

struct Backlog {
  std::deque<Step> steps;
  bool destroyed = false;

  void run_one() {
    const Step step = std::move(steps.front());
    steps.pop_front();
    step();
  }
};

struct CUstream_st {
  int card;
  std::shared_ptr<Backlog> backlog = std::make_shared<Backlog>();
};

struct CUevent_st {
  int card;
  bool timed;
  std::shared_ptr<Backlog> backlog = nullptr;
  std::shared_ptr<Time> reached = nullptr;

  void require_stream() const {
    if (is_hip && backlog && backlog->destroyed) {
      gpu_double::broken("HIP reads the stream of an event, which was destroyed");
    }
  }
  [[nodiscard]] bool pending() const { return reached && !*reached; }
  void finish() const {
    while (pending()) {
      backlog->run_one();
    }
  }
};

namespace gpu_double::inline SHOAL_VENDOR {
namespace {

struct Allocation {
  std::size_t bytes;
  MemoryKind type;
  int card;
};

struct State {
  std::recursive_mutex mutex;
  std::array<Card, 2> cards;
  std::array<bool, 2> contexts{};
  std::array<bool, 2> drops_kernels{};
  std::array<std::size_t, 2> used{};
  std::map<const char*, Allocation, std::greater<>> memory;
  std::set<cudaStream_t> streams;
  std::array<CUstream_st, 2> default_streams{{{0}, {1}}};
  std::map<std::string, int> calls;
  bool started = false;
  bool torn_down = false;
  cudaError_t planned = cudaSuccess;
  cudaError_t sticky = cudaSuccess;
};

State& state() {
  static auto* const all = new State;
  return *all;
}

thread_local int current = -1;
thread_local cudaError_t last_error = cudaSuccess;

const Allocation* allocation_at(const void* address) {
  const auto* byte = static_cast<const char*>(address);
  const auto found = state().memory.lower_bound(byte);
  return found != state().memory.end() && byte < found->first + found->second.bytes ? &found->second
                                                                                    : nullptr;
}

// A call that needs a context builds one on the current card, which is 0 on a new thread.
template <class Body>
cudaError_t in_context(const char* name, const Body& body) {
  const std::lock_guard lock(state().mutex);
  if (!std::exchange(state().started, true)) {
    std::atexit([] { state().torn_down = true; });
  }
  if (is_hip && state().torn_down) {
    broken(std::string(name) + " was called after HIP's static objects were destroyed");
  }
  count(name + to_string(shoal::SHOAL_VENDOR::device_type).size());
  set_current_card(std::max(current, 0));
  const cudaError_t status = state().sticky != cudaSuccess ? state().sticky : body();
  last_error = status != cudaSuccess && status != cudaErrorNotReady ? status : last_error;
  return state().sticky != cudaSuccess ? state().sticky : status;
}

#define CALL(...)                                         \
  gpu_double::in_context(__func__, [&]() -> cudaError_t { \
    __VA_ARGS__;                                          \
    return cudaSuccess;                                   \
  })

// The default stream is a mistake, but in a test that adopts it.
CUstream_st& live(cudaStream_t stream) {
  if (stream == nullptr && std::getenv("GPU_DOUBLE_DEFAULT_STREAM") != nullptr) {
    return state().default_streams.at(current);
  }
  if (!state().streams.contains(stream)) {
    broken("work went to the default stream, or to one that was destroyed");
  }
  return *stream;
}

cudaError_t allocate(void** memory, std::size_t bytes, MemoryKind type) {
  std::size_t& used = state().used.at(current);
  if (bytes > state().cards.at(current).bytes - (type == MemoryKind::device ? used : 0)) {
    return cudaErrorMemoryAllocation;
  }
  used += type == MemoryKind::device ? bytes : 0;
  *memory = std::aligned_alloc(256, (bytes + 255) / 256 * 256);
  std::memset(*memory, 0xff, std::min<std::size_t>(bytes, 1U << 20U));
  state().memory[static_cast<char*>(*memory)] = {bytes, type, current};
  return cudaSuccess;
}

void release(void* memory, bool pinned) {
  const auto found = state().memory.find(static_cast<char*>(memory));
  if (found == state().memory.end() || (found->second.type == MemoryKind::pinned) != pinned) {
    broken("memory was freed by the wrong call, or twice");
  }
  state().used.at(found->second.card) -=
      found->second.type == MemoryKind::device ? found->second.bytes : 0;
  state().memory.erase(found);
  std::free(memory);
}

Step launch(int index, const void* function, const void* parameter, unsigned grid) {
  return state().drops_kernels.at(index) ? Step([] {})
                                         : reinterpret_cast<Kernel*>(const_cast<void*>(function))(
                                               parameter, grid, require_on_device);
}

void drain(CUstream_st& stream) {
  while (!stream.backlog->steps.empty()) {
    stream.backlog->run_one();
  }
}

}  // namespace

Card& card(int index) { return state().cards.at(index); }
int current_card() { return current; }
void drop_kernels(int index) { state().drops_kernels.at(index) = true; }
void fail_next(cudaError_t status) { state().planned = status; }

bool has_context(int index) {
  const std::lock_guard lock(state().mutex);
  return state().contexts.at(index);
}

void set_current_card(int index) {
  const std::lock_guard lock(state().mutex);
  current = index;
  if (index >= 0) {
    state().contexts.at(index) = true;
  }
}

void count(const std::string& name) {
  const std::lock_guard lock(state().mutex);
  ++state().calls[name];
}

int calls(const std::string& name) {
  const std::lock_guard lock(state().mutex);
  return state().calls[name];
}

void require_on_device(const void* address) {
  if (allocation_at(address) == nullptr) {
    broken("the device was given pageable memory");
  }
}

void enqueue(cudaStream_t stream, Step step) {
  const std::lock_guard lock(state().mutex);
  if (live(stream).card != current) {
    broken("a stream was used while another card was current");
  }
  const Step guarded = [step = std::move(step)] {
    state().sticky = state().sticky != cudaSuccess ? state().sticky : state().planned;
    if (state().sticky == cudaSuccess) {
      step();
    }
  };
  live(stream).backlog->steps.push_back(guarded);
}

}  // namespace gpu_double::inline SHOAL_VENDOR

using gpu_double::card;
using gpu_double::current;
using gpu_double::enqueue;
using gpu_double::live;
using gpu_double::state;

const char* cudaGetErrorString(cudaError_t /*status*/) { return "an error of the double"; }
const char* cudaGetErrorName(cudaError_t status) {
  return status == cudaErrorIllegalAddress ? "ErrorIllegalAddress" : "ErrorUnknown";
}
cudaError_t cudaGetLastError() { return std::exchange(gpu_double::last_error, cudaSuccess); }
cudaError_t cudaGetDeviceCount(int* count) { return *count = 2, cudaSuccess; }
cudaError_t cudaGetDevice(int* index) { return *index = std::max(current, 0), cudaSuccess; }
cudaError_t cudaSetDevice(int index) { return gpu_double::set_current_card(index), cudaSuccess; }
cudaError_t cudaDeviceCanAccessPeer(int* can, int /*index*/, int /*peer*/) {
  return *can = 1, cudaSuccess;
}
cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) { return CALL(); }
cudaError_t cudaDeviceGetPCIBusId(char* id, int size, int index) {
  return std::snprintf(id, size, "0000:C%d:00.0", index), cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int index) {
  *properties = {};
  card(index).name.copy(properties->name, sizeof properties->name - 1);
  properties->major = card(index).major;
  properties->minor = card(index).minor;
  properties->multiProcessorCount = card(index).multiprocessors;
  properties->warpSize = card(index).wave;
  properties->maxThreadsPerMultiProcessor = 2048;
  properties->maxThreadsPerBlock = 1024;
  properties->sharedMemPerBlock = 48U << 10U;
#ifdef SHOAL_FOR_HIP
  card(index).target.copy(properties->gcnArchName, sizeof properties->gcnArchName - 1);
#endif
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int index) {
  *value = which == cudaDevAttrMultiProcessorCount ? card(index).multiprocessors : 1;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*found*/, const void* /*function*/) {
  return CALL();
}
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return CALL(*total = card(current).bytes; *free = *total - state().used.at(current));
}
cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return CALL(return gpu_double::allocate(memory, bytes, MemoryKind::device));
}
cudaError_t cudaMallocManaged(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return CALL(return gpu_double::allocate(memory, bytes, MemoryKind::unified));
}
cudaError_t cudaFree(void* memory) { return CALL(gpu_double::release(memory, false)); }
cudaError_t cudaFreeHost(void* memory) { return CALL(gpu_double::release(memory, true)); }

#ifdef SHOAL_FOR_HIP

hipError_t hipRuntimeGetVersion(int* version) { return *version = HIP_VERSION, hipSuccess; }

hipError_t hipDeviceSynchronize() {
  return CALL(for (hipStream_t stream : state().streams) { gpu_double::drain(*stream); });
}

hipError_t hipHostMalloc(void** memory, std::size_t bytes, unsigned flags) {
  if ((flags & hipHostMallocCoherent) == 0) {
    gpu_double::broken("pinned memory that is not coherent");
  }
  return CALL(return gpu_double::allocate(memory, bytes, MemoryKind::pinned));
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
              known->type == MemoryKind::unified ? 1 : 0,
              0};
    return hipSuccess;
  });
}

hipError_t hipMemPrefetchAsync(const void* /*memory*/, std::size_t /*bytes*/, int /*place*/,
                               hipStream_t stream) {
  return CALL(enqueue(stream, [] {}));
}

hipError_t hipMemGetAllocationGranularity(std::size_t* bytes,
                                          const hipMemAllocationProp* /*memory*/,
                                          hipMemAllocationGranularity_flags /*which*/) {
  return *bytes = 4096, hipSuccess;
}

#else

cudaError_t cudaDriverGetVersion(int* version) { return *version = CUDART_VERSION, cudaSuccess; }

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return CALL(return gpu_double::allocate(memory, bytes, MemoryKind::pinned));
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
  return CALL(enqueue(stream, [] {}));
}

#endif

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return CALL(if (flags != cudaStreamNonBlocking) {
    gpu_double::broken("a stream that waits for stream 0");
  } state()
                  .streams.insert(*stream = new CUstream_st{current}));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return CALL(gpu_double::drain(live(stream)); stream->backlog->destroyed = true;
              state().streams.erase(stream); delete stream);
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return CALL(gpu_double::drain(live(stream)));
}

// With pageable memory, or between pinned ones, it blocks, as the real one may.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return CALL(enqueue(stream, [=] { std::memcpy(to, from, bytes); });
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

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 /*block*/, void** parameters,
                             std::size_t /*shared*/, cudaStream_t stream) {
  return grid.x == 0
             ? cudaErrorInvalidConfiguration
             : CALL(enqueue(stream, gpu_double::launch(current, function, parameters[0], grid.x)));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return CALL(*event = new CUevent_st{current, (flags & cudaEventDisableTiming) == 0});
}
cudaError_t cudaEventDestroy(cudaEvent_t event) { return CALL(delete event); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return CALL(event->require_stream(); event->finish());
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return CALL(if (live(stream).card != event->card) {
    return cudaErrorInvalidResourceHandle;
  } event->backlog = live(stream).backlog;
              event->reached = std::make_shared<Time>(); live(stream).backlog->steps.emplace_back(
                  [reached = event->reached] { *reached = std::chrono::steady_clock::now(); }));
}

// Each look lets the stream take one step.
cudaError_t cudaEventQuery(cudaEvent_t event) {
  return CALL(event->require_stream(); if (event->pending()) {
    event->backlog->run_one();
    return cudaErrorNotReady;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return CALL(event->require_stream(); enqueue(stream, [bound = *event] { bound.finish(); }));
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t from, cudaEvent_t to) {
  using Milliseconds = std::chrono::duration<float, std::milli>;
  return CALL(
      if (!from->timed || !to->timed || !from->reached || !to->reached || from->card != to->card) {
        return cudaErrorInvalidResourceHandle;
      } * milliseconds = Milliseconds(to->reached->value() - from->reached->value()).count());
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
  return CALL(*graph = new CUgraph_st);
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, std::size_t count,
                                   const cudaKernelNodeParams* call) {
#ifdef SHOAL_FOR_HIP  // early ROCm 5 reads the parameters at each run
  const Step step = [kept = *call, index = current] {
    gpu_double::launch(index, kept.func, kept.kernelParams[0], kept.gridDim.x)();
  };
#else
  const Step step = gpu_double::launch(current, call->func, call->kernelParams[0], call->gridDim.x);
#endif
  return CALL(*node = graph->add(after, count, step));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, std::size_t count, void* to,
                                     const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/) {
  return CALL(*node = graph->add(after, count, [=] { std::memcpy(to, from, bytes); }));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  return CALL(*runnable = new CUgraphExec_st{*graph});
}
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return CALL(delete graph); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) { return CALL(delete runnable); }

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  return CALL(for (const Step& step : runnable->steps) { enqueue(stream, step); });
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
