// What is particular to CUDA and HIP. These run against the double, and on a real card.

#include "extreme_system.hpp"
#include "routines/fixture.hpp"
#include "runtime/harness.hpp"
#include "vendor_test.hpp"

#include <cstdlib>
#include <set>

namespace shoal::test {
namespace {

class Card : public TwoQueues {};

TEST_F(Card, DescribesItself) {
  ASSERT_EQ(device.id().type, vendor);
  const DeviceInfo& info = device.info();
  EXPECT_TRUE(info.architecture->starts_with(
      info.compute_capability ? "sm_" + std::to_string(info.compute_capability->number()) : "gfx"));
  EXPECT_TRUE(info.warp_size == 32 || (!is_cuda && info.warp_size == 64));
  EXPECT_TRUE(mentions(info.driver.value(), {"built with"}));
  EXPECT_GE(info.total_warps(), 32);
#ifndef __HIP_PLATFORM_NVIDIA__
  EXPECT_GE(info.allocation_granularity, 4096);
#endif
  EXPECT_EQ(info.pci_bus_id->size(), std::string{"0000:00:00.0"}.size());
  EXPECT_LE(device.memory().free, device.memory().total);
}

TEST_F(Card, AnAdoptedStreamIsOrderedAndOutlivesAllOfShoals) {
  const DeviceGuard guard{device};
  cudaStream_t stream = nullptr;
  void* memory = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaMalloc(&memory, 2 * sizeof(double)), cudaSuccess);
  auto* const foreign = static_cast<double*>(memory);
  {
    Queue adopted = Queue::adopt(device, stream);
    EXPECT_EQ(stream_of(adopted.native<VendorContext>()), stream);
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
  EXPECT_TRUE(refused([&] { Queue::adopt(device, cudaStreamPerThread); },
                      {to_string(vendor) + "StreamPerThread"}));
}

TEST_F(Card, ABodysWorkLandsInQueueOrderBehindAHostFunction) {
  auto x = filled(queue, 2, 1);
  const Hold hold{queue};
  const auto body = [data = x.data()](auto& context) {
    if constexpr (std::is_same_v<decltype(context), VendorContext&>) {
      EXPECT_EQ(cudaMemsetAsync(data, 0, sizeof(double), stream_of(context)), cudaSuccess);
    }
  };
  queue.run(on_cuda(body), on_hip(body));
  scal(queue, 3, column(x.data(), 2));
  hold.release();
  EXPECT_EQ(download(queue, x), (Doubles{0, 3}));
}

#ifndef __HIP_PLATFORM_NVIDIA__  // which has none of AMD's libraries
TEST_F(Card, EachLaneHasHandlesOfItsOwn) {
  std::set<void*> handles;
  queue.fork(3);
  for (int lane = 0; lane < 6; ++lane, queue.revolve()) {
    const auto context = queue.native<VendorContext>();
    handles.insert({context.stream(), context.blas_handle(), context.sparse_handle()});
  }
  queue.join();
  EXPECT_EQ(handles.size(), 9);
}
#endif

TEST_F(Card, AnEventOutlivesItsQueue) {
  const Event event = Queue{device}.record();
  device.pool().trim();
  EXPECT_TRUE(event.ready());
  event.sync();
  queue.wait(event);
  EXPECT_TRUE(multiplies(queue));
}

TEST_F(Card, RefusesMoreManagedMemoryThanIsFree) {
  EXPECT_THROW((Buffer<char>{queue, *device.memory().total + 1, MemoryKind::unified}), OutOfMemory);
  EXPECT_TRUE(multiplies(queue));
}

TEST_F(Card, APlanOfGraphsKeepsItsOrderAroundAHostFunction) {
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

template <class T>
class CardSolves : public testing::Test {};
TYPED_TEST_SUITE(CardSolves, BlasTypes, );

// These are the least orders at which a real solve goes to cuBLAS, alone and in a batch.
TYPED_TEST(CardSolves, WithSubnormalAndHugeDiagonalsAtLargeOrders) {
  using T = TypeParam;
  Queue queue;
  for (const auto& [n, count] : {std::pair<Index, Index>{128, 1}, {256, 2}}) {
    const ExtremeSystem<T> system(n, count);
    const auto a = uploaded(queue, system.a);
    auto x = uploaded(queue, system.b);
    trsm(queue, Side::left, Uplo::lower, Diag::non_unit, 1, col_major(a.data(), n, n),
         strided(col_major(x.data(), n, 2), 2 * n, count));
    EXPECT_EQ(system.wrong_in(download(queue, x)), 0) << "at order " << n;
  }
}

TEST(LibraryRoutes, EveryFormAgreesWithTheOracle) {
  if (std::getenv(is_cuda ? "SHOAL_CUDA_ROUTE" : "SHOAL_HIP_ROUTE") == nullptr) {
    GTEST_SKIP()
        << "it needs SHOAL_CUDA_ROUTE=library or SHOAL_HIP_ROUTE=library, to route small items";
  }
  using namespace testkit;
  const KernelLog routes;
  Queue queue;
  for (std::uint64_t seed = 0; seed < 1200; ++seed) {
    Recipe recipe = random_recipe(routine_named(seed % 2 == 0 ? "gemm" : "trsm"),
                                  blas_types[seed / 2 % 4], seed, 9);
    recipe.alpha.form = recipe.beta.form = ScalarForm::single;
    recipe.sums.reset();
    for (OperandRecipe& operand : recipe.operands) {
      operand.layout = seed % 5 == 0 ? operand.layout
                                     : blas_layouts[static_cast<std::size_t>(operand.layout) % 4];
      operand.form = seed % 3 == 0 ? all_forms[seed / 3 % all_forms.size()] : operand.form;
      operand.margin = seed % 7 == 0 ? operand.margin : 256;
      operand.spacing = Spacing::packed;
    }
    recipe.count = std::min<Index>(recipe.count, 3);
    ASSERT_TRUE(passed(check(queue, generate(recipe), {.from_plan = seed % 11 == 0})));
  }
  const std::string library = is_cuda ? "cuBLAS " : "rocBLAS ";
  for (const char* route : {"gemm", "strided gemm", "pointer gemm"}) {
    EXPECT_GT(routes.count(library + route), 0) << route;
  }
  for (const char* route : {"grouped gemm", "trsm", "pointer trsm"}) {
    EXPECT_EQ(routes.count(library + route) > 0, is_cuda) << route;
  }
}

}  // namespace
}  // namespace shoal::test
