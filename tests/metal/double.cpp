#include "double.hpp"

#include "metal/driver.hpp"

#include <shoal/error.hpp>

#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <thread>

namespace shoal::metal {
namespace {

class SharedEvent {
 public:
  void raise(std::uint64_t value) {
    const std::lock_guard lock(mutex_);
    value_ = std::max(value_, value);
    raised_.notify_all();
  }
  void wait_for(std::uint64_t value) {
    std::unique_lock lock(mutex_);
    raised_.wait(lock, [&] { return value_ >= value; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable raised_;
  std::uint64_t value_ = 0;
};

class FakeBuffer final : public Buffer {
 public:
  explicit FakeBuffer(Index bytes)
      : buffer_{static_cast<char*>(std::aligned_alloc(4096, (bytes + 4095) / 4096 * 4096)), bytes} {
  }
  ~FakeBuffer() override { std::free(buffer_.contents); }

  [[nodiscard]] MTL::Buffer* native() const override { return &buffer_; }
  [[nodiscard]] void* contents() const override { return buffer_.contents; }

 private:
  mutable MTL::Buffer buffer_;
};

class FakeCommands final : public Commands {
 public:
  FakeCommands(MTL::CommandQueue& queue, std::shared_ptr<SharedEvent> event, std::uint64_t ticket)
      : queue_(queue), event_(std::move(event)), ticket_(ticket) {}

  MTL::ComputeCommandEncoder* encoder() override { return &encoder_; }
  MTL::CommandBuffer* native() override { return &commands_; }

  void blit(MetalBinding from, MetalBinding to, Index bytes) override {
    if ((from.offset | to.offset | bytes) % 4 != 0 || from.offset + bytes > from.buffer->length ||
        to.offset + bytes > to.buffer->length) {
      std::abort();
    }
    ++queue_.blits;
    commands_.passes.emplace_back([=] {
      std::memcpy(to.buffer->contents + to.offset, from.buffer->contents + from.offset, bytes);
    });
  }

  // One that fails does not signal.
  void commit(std::function<void(std::optional<std::string>)> done) override {
    ++queue_.committed;
    std::thread([passes = std::move(commands_.passes), event = event_, ticket = ticket_,
                 done = std::move(done)] {
      event->wait_for(ticket - 1);
      try {
        for (const auto& pass : passes) {
          pass();
        }
      } catch (const std::exception& error) {
        done(error.what());
        return;
      }
      event->raise(ticket);
      done(std::nullopt);
    }).detach();
  }

 private:
  MTL::CommandBuffer commands_;
  MTL::ComputeCommandEncoder encoder_{&commands_};
  MTL::CommandQueue& queue_;
  std::shared_ptr<SharedEvent> event_;
  std::uint64_t ticket_;
};

class FakeQueue final : public CommandQueue {
 public:
  FakeQueue(MTL::Device* device, MTL::CommandQueue* adopted)
      : own_{device}, queue_(adopted != nullptr ? adopted : &own_) {}

  [[nodiscard]] MTL::CommandQueue* native() const override { return queue_; }
  std::unique_ptr<Commands> begin(std::uint64_t ticket) override {
    return std::make_unique<FakeCommands>(*queue_, event_, ticket);
  }
  void signal(std::uint64_t ticket) override { event_->raise(ticket); }

 private:
  MTL::CommandQueue own_;
  MTL::CommandQueue* queue_;
  std::shared_ptr<SharedEvent> event_ = std::make_shared<SharedEvent>();
};

class FakeGpu final : public Gpu {
 public:
  [[nodiscard]] MTL::Device* native() const override { return &device_; }
  [[nodiscard]] Limits limits() const override {
    return {"Double", "applegpu_g13g", "no macOS", 1024, 32768, Index{8} << 30, Index{10} << 30, 7};
  }
  std::unique_ptr<Buffer> make_buffer(Index bytes) override {
    return std::make_unique<FakeBuffer>(bytes);
  }
  std::unique_ptr<CommandQueue> make_queue(MTL::CommandQueue* adopted) override {
    if (adopted != nullptr && adopted->device != &device_) {
      throw InvalidArgument("adopt: the command queue is one of another device");
    }
    return std::make_unique<FakeQueue>(&device_, adopted);
  }

 private:
  mutable MTL::Device device_;
};

}  // namespace

std::vector<std::unique_ptr<Gpu>> find_gpus() {
  std::vector<std::unique_ptr<Gpu>> gpus;
  gpus.push_back(std::make_unique<FakeGpu>());
  return gpus;
}

void with_autorelease_pool(detail::FunctionRef<> body) { body(); }

}  // namespace shoal::metal
