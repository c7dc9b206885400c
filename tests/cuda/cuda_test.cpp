// What is particular to CUDA. These run against the double, and on a real card.

#include "blas/fixture.hpp"
#include "runtime/harness.hpp"

#include <cuda_runtime_api.h>

#include <cstdlib>
#include <set>
#include <thread>

namespace shoal::test {
namespace {

class Cuda : public TwoQueues {};

TEST_F(Cuda, DescribesItsCard) {
  ASSERT_EQ(device.id().type, DeviceType::cuda);
  const DeviceInfo& info = device.info();
  EXPECT_EQ(info.architecture, "sm_" + std::to_string(info.compute_capability->number()));
  EXPECT_EQ(info.warp_size, 32);
  EXPECT_GE(info.total_warps(), 32);
  EXPECT_GE(info.allocation_granularity, 4096);
  EXPECT_EQ(info.pci_bus_id->size(), std::string{"0000:00:00.0"}.size());
  EXPECT_LE(device.memory().free, device.memory().total);
}

TEST_F(Cuda, AnAdoptedStreamIsOrderedAndOutlivesAllOfShoals) {
  const DeviceGuard guard{device};
  cudaStream_t stream = nullptr;
  void* memory = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&memory, 2 * sizeof(double)), cudaSuccess);
  auto* const foreign = static_cast<double*>(memory);
  {
    Queue adopted = Queue::adopt(device, stream);
    EXPECT_EQ(adopted.native<CudaContext>().stream(), stream);
    EXPECT_EQ(owner_of(foreign)->device, device);
    adopted.fill(foreign, 2, 14.0);
    ASSERT_EQ(cudaMemsetAsync(foreign + 1, 0, sizeof(double), stream), cudaSuccess);
    scal(adopted, 3, column(foreign, 2));
  }
  device.pool().trim();
  Doubles found(2);
  EXPECT_EQ(cudaMemcpyAsync(found.data(), foreign, 2 * sizeof(double), cudaMemcpyDefault, stream),
            cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  EXPECT_EQ(found, (Doubles{42, 0}));
  EXPECT_EQ(cudaFree(memory), cudaSuccess);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  EXPECT_TRUE(refused([&] { Queue::adopt(device, cudaStreamPerThread); }, {"cudaStreamPerThread"}));
}

TEST_F(Cuda, ABodysWorkLandsInQueueOrderBehindAHostFunction) {
  auto x = filled(queue, 2, 1);
  const Hold hold{queue};
  queue.run(on_cuda([data = x.data()](CudaContext& context) {
    EXPECT_EQ(cudaMemsetAsync(data, 0, sizeof(double), context.stream()), cudaSuccess);
  }));
  scal(queue, 3, column(x.data(), 2));
  hold.release();
  EXPECT_EQ(download(queue, x), (Doubles{0, 3}));
}

TEST_F(Cuda, EachLaneHasHandlesOfItsOwn) {
  std::set<void*> handles;
  queue.fork(3);
  for (int lane = 0; lane < 6; ++lane, queue.revolve()) {
    const auto context = queue.native<CudaContext>();
    handles.insert({context.stream(), context.blas_handle(), context.sparse_handle()});
  }
  queue.join();
  EXPECT_EQ(handles.size(), 9);
}

TEST_F(Cuda, RefusesMoreManagedMemoryThanIsFree) {
  EXPECT_THROW((Buffer<char>{queue, *device.memory().total + 1, MemoryKind::unified}), OutOfMemory);
  EXPECT_TRUE(multiplies(queue));
}

TEST_F(Cuda, APlanOfGraphsKeepsItsOrderAroundAHostFunction) {
  auto x = filled(queue, 4, 1);
  const auto all = gathered(column(x.data(), 2), {x.data(), x.data() + 2});
  Plan plan = queue.plan([&] {
    scal(queue, Doubles{2, 3}, all);
    asum(queue, column(x.data() + 1, 3), x.span().first(1));
    queue.call(trace.note(1));
    queue.copy(x.data(), x.data() + 1, 1);
    scal(queue, 0.5, all);
  });
  queue.run(plan);
  queue.run(plan);
  plan = {};
  EXPECT_EQ(download(queue, x), (Doubles{8.5, 8.5, 2.25, 2.25}));
  EXPECT_EQ(trace.steps(), (Ints{1, 1}));
}

class Routes : public Observer {
 public:
  void submitted(const OperationRecord& record) override { seen.insert(record.kernel); }
  std::set<std::string> seen;
};

TEST(CudaRoutes, EveryFormOfCublasAgreesWithTheOracle) {
  if (std::getenv("SHOAL_CUDA_ROUTE") == nullptr) {
    GTEST_SKIP() << "it needs SHOAL_CUDA_ROUTE=cublas, to route small items";
  }
  using namespace validation;
  const auto routes = std::make_shared<Routes>();
  const Observation observation{routes};
  Queue queue;
  for (std::uint64_t seed = 0; seed < 1200; ++seed) {
    Recipe recipe = random_recipe(seed % 2 == 0 ? Routine::gemm : Routine::trsm,
                                  all_types[seed / 2 % 4], seed, 9);
    recipe.alpha.form = recipe.beta.form = ScalarForm::single;
    recipe.sums.reset();
    for (OperandRecipe* operand : recipe.operands()) {
      operand->layout = seed % 5 == 0 ? operand->layout
                                      : all_layouts[static_cast<std::size_t>(operand->layout) % 4];
      operand->form = seed % 3 == 0 ? all_forms[seed / 3 % all_forms.size()] : operand->form;
      operand->margin = seed % 7 == 0 ? operand->margin : 256;
      operand->spacing = Spacing::packed;
    }
    recipe.count = std::min<Index>(recipe.count, 3);
    ASSERT_TRUE(passed(check(queue, generate(recipe), {.from_plan = seed % 11 == 0})));
  }
  for (const char* route :
       {"gemm", "strided gemm", "pointer gemm", "grouped gemm", "trsm", "pointer trsm"}) {
    EXPECT_TRUE(routes->seen.contains(std::string{"cuBLAS "} + route)) << route;
  }
}

}  // namespace
}  // namespace shoal::test
