// What is particular to CUDA and HIP. These run against the double, and on a real card.

#include "extreme_system.hpp"
#include "routines/fixture.hpp"
#include "runtime/harness.hpp"
#include "vendor_test.hpp"

#include <cstdlib>
#include <limits>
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

class LibraryRoutes : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv(is_cuda ? "SHOAL_CUDA_ROUTE" : "SHOAL_HIP_ROUTE") == nullptr) {
      GTEST_SKIP()
          << "it needs SHOAL_CUDA_ROUTE=library or SHOAL_HIP_ROUTE=library, to route small items";
    }
  }

  [[nodiscard]] bool last_was_routed() const { return routes.all().back().starts_with("cu"); }

  KernelLog routes;
  Queue queue;
};

TEST_F(LibraryRoutes, EveryFormAgreesWithTheOracle) {
  using namespace testkit;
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

constexpr std::array routed_lapack{"potrf", "potrs", "getrf", "getrs"};

// The kit's items are near the ends of the range, singular or not finite, and it poisons the other
// triangle and the diagonal's imaginary part.
TEST_F(LibraryRoutes, FactorisationsAndSolvesKeepTheirContract) {
  using namespace testkit;
  for (std::uint64_t seed = 0; seed < (is_cuda ? 320 : 16); ++seed) {
    const Routine& routine = routine_named(routed_lapack.at(seed % 4));
    const Index order = seed % 37 == 0 ? 35 : 1 + static_cast<Index>(seed % 9);
    const Index cols = routine.factorisation.empty() ? order : seed % 5 == 0 ? 3 : 1;
    Recipe recipe = random_recipe_of(routine, blas_types[seed / 4 % 4], seed, {order, cols, 1}, 6);
    recipe.mixed = recipe.uplo.per_item = recipe.op.per_item = false;
    for (OperandRecipe& operand : recipe.operands) {
      if (seed % 7 != 0) {
        operand = {.form = operand.form,
                   .layout = seed % 3 == 0 ? Layout::padded_cols : Layout::col_major,
                   .conjugate = operand.conjugate};
      }
    }
    ASSERT_TRUE(passed(check(queue, generate(recipe), {.from_plan = seed % 11 == 0})));
  }
  for (const char* route : {"cuSOLVER potrf", "cuSOLVER potrs", "cuBLAS getrf", "cuBLAS getrs"}) {
    EXPECT_EQ(routes.count(route) >= 20, is_cuda) << route;
  }
}

TEST_F(LibraryRoutes, WhatTheLibraryCannotDoStaysWithShoalsKernels) {
  using namespace testkit;
  const auto square = [](const char* name, Type type = Type::f64, Index cols = 4) {
    return Recipe{routine_named(name), type, 1}.resize({4, cols, 1}, 5);
  };
  Recipe mixed = square("potrf").set(Form::range);
  mixed.mixed = true;
  for (const Recipe& recipe :
       {mixed, square("getrf").set(Layout::row_major), square("getrs").set(Layout::row_major),
        square("getrf", Type::f64, 3), square("getrf", Type::c64), square("getrs", Type::c32),
        square("potrs", Type::f64, 2), square("potri"), square("getri"), square("laswp"),
        square("solve")}) {
    const Problem problem = generate(recipe);
    EXPECT_TRUE(passed(check(queue, problem)));
    EXPECT_FALSE(last_was_routed()) << describe(problem);
  }
}

TEST_F(LibraryRoutes, ASolveIgnoresPivotsThatAreNotRowsAndKeepsThem) {
  const std::vector<std::int32_t> given{-1, 3, 2, 2, std::numeric_limits<std::int32_t>::max(), 1};
  const auto identity = uploaded(queue, Doubles{1, 0, 0, 0, 1, 0, 0, 0, 1});
  auto pivots = uploaded(queue, given);
  for (const Op op : {Op::none, Op::transpose}) {
    auto b = uploaded(queue, Doubles{1, 2, 3, 4, 5, 6});
    getrs(queue, op, strided(col_major(identity.data(), 3, 3), 0, 2), pivots.span(),
          strided(column(b.data(), 3), 3, 2));
    EXPECT_EQ(last_was_routed(), is_cuda);
    EXPECT_EQ(download(queue, b),
              (op == Op::none ? Doubles{1, 2, 3, 6, 4, 5} : Doubles{1, 2, 3, 5, 6, 4}));
    EXPECT_EQ(download(queue, pivots), given);
  }
}

TEST_F(LibraryRoutes, InfoNamesTheFirstZeroOnTheDiagonal) {
  const Doubles diagonals{1, 0, 0, 1, /**/ 1, 0, 0, 0, /**/ 0, 0, 0, 0};
  auto a = uploaded(queue, diagonals);
  const auto all = strided(col_major(a.data(), 2, 2), 4, 3);
  auto b = filled(queue, 6, 1);
  const auto sides = strided(column(b.data(), 2), 2, 3);
  Buffer<std::int32_t> pivots{queue, 6};
  Buffer<std::int32_t> info{queue, 3};
  for (const Action& call : std::initializer_list<Action>{
           [&] { getrf(queue, all, pivots.span(), info.span()); },
           [&] { getrs(queue, Op::none, all, pivots.span(), sides, info.span()); },
           [&] { potrs(queue, Uplo::upper, all, sides, info.span()); },
           [&] { potrf(queue, Uplo::lower, all, info.span()); }}) {
    queue.fill(info.data(), 3, -1);
    call();
    EXPECT_EQ(last_was_routed(), is_cuda);
    EXPECT_EQ(download(queue, info), (Ints{0, 2, 1})) << routes.all().back();
  }
}

}  // namespace
}  // namespace shoal::test
