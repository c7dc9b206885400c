// A command queue only starts its command buffers in order: they may overlap, and end in any order.
// So a lane chains them with a shared event.
//
// The system kills a command buffer that waits long for an event. So the GPU waits only for its own
// lane's earlier command buffers, and never for the host or another lane: the runtime's helper
// thread does that, and commits what follows afterwards.

#include "metal/stream.hpp"

#include "metal/timeline.hpp"
#include "support/scope_exit.hpp"

#include <thread>

namespace shoal::metal {
namespace {

/// What markers and Metal's own threads may use after the stream is gone.
struct Chain {
  Chain(Device& owner, std::unique_ptr<CommandQueue> commands)
      : device(owner), queue(std::move(commands)) {}

  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  ~Chain() {
    if (device.in_forked_child()) {
      std::ignore = queue.release();
    }
  }

  void end(std::uint64_t ticket, const std::optional<std::string>& error) {
    if (error) {
      device.lose("a command buffer on " + to_string(device.id()) + " failed: " + *error);
      queue->signal(ticket);  // or those behind it would wait for ever
    }
    timeline.end(ticket);
  }

  void wait_for(const Timeline::Point& point) {
    timeline.wait_for(point);
    if (const std::string* fault = device.fault()) {
      throw DeviceError(*fault);
    }
  }

  Device& device;
  std::unique_ptr<CommandQueue> queue;
  Timeline timeline;
};

class Marker final : public backend::Marker {
 public:
  explicit Marker(std::shared_ptr<Chain> chain)
      : chain_(std::move(chain)), point_(chain_->timeline.latest()) {}

  bool ready() noexcept override { return time().has_value(); }
  std::optional<backend::Clock::time_point> time() noexcept override {
    return chain_->timeline.time_of(*point_);
  }

  void sync() override {
    if (!ready()) {
      chain_->device.refuse_in_forked_child();
    }
    chain_->wait_for(*point_);
  }

 private:
  std::shared_ptr<Chain> chain_;
  std::shared_ptr<const Timeline::Point> point_;
};

class Stream final : public backend::Stream {
 public:
  explicit Stream(std::shared_ptr<Chain> chain)
      : chain_(std::move(chain)), device_(chain_->device) {}

  // A command buffer keeps the buffers that it uses.
  void launch(std::shared_ptr<const backend::Work> work,
              std::shared_ptr<backend::Permit> permit) override {
    const auto& copy = std::get<ops::Copy>(work->operation.what);
    const auto from = device_.buffers().find(copy.from, copy.bytes);
    const auto to = device_.buffers().find(copy.to, copy.bytes);
    if (!from || !to) {
      throw InvalidArgument("copy: the memory at one end has been freed");
    }
    backend::perform(permit.get(),
                     [&] { encode([&] { open_->blit(from->binding, to->binding, copy.bytes); }); });
  }

  void run_body(detail::FunctionRef<> body) override {
    encode([&] { with_autorelease_pool(body); });
  }

  void expose() override {
    const std::lock_guard lock(mutex_);
    exposed_ = true;
  }

  void close() noexcept override {
    const std::lock_guard lock(mutex_);
    exposed_ = false;
  }

  // A stream that only the CPU has worked for costs no trip to the GPU. The user's own command
  // buffers have no ticket, so an empty one follows them, unless one is being filled anyway. It
  // is the usual way to wait for a queue, though Apple does not promise that it ends last.
  std::shared_ptr<backend::Marker> mark(backend::Timing /*timing*/) override {
    const std::lock_guard lock(mutex_);
    if (exposed_ && !open_) {
      begin();
      commit();
    }
    return std::make_shared<Marker>(chain_);
  }

  bool wait(const std::shared_ptr<backend::Marker>& marker) override {
    return dynamic_cast<const Marker*>(marker.get()) != nullptr && marker->ready();
  }

  void sync() override { mark(backend::Timing::off)->sync(); }

  void* native(detail::Handle which) override {
    if (which == detail::Handle::device || which == detail::Handle::stream) {
      return which == detail::Handle::device ? static_cast<void*>(device_.gpu().native())
                                             : chain_->queue->native();
    }
    const std::lock_guard lock(mutex_);
    if (!open_ || encoder_ != std::this_thread::get_id()) {
      throw InvalidArgument(
          "only an on_metal body has an encoder and a command buffer, on its own thread; use "
          "command_queue() here");
    }
    return which == detail::Handle::encoder ? static_cast<void*>(open_->encoder())
                                            : open_->native();
  }

 private:
  // What a body has encoded before it throws still runs, as on any other backend.
  void encode(detail::FunctionRef<> fill) {
    {
      const std::lock_guard lock(mutex_);
      begin();
    }
    const ScopeExit send([&] {
      const std::lock_guard lock(mutex_);
      commit();
    });
    fill();
  }

  void begin() {
    device_.refuse_in_forked_child();
    open_ = chain_->queue->begin(ticket_ + 1);
    ticket_ = chain_->timeline.start();
    encoder_ = std::this_thread::get_id();
  }

  void commit() {
    std::exchange(open_, nullptr)
        ->commit([chain = chain_, ticket = ticket_](const std::optional<std::string>& error) {
          chain->end(ticket, error);
        });
  }

  const std::shared_ptr<Chain> chain_;
  Device& device_;

  std::mutex mutex_;  // any thread may mark
  std::uint64_t ticket_ = 0;
  std::unique_ptr<Commands> open_;
  std::thread::id encoder_;
  bool exposed_ = false;
};

}  // namespace

std::unique_ptr<backend::Stream> make_stream(Device& device, std::unique_ptr<CommandQueue> queue) {
  return std::make_unique<Stream>(std::make_shared<Chain>(device, std::move(queue)));
}

}  // namespace shoal::metal
