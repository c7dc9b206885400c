#include "gpu/sycl/kernels.hpp"
#include "gpu/sycl/usm_device.hpp"

#include <array>
#include <atomic>
#include <exception>
#include <utility>

namespace shoal::sycl_backend {
namespace {

/// A SYCL object that is leaked, not destroyed, once the runtime cannot take it back.
template <class T>
class Kept {
 public:
  Kept(const Device& device, T value)
      : device_(device), value_(std::make_unique<T>(std::move(value))) {}
  Kept(const Kept&) = delete;
  Kept& operator=(const Kept&) = delete;
  ~Kept() {
    if (!runtime_is_up() || device_.in_forked_child()) {
      std::ignore = value_.release();
    }
  }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_.get(); }

 private:
  const Device& device_;
  std::unique_ptr<T> value_;
};

/// The first asynchronous error of a queue. SYCL hands it over only when somebody asks.
class Errors {
 public:
  void keep(const sycl::exception_list& errors) {
    const std::lock_guard lock(mutex_);
    first_ = first_ || errors.size() == 0 ? first_ : *errors.begin();
  }

  void raise(bool once) {
    std::unique_lock lock(mutex_);
    if (const std::exception_ptr error = once ? std::exchange(first_, nullptr) : first_) {
      lock.unlock();
      std::rethrow_exception(error);
    }
  }

 private:
  std::mutex mutex_;
  std::exception_ptr first_;
};

class Marker final : public backend::Marker {
 public:
  /// `errors` is null for an adopted queue, whose errors go to its own handler.
  Marker(Device& device, sycl::event event, std::shared_ptr<Errors> errors, bool timed,
         backend::Clock::time_point submitted)
      : device_(device),
        errors_(std::move(errors)),
        timed_(timed),
        event_(device, std::move(event)),
        submitted_(submitted) {}

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const sycl::event& event() const { return *event_; }

  bool ready() noexcept override {
    try {
      return !runtime_is_up() || event_->get_info<sycl::info::event::command_execution_status>() ==
                                     sycl::info::event_command_status::complete;
    } catch (const sycl::exception&) {
      return true;  // it has failed, which `sync` will say
    }
  }

  void sync() override {
    if (runtime_is_up()) {
      device_.checked("waiting for an event", [&] {
        errors_ ? event_->wait_and_throw() : event_->wait();
        if (errors_) {
          errors_->raise(false);
        }
      });
    }
  }

  // The device's clock is set against the host's at the submission. A queue without profiling can
  // tell only when the event was first seen to be over.
  std::optional<backend::Clock::time_point> time() noexcept override {
    const std::lock_guard lock(mutex_);
    if (!reached_ && ready()) {
      reached_ = backend::Clock::now();
      try {
        if (timed_ && runtime_is_up()) {
          namespace profile = sycl::info::event_profiling;
          const std::chrono::nanoseconds taken{
              static_cast<std::int64_t>(event_->get_profiling_info<profile::command_end>() -
                                        event_->get_profiling_info<profile::command_submit>())};
          reached_ = std::min(*reached_, submitted_ + std::max(taken, {}));
        }
      } catch (const sycl::exception&) {
        // The time of this look stands.
      }
    }
    return reached_;
  }

 private:
  Device& device_;
  std::shared_ptr<Errors> errors_;
  bool timed_;
  Kept<sycl::event> event_;
  backend::Clock::time_point submitted_;
  std::mutex mutex_;
  std::optional<backend::Clock::time_point> reached_;
};

/// A marker after the shutdown, when all work is over.
class Past final : public backend::Marker {
 public:
  bool ready() noexcept override { return true; }
  void sync() override {}
  std::optional<backend::Clock::time_point> time() noexcept override { return made_; }

 private:
  backend::Clock::time_point made_ = backend::Clock::now();
};

class Stream final : public gpu::KernelStream {
 public:
  Stream(Device& device, const sycl::queue* adopted)
      : KernelStream(device),
        device_(device),
        errors_(adopted != nullptr ? nullptr : std::make_shared<Errors>()),
        queue_(device, adopted != nullptr ? *adopted : make_queue()),
        timed_(queue_->has_property<sycl::property::queue::enable_profiling>()) {
    add_queue(*queue_);
  }
  ~Stream() override { remove_queue(*queue_); }

  std::shared_ptr<backend::Marker> mark(backend::Timing /*timing*/) override {
    if (!runtime_is_up()) {
      return std::make_shared<Past>();
    }
    return device_.checked("recording an event", [&] {
      const auto now = backend::Clock::now();  // early, so that what follows never seems to overlap
      return std::make_shared<Marker>(device_, queue_->ext_oneapi_submit_barrier(), errors_, timed_,
                                      now);
    });
  }

  bool wait(const std::shared_ptr<backend::Marker>& marker) override {
    const auto* own = dynamic_cast<const Marker*>(marker.get());
    if (own == nullptr || !runtime_is_up() || own->device().context() != device_.context()) {
      return false;
    }
    device_.checked("waiting for an event",
                    [&] { queue_->ext_oneapi_submit_barrier({own->event()}); });
    return true;
  }

  void* native(detail::Handle /*which*/) override { return &*queue_; }

  // SYCL can prefetch only to the device.
  void prefetch(const void* memory, Index bytes, bool to_host) override {
    if (!to_host && device_.foreign_kind(memory) == MemoryKind::unified) {
      device_.checked("prefetch", [&] { queue_->prefetch(memory, bytes); });
    }
  }

  void copy(const ops::Copy& copy) override {
    device_.checked("copy", [&] { queue_->memcpy(copy.to, copy.from, copy.bytes); });
  }

  void start(const gpu::Launch& launch) override {
    device_.checked("launching a kernel", [&] {
      device_.form() == Form::cpu ? start_kernel<Form::cpu>(*queue_, launch)
                                  : start_kernel<Form::gpu>(*queue_, launch);
    });
    static constinit std::array<std::atomic<unsigned>, gpu::kernel_count>
        used{};  // a bit for each type
    const unsigned bit = 1U << static_cast<unsigned>(launch.type);
    if ((used.at(static_cast<std::size_t>(launch.kernel)).fetch_or(bit) & bit) == 0) {
      get_ahead_at_exit();
    }
  }

  void wait_until_empty() override {
    if (runtime_is_up()) {
      device_.checked("sync", [&] {
        errors_ ? queue_->wait_and_throw() : queue_->wait();
        if (errors_) {
          errors_->raise(true);
        }
      });
    }
  }

 private:
  [[nodiscard]] sycl::queue make_queue() const {
    const sycl::property::queue::in_order in_order;
    const bool profiles = device_.native().has(sycl::aspect::queue_profiling);
    return {device_.context(), device_.native(),
            [errors = errors_](const sycl::exception_list& list) { errors->keep(list); },
            profiles ? sycl::property_list{in_order, sycl::property::queue::enable_profiling{}}
                     : sycl::property_list{in_order}};
  }

  Device& device_;
  std::shared_ptr<Errors> errors_;
  Kept<sycl::queue> queue_;
  bool timed_;
};

}  // namespace

std::unique_ptr<backend::Stream> make_stream(Device& device, const sycl::queue* adopted) {
  return std::make_unique<Stream>(device, adopted);
}

}  // namespace shoal::sycl_backend
