#include "runtime/queue/failure.hpp"

#include "support/text.hpp"

#include <shoal/error.hpp>

#include <pthread.h>

#include <mutex>
#include <new>
#include <utility>

namespace shoal::runtime {

// A failure may be destroyed under a ForkSafeMutex, so this cannot be one. A forked child starts
// with an empty list, and leaves its parent's failures to the parent.
struct LiveFailures {
  std::mutex mutex;
  Failure* first = nullptr;
  std::exception_ptr no_memory =
      std::make_exception_ptr(OutOfMemory("the host has no memory left for Shoal's own records"));
  Failure* stand_in = nullptr;  // for any failure that there is no memory to keep

  // It is made while the library loads, when there is still memory.
  [[gnu::constructor]] static void start() {
    auto& live = immortal<LiveFailures>();
    live.stand_in = new Failure(live.no_memory);
    live.stand_in->seen_.store(true);
    pthread_atfork(nullptr, nullptr, [] {
      auto& inherited = immortal<LiveFailures>();
      new (&inherited.mutex) std::mutex;
      inherited.first = nullptr;
      inherited.stand_in->seen_.store(true);
    });
  }

  // A library's destructors run after those of the program's static objects, which may still sync.
  [[gnu::destructor]] static void log_unseen() {
    auto& live = immortal<LiveFailures>();
    const std::lock_guard lock(live.mutex);
    for (Failure* failure = live.first; failure != nullptr; failure = failure->next_) {
      failure->log_if_unseen();
    }
    live.stand_in->log_if_unseen();
  }
};

namespace {

struct InStream {
  std::shared_ptr<Failure> failure;
};

class SharingPermit final : public backend::Permit {
 public:
  SharingPermit(std::shared_ptr<Permit> inner, backend::Device& device)
      : inner_(std::move(inner)), device_(device) {}

  void queued() override { inner_->queued(); }

  void perform(detail::FunctionRef<> run) override {
    try {
      inner_->perform(run);
    } catch (...) {
      throw InStream{Failure::current(&device_)};
    }
  }

  void dispose(std::shared_ptr<const backend::Work> work) noexcept override {
    inner_->dispose(std::move(work));
  }

 private:
  std::shared_ptr<Permit> inner_;
  backend::Device& device_;
};

}  // namespace

Failure::Failure(std::exception_ptr exception, std::atomic<bool>* loss_seen) noexcept
    : exception_(std::move(exception)), seen_(loss_seen != nullptr ? *loss_seen : own_seen_) {
  auto& live = immortal<LiveFailures>();
  const std::lock_guard lock(live.mutex);
  link_ = &live.first;
  next_ = std::exchange(live.first, this);
  if (next_ != nullptr) {
    next_->link_ = &next_;
  }
}

Failure::~Failure() {
  if (generation_ != process_generation()) {
    return;
  }
  {
    const std::lock_guard lock(immortal<LiveFailures>().mutex);
    *link_ = next_;
    if (next_ != nullptr) {
      next_->link_ = link_;
    }
  }
  log_if_unseen();
}

void Failure::log_if_unseen() noexcept {
  if (!seen_.exchange(true, std::memory_order_relaxed)) {
    warn("queued work failed, and no sync() saw it", exception_);
  }
}

std::shared_ptr<Failure> Failure::current(backend::Device* device) noexcept {
  std::atomic<bool>* loss_seen = nullptr;
  try {
    throw;
  } catch (const InStream& kept) {
    return kept.failure;
  } catch (const DeviceError&) {
    loss_seen = device != nullptr && device->fault() != nullptr ? &device->loss_seen : nullptr;
  } catch (...) {  // it is kept as it is
  }
  try {
    return std::make_shared<Failure>(std::current_exception(), loss_seen);
  } catch (const std::bad_alloc&) {
    Failure* stand_in = immortal<LiveFailures>().stand_in;
    stand_in->seen_.store(false, std::memory_order_relaxed);
    return {std::shared_ptr<Failure>(), stand_in};
  }
}

std::shared_ptr<backend::Permit> sharing_failures(std::shared_ptr<backend::Permit> permit,
                                                  backend::Device& device) {
  return std::make_shared<SharingPermit>(std::move(permit), device);
}

std::shared_ptr<Failure> lost_in_fork() {
  return std::make_shared<Failure>(std::make_exception_ptr(DeviceError(backend::lost_in_fork)));
}

void raise_out_of_host_memory() { std::rethrow_exception(immortal<LiveFailures>().no_memory); }

}  // namespace shoal::runtime
