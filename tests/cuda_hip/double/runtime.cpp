// The double of the runtime's cards, streams, events and graphs.

#include "gpu/kernels/arguments.hpp"
#include "state.hpp"

#include <cstdio>
#include <cstring>

namespace gpu_double::inline SHOAL_VENDOR {
namespace {

Step launch(int index, const void* function, const void* parameter, unsigned grid) {
  if (state().drops_kernels.at(index)) {
    return [] {};
  }
  const Card& own = card(index);
  return [code = static_cast<const KernelCode*>(function), grid,
          arguments = *static_cast<const shoal::gpu::Arguments*>(parameter),
          abilities = Abilities{own.sub_group.value_or(own.wave), own.can_fetch}] {
    if (arguments.tables != nullptr) {
      require_on_device(arguments.tables);
    }
    run_grid(*code, &arguments, grid, abilities);
  };
}

}  // namespace
}  // namespace gpu_double::inline SHOAL_VENDOR

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

using gpu_double::card;
using gpu_double::current;
using gpu_double::enqueue;
using gpu_double::live;
using gpu_double::state;

const char* cudaGetErrorString(cudaError_t /*status*/) { return "an error of the double"; }
const char* cudaGetErrorName(cudaError_t status) {
  return status == cudaErrorIllegalAddress ? "ErrorIllegalAddress" : "ErrorUnknown";
}
cudaError_t cudaGetLastError() {
  return gpu_double::require_runtime(__func__), std::exchange(gpu_double::last_error, cudaSuccess);
}
cudaError_t cudaGetDeviceCount(int* count) {
  return gpu_double::require_runtime(__func__), *count = 2, cudaSuccess;
}
cudaError_t cudaGetDevice(int* index) {
  return gpu_double::require_runtime(__func__), *index = std::max(current, 0), cudaSuccess;
}
cudaError_t cudaSetDevice(int index) {
  return gpu_double::require_runtime(__func__), gpu_double::set_current_card(index), cudaSuccess;
}
cudaError_t cudaDeviceCanAccessPeer(int* can, int /*index*/, int /*peer*/) {
  return *can = 1, cudaSuccess;
}
cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) { return UNSAFE_CALL(); }
cudaError_t cudaDeviceGetPCIBusId(char* id, int size, int index) {
  return std::snprintf(id, size, "0000:C%d:00.0", index), cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int index) {
  gpu_double::require_runtime(__func__);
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
  *value = which == cudaDevAttrMultiProcessorCount ? card(index).multiprocessors
           : which == cudaDevAttrConcurrentManagedAccess
               ? int{card(index).concurrent_managed_access}
               : 1;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*found*/, const void* /*function*/) {
  return UNSAFE_CALL();
}

#ifdef SHOAL_FOR_HIP
#define cudaDeviceSynchronize hipDeviceSynchronize
hipError_t hipRuntimeGetVersion(int* version) { return *version = HIP_VERSION, hipSuccess; }
#else
cudaError_t cudaDriverGetVersion(int* version) { return *version = CUDART_VERSION, cudaSuccess; }
#endif

cudaError_t cudaDeviceSynchronize() {
  return UNSAFE_CALL(for (cudaStream_t stream : state().streams) { gpu_double::drain(*stream); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return CALL(if (flags != cudaStreamNonBlocking) {
    gpu_double::broken("a stream that waits for stream 0");
  } state()
                  .streams.insert(*stream = new CUstream_st{current}));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return CALL(gpu_double::drain(live(stream)); stream->backlog->destroyed = true;
              state().streams.erase(stream); state().destroyed.push_back(stream));
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return UNSAFE_CALL(if (live(stream).capture) {
    stream->capture->spoiled = true;
    return cudaErrorStreamCaptureUnsupported;
  } gpu_double::drain(live(stream)));
}

// No document says that it builds no context, so the double takes it that it does.
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return CALL(std::swap(*mode, gpu_double::capture_mode));
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return CALL(live(stream).capture = Capture{mode}; state().capturing.insert(stream));
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return CALL(*status = live(stream).capture ? cudaStreamCaptureStatusActive
                                             : cudaStreamCaptureStatusNone);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return gpu_double::in_context(__func__, [&] {
    const Capture capture = std::exchange(live(stream).capture, std::nullopt).value();
    state().capturing.erase(stream);
    *graph = capture.spoiled ? nullptr : new CUgraph_st{capture.steps};
    return capture.spoiled ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
  });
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
  return UNSAFE_CALL(
      if (event->captured) { return cudaErrorCapturedEvent; } event->require_stream();
      event->finish());
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return gpu_double::in_context(__func__, [&] {
    if (live(stream).card != event->card) {
      return cudaErrorInvalidResourceHandle;
    }
    event->captured = live(stream).capture.has_value();
    if (!event->captured) {
      event->backlog = live(stream).backlog;
      event->reached = std::make_shared<Time>();
      event->backlog->steps.emplace_back(
          [reached = event->reached] { *reached = std::chrono::steady_clock::now(); });
    }
    return cudaSuccess;
  });
}

// Each look lets the stream take one step.
cudaError_t cudaEventQuery(cudaEvent_t event) {
  return UNSAFE_CALL(
      if (event->captured) { return cudaErrorCapturedEvent; } event->require_stream();
      if (event->pending()) {
        event->backlog->run_one();
        return cudaErrorNotReady;
      });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return CALL(event->require_stream();
              enqueue(stream, [bound = *event] { bound.finish(); }, false));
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
  return UNSAFE_CALL(*runnable = new CUgraphExec_st{*graph});
}
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return CALL(delete graph); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) { return CALL(delete runnable); }

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  return CALL(for (const Step& step : runnable->steps) { enqueue(stream, step); });
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
