// A shader of the user's between Shoal's calls. It needs a Mac.

#define NS_PRIVATE_IMPLEMENTATION
#define MTL_PRIVATE_IMPLEMENTATION

#include "runtime/harness.hpp"

#include <Metal/Metal.hpp>

namespace shoal::test {
namespace {

constexpr const char* source = R"(
  kernel void add_one(device float* x [[buffer(0)]], unsigned i [[thread_position_in_grid]]) {
    x[i] += 1.0f;
  })";

NS::SharedPtr<MTL::ComputePipelineState> compile(MTL::Device* gpu) {
  const auto text = [](const char* letters) {
    return NS::String::string(letters, NS::UTF8StringEncoding);
  };
  NS::Error* error = nullptr;
  const auto library = NS::TransferPtr(gpu->newLibrary(text(source), nullptr, &error));
  if (!library) {
    throw std::runtime_error(error->localizedDescription()->utf8String());
  }
  const auto function = NS::TransferPtr(library->newFunction(text("add_one")));
  return NS::TransferPtr(gpu->newComputePipelineState(function.get(), &error));
}

TEST(MetalShader, RunsInQueueOrderBetweenBlasCallsAndCopies) {
  constexpr Index count = 4096;
  Queue queue;
  Buffer<float> x{queue, 2 * count};
  Buffer<float> y{queue, 2 * count};
  const auto pipeline = std::make_shared<NS::SharedPtr<MTL::ComputePipelineState>>();
  const Operation add_one{
      "add_one", on_metal([pipeline, half = x.data() + count](MetalContext& context) {
        *pipeline = *pipeline ? *pipeline : compile(context.metal_device());
        const MetalBinding binding = context.binding(half);
        MTL::ComputeCommandEncoder* const encoder = context.encoder();
        encoder->setComputePipelineState(pipeline->get());
        encoder->setBuffer(binding.buffer, binding.offset, 0);
        encoder->dispatchThreadgroups(MTL::Size(count / 64, 1, 1), MTL::Size(64, 1, 1));
      })};

  queue.fill(x.data(), x.size(), 1);
  for (int round = 0; round < 10; ++round) {
    queue.run(add_one);
    scal(queue, 2, column(x.data(), x.size()));
  }
  queue.run(add_one);
  queue.copy(x.data(), y.data(), x.size());
  std::vector<float> expected(count, 1024);
  expected.resize(2 * count, 3071);
  EXPECT_EQ(download(queue, y), expected);
}

// Apple promises only that a queue's command buffers start in order.
TEST(MetalShader, SyncWaitsForALongCommandBufferOfTheUsersOwn) {
  constexpr Index count = 1 << 20;
  constexpr int passes = 500;
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  Queue queue;
  Buffer<float> x{queue, count};
  queue.fill(x.data(), count, 0);
  const auto context = queue.native<MetalContext>();
  const auto pipeline = compile(context.metal_device());
  MTL::CommandBuffer* const commands = context.command_queue()->commandBuffer();
  MTL::ComputeCommandEncoder* const encoder = commands->computeCommandEncoder();
  encoder->setComputePipelineState(pipeline.get());
  encoder->setBuffer(context.binding(x.data()).buffer, 0, 0);
  for (int pass = 0; pass < passes; ++pass) {
    encoder->dispatchThreadgroups(MTL::Size(count / 64, 1, 1), MTL::Size(64, 1, 1));
  }
  encoder->endEncoding();
  commands->commit();
  EXPECT_EQ(download(queue, x), std::vector<float>(count, passes));
}

TEST(MetalShader, ABodyMayThrowWhileItEncodes) {
  Queue queue;
  queue.run(on_metal([](MetalContext& context) {
    context.encoder();
    std::ignore = context.binding(&context);
  }));
  EXPECT_TRUE(refused([&] { queue.sync(); }, {"not in memory"}));
  EXPECT_TRUE(multiplies(queue));
}

}  // namespace
}  // namespace shoal::test
