// Plans as graphs. They are built node by node: while a stream is being captured, another
// thread's cudaDeviceSynchronize would fail.

#include "gpu/cuda_hip/capture.hpp"
#include "gpu/cuda_hip/stream.hpp"

#include <algorithm>
#include <deque>

namespace shoal::SHOAL_VENDOR {
namespace {

/// A chain of nodes, of what it is given.
class Graph final : public gpu::Sink {
 public:
  explicit Graph(Device& device) : device_(device) {
    device.check(cudaGraphCreate(&graph_, 0), what);
  }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() {
    const OnCard on_card(device_);
    if (runnable_ != nullptr) {
      std::ignore = cudaGraphExecDestroy(runnable_);
    }
    std::ignore = cudaGraphDestroy(graph_);
  }

  void copy(const ops::Copy& copy) override {
    device_.connect(copy.ends);
    cudaGraphNode_t before = last_;
    device_.check(cudaGraphAddMemcpyNode1D(&last_, graph_, before != nullptr ? &before : nullptr,
                                           before != nullptr ? 1 : 0, copy.to, copy.from,
                                           copy.bytes, cudaMemcpyDefault),
                  what);
  }

  void start(const gpu::Launch& launch) override {
    Parameter& kept = parameters_.emplace_back(Parameter{launch.arguments, nullptr});
    kept.address = &kept.arguments;
    const cudaKernelNodeParams call = call_of(launch, &kept.address);
    cudaGraphNode_t before = last_;
    device_.check(cudaGraphAddKernelNode(&last_, graph_, before != nullptr ? &before : nullptr,
                                         before != nullptr ? 1 : 0, &call),
                  what);
  }

  void finish() { device_.check(cudaGraphInstantiateWithFlags(&runnable_, graph_, 0), what); }

  void run(cudaStream_t stream) {
    const RelaxedCapture relaxed;  // the first run allocates
    device_.check(cudaGraphLaunch(runnable_, stream), "running a plan");
  }

 private:
  static constexpr const char* what = "making a graph of a plan";

  struct Parameter {
    gpu::Arguments arguments;
    void* address;
  };

  Device& device_;
  cudaGraph_t graph_ = nullptr;
  cudaGraphNode_t last_ = nullptr;
  cudaGraphExec_t runnable_ = nullptr;
  std::deque<Parameter> parameters_;  // early ROCm 5 does not copy them, but reads them at each run
};

}  // namespace

void make_graph(Device& device, backend::Work& whole) {
  const OnCard on_card(device);
  const auto graph = std::make_shared<Graph>(device);
  const auto put = [&](const backend::Work& part) {
    const auto* prepared = static_cast<const gpu::Prepared*>(part.prepared.get());
    graph->put(part,
               prepared != nullptr && prepared->resident ? prepared->resident->device : nullptr);
  };
  if (whole.parts.empty()) {
    put(whole);
  } else {
    std::ranges::for_each(whole.parts, [&](const auto& part) { put(*part); });
    whole.prepared = std::make_unique<gpu::Prepared>();
  }
  graph->finish();
  auto& prepared = static_cast<gpu::Prepared&>(*whole.prepared);
  prepared.route = "a graph of " + gpu::describe(prepared.program);
  prepared.instead = [graph](gpu::KernelStream& stream, const ops::Operation& /*operation*/,
                             char* /*tables*/) { graph->run(static_cast<Stream&>(stream).get()); };
}

}  // namespace shoal::SHOAL_VENDOR
