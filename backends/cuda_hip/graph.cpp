// Plans as CUDA graphs. They are built node by node: while a stream is being captured, another
// thread's cudaDeviceSynchronize would fail.

#include "cuda_hip/stream.hpp"

namespace shoal::cuda {
namespace {

/// Makes a chain of nodes of what it is given.
class GraphBuilder final : public gpu::Sink {
 public:
  explicit GraphBuilder(Device& device) : device_(device) {
    device.check(cudaGraphCreate(&graph_, 0), what);
  }
  GraphBuilder(const GraphBuilder&) = delete;
  GraphBuilder& operator=(const GraphBuilder&) = delete;
  ~GraphBuilder() { std::ignore = cudaGraphDestroy(graph_); }

  void copy(const backend::Copy& copy) override {
    device_.connect(copy.route);
    cudaGraphNode_t before = last_;
    device_.check(cudaGraphAddMemcpyNode1D(&last_, graph_, &before, before != nullptr ? 1 : 0,
                                           copy.to, copy.from, copy.bytes, cudaMemcpyDefault),
                  what);
  }

  void start(const gpu::Launch& launch) override {
    void* parameter = const_cast<gpu::Arguments*>(&launch.arguments);
    const cudaKernelNodeParams call = call_of(launch, &parameter);
    cudaGraphNode_t before = last_;
    device_.check(cudaGraphAddKernelNode(&last_, graph_, &before, before != nullptr ? 1 : 0, &call),
                  what);
  }

  std::shared_ptr<CUgraphExec_st> finish() {
    cudaGraphExec_t runnable = nullptr;
    device_.check(cudaGraphInstantiateWithFlags(&runnable, graph_, 0), what);
    return {runnable, [&device = device_](cudaGraphExec_t used) {
              const backend::Current current(device);
              std::ignore = cudaGraphExecDestroy(used);
            }};
  }

 private:
  static constexpr const char* what = "making a graph of a plan";

  Device& device_;
  cudaGraph_t graph_ = nullptr;
  cudaGraphNode_t last_ = nullptr;
};

}  // namespace

void make_graph(Device& device, backend::Work& whole) {
  const backend::Current current(device);
  GraphBuilder builder(device);
  for (const auto& part : whole.parts) {
    const auto* prepared = static_cast<const gpu::Prepared*>(part->prepared.get());
    builder.put(*part,
                prepared != nullptr && prepared->resident ? prepared->resident->device : nullptr);
  }
  auto prepared = std::make_unique<gpu::Prepared>();
  prepared->instead = [&device, graph = builder.finish()](gpu::KernelStream& stream,
                                                          char* /*tables*/) {
    device.check(cudaGraphLaunch(graph.get(), static_cast<Stream&>(stream).get()),
                 "running a plan");
  };
  whole.prepared = std::move(prepared);
}

}  // namespace shoal::cuda
