// The driver, on Apple's metal-cpp.

// The program may have a metal-cpp of its own, so this one's tables are hidden.
#define METALCPP_SYMBOL_VISIBILITY_HIDDEN
#define NS_PRIVATE_IMPLEMENTATION
#define MTL_PRIVATE_IMPLEMENTATION

#include "metal/driver.hpp"

#include <shoal/error.hpp>

#include <Metal/Metal.hpp>

#include <mutex>

namespace shoal::metal {
namespace {

// What Metal returns under a name without "new" or "copy" belongs to the thread's pool, and so do
// some objects that it makes for itself.
NS::SharedPtr<NS::AutoreleasePool> make_pool() {
  return NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
}

std::string text_of(const NS::String* text) {
  const char* const letters = text != nullptr ? text->utf8String() : nullptr;
  return letters != nullptr ? letters : "";
}

template <class T>
T* required(T* object, const char* what) {
  if (object == nullptr) {
    throw DeviceError(std::string("Metal could not make ") + what);
  }
  return object;
}

class AppleBuffer final : public Buffer {
 public:
  explicit AppleBuffer(MTL::Buffer* made) : buffer_(NS::TransferPtr(made)) {}
  ~AppleBuffer() override {
    const auto pool = make_pool();
    buffer_.reset();
  }

  [[nodiscard]] MTL::Buffer* native() const override { return buffer_.get(); }
  [[nodiscard]] void* contents() const override { return buffer_->contents(); }

 private:
  NS::SharedPtr<MTL::Buffer> buffer_;
};

class AppleCommands final : public Commands {
 public:
  AppleCommands(MTL::CommandQueue* queue, MTL::SharedEvent* event, std::uint64_t ticket)
      : event_(event), ticket_(ticket) {
    const auto pool = make_pool();
    commands_ = NS::RetainPtr(required(queue->commandBuffer(), "a command buffer"));
    if (event->signaledValue() < ticket - 1) {
      commands_->encodeWait(event, ticket - 1);
    }
  }

  MTL::ComputeCommandEncoder* encoder() override {
    if (!encoder_) {
      encoder_ = NS::RetainPtr(required(commands_->computeCommandEncoder(), "a compute encoder"));
    }
    return encoder_.get();
  }

  MTL::CommandBuffer* native() override {
    if (encoder_) {
      encoder_->endEncoding();
      encoder_.reset();
    }
    return commands_.get();
  }

  void blit(MetalBinding from, MetalBinding to, Index bytes) override {
    const auto pool = make_pool();
    MTL::BlitCommandEncoder* const encoder =
        required(commands_->blitCommandEncoder(), "a blit encoder");
    encoder->copyFromBuffer(from.buffer, from.offset, to.buffer, to.offset, bytes);
    encoder->endEncoding();
  }

  void commit(std::function<void(std::optional<std::string>)> done) override {
    const auto pool = make_pool();
    native()->encodeSignalEvent(event_, ticket_);
    commands_->addCompletedHandler(
        MTL::HandlerFunction([done = std::move(done)](MTL::CommandBuffer* ended) {
          const auto inner = make_pool();
          if (ended->status() == MTL::CommandBufferStatusCompleted) {
            done(std::nullopt);
            return;
          }
          const NS::Error* const error = ended->error();
          done(error != nullptr ? text_of(error->localizedDescription()) : "Metal gave no reason");
        }));
    commands_->commit();
    commands_.reset();
  }

 private:
  NS::SharedPtr<MTL::CommandBuffer> commands_;
  NS::SharedPtr<MTL::ComputeCommandEncoder> encoder_;
  MTL::SharedEvent* event_;
  std::uint64_t ticket_;
};

class AppleQueue final : public CommandQueue {
 public:
  explicit AppleQueue(NS::SharedPtr<MTL::CommandQueue> queue)
      : queue_(std::move(queue)),
        event_(NS::TransferPtr(required(queue_->device()->newSharedEvent(), "a shared event"))) {}
  ~AppleQueue() override {
    const auto pool = make_pool();
    event_.reset();
    queue_.reset();
  }

  [[nodiscard]] MTL::CommandQueue* native() const override { return queue_.get(); }

  std::unique_ptr<Commands> begin(std::uint64_t ticket) override {
    return std::make_unique<AppleCommands>(queue_.get(), event_.get(), ticket);
  }

  void signal(std::uint64_t ticket) override {
    const std::lock_guard lock(mutex_);
    if (event_->signaledValue() < ticket) {
      event_->setSignaledValue(ticket);
    }
  }

 private:
  NS::SharedPtr<MTL::CommandQueue> queue_;
  NS::SharedPtr<MTL::SharedEvent> event_;
  std::mutex mutex_;
};

class AppleGpu final : public Gpu {
 public:
  explicit AppleGpu(MTL::Device* device) : device_(NS::RetainPtr(device)) {}

  [[nodiscard]] MTL::Device* native() const override { return device_.get(); }

  [[nodiscard]] Limits limits() const override {
    const auto pool = make_pool();
    Limits limits;
    limits.name = text_of(device_->name());
    if (const MTL::Architecture* architecture = device_->architecture()) {  // since macOS 14
      limits.architecture = text_of(architecture->name());
    }
    limits.system =
        "macOS " + text_of(NS::ProcessInfo::processInfo()->operatingSystemVersionString());
    limits.threads_per_group = static_cast<int>(device_->maxThreadsPerThreadgroup().width);
    limits.group_memory = static_cast<Index>(device_->maxThreadgroupMemoryLength());
    limits.longest_buffer = static_cast<Index>(device_->maxBufferLength());
    limits.working_set = static_cast<Index>(device_->recommendedMaxWorkingSetSize());
    for (int family = 1; family <= 9; ++family) {
      if (device_->supportsFamily(static_cast<MTL::GPUFamily>(MTL::GPUFamilyApple1 + family - 1))) {
        limits.apple_family = family;
      }
    }
    return limits;
  }

  std::unique_ptr<Buffer> make_buffer(Index bytes) override {
    const auto pool = make_pool();
    MTL::Buffer* const made = device_->newBuffer(bytes, MTL::ResourceStorageModeShared);
    return made != nullptr ? std::make_unique<AppleBuffer>(made) : nullptr;
  }

  std::unique_ptr<CommandQueue> make_queue(MTL::CommandQueue* adopted) override {
    const auto pool = make_pool();
    if (adopted != nullptr && adopted->device()->registryID() != device_->registryID()) {
      throw InvalidArgument("adopt: the command queue is one of another device");
    }
    // At its limit, 64 by default, a queue blocks whoever asks for a command buffer.
    constexpr NS::UInteger most_pending = 1024;
    return std::make_unique<AppleQueue>(
        adopted != nullptr
            ? NS::RetainPtr(adopted)
            : NS::TransferPtr(required(device_->newCommandQueue(most_pending), "a command queue")));
  }

 private:
  NS::SharedPtr<MTL::Device> device_;
};

}  // namespace

// The call for the default device would need CoreGraphics, and may switch a laptop's GPUs.
std::vector<std::unique_ptr<Gpu>> find_gpus() {
  const auto pool = make_pool();
  std::vector<std::unique_ptr<Gpu>> gpus;
  const auto all = NS::TransferPtr(MTL::CopyAllDevices());
  for (NS::UInteger i = 0; all && i < all->count(); ++i) {
    gpus.push_back(std::make_unique<AppleGpu>(all->object<MTL::Device>(i)));
  }
  return gpus;
}

void with_autorelease_pool(detail::FunctionRef<> body) {
  const auto pool = make_pool();
  body();
}

}  // namespace shoal::metal
