// Devices, queues, events, memory and plans.

#include "api/layers.hpp"
#include "c/boundary.hpp"

#include <shoal/context.hpp>

#include <algorithm>
#include <atomic>
#include <memory>

using namespace shoal;
using c::given;
using c::guard;

// NOLINTBEGIN(readability-identifier-naming)
struct shoal_device_s {
  Device device;
  std::string id;
  std::string description;
  shoal_device_s* next;
};

struct shoal_event_s {
  Event event;
};

struct shoal_plan_s {
  Plan plan;
};
// NOLINTEND(readability-identifier-naming)

namespace {

// The list only grows, and has no lock for a fork() to leave taken.
shoal_device handle_of(Device device) {
  static constinit std::atomic<shoal_device> handles{nullptr};
  for (shoal_device head = handles.load();;) {
    for (shoal_device known = head; known != nullptr; known = known->next) {
      if (known->device == device) {
        return known;
      }
    }
    std::unique_ptr<shoal_device_s> made(
        new shoal_device_s{device, to_string(device.id()), device.description(), head});
    if (handles.compare_exchange_strong(head, made.get())) {
      return made.release();
    }
  }
}

Device& device_of(const char* call, shoal_device handle) {
  return given(call, "the device", handle).device;
}

Event& event_of(const char* call, shoal_event handle) {
  return given(call, "the event", handle).event;
}

/// A call that has one result.
template <class Result, class Make>
shoal_status answer(const char* call, Result* result, const Make& make) noexcept {
  return guard([&](SourceLocation) {
    Result& place = given(call, "the address of the result", result);
    place = make(call);
  });
}

template <class Result, class Make>
shoal_status answer(const char* call, shoal_queue queue, Result* result,
                    const Make& make) noexcept {
  return guard(call, queue, [&](Queue& own, SourceLocation where) {
    Result& place = given(call, "the address of the result", result);
    place = make(own, where);
  });
}

}  // namespace

static_assert(Mode{SHOAL_ASYNCHRONOUS} == Mode::asynchronous &&
              Mode{SHOAL_IMMEDIATE} == Mode::immediate);
static_assert(MemoryKind{SHOAL_MEMORY_DEVICE} == MemoryKind::device &&
              MemoryKind{SHOAL_MEMORY_UNIFIED} == MemoryKind::unified &&
              MemoryKind{SHOAL_MEMORY_UNIFIED_HOST} == MemoryKind::unified_host &&
              MemoryKind{SHOAL_MEMORY_PINNED} == MemoryKind::pinned);

shoal_status shoal_device_open(const char* name, shoal_device* device) {
  return answer("device_open", device, [&](const char*) {
    return handle_of(name != nullptr ? Device::open(name) : Device::best());
  });
}

shoal_status shoal_device_list(shoal_device* devices, shoal_index capacity, shoal_index* count) {
  return answer("device_list", count, [&](const char* call) {
    if (capacity < 0 || (capacity > 0 && devices == nullptr)) {
      c::refuse(call, "the capacity is " + std::to_string(capacity) +
                          (capacity < 0 ? ", but must be at least 0" : ", but the array is NULL"));
    }
    std::vector<shoal_device> all;
    std::ranges::transform(Device::all(), std::back_inserter(all), handle_of);
    std::copy_n(all.begin(), std::min<Index>(capacity, std::ssize(all)), devices);
    return std::ssize(all);
  });
}

const char* shoal_device_id(shoal_device device) {
  return device != nullptr ? device->id.c_str() : "";
}

const char* shoal_device_description(shoal_device device) {
  return device != nullptr ? device->description.c_str() : "";
}

shoal_status shoal_device_memory(shoal_device device, shoal_index* free_bytes,
                                 shoal_index* total_bytes) {
  return answer("device_memory", free_bytes, [&](const char* call) {
    const MemoryInfo memory = device_of(call, device).memory();
    given(call, "total_bytes", total_bytes) = memory.total.value_or(-1);
    return memory.free.value_or(-1);
  });
}

shoal_status shoal_device_can_access(shoal_device device, const void* address, bool* can) {
  return answer("device_can_access", can,
                [&](const char* call) { return device_of(call, device).can_access(address); });
}

shoal_status shoal_device_sync(shoal_device device) {
  return guard([&](SourceLocation) { device_of("device_sync", device).sync(); });
}

shoal_status shoal_queue_create(shoal_device device, shoal_mode mode, shoal_queue* queue) {
  return answer("queue_create", queue, [&](const char* call) {
    const Device& owner = device_of(call, device);
    const bool blocks = mode == SHOAL_BLOCKING;
    return new shoal_queue_s{blocks && owner == Device::host()
                                 ? detail::make_blocking_queue()
                                 : Queue{owner, blocks ? Mode::immediate : Mode{mode}}};
  });
}

shoal_status shoal_queue_adopt(shoal_device device, void* stream, shoal_queue* queue) {
  return answer("queue_adopt", queue, [&](const char* call) {
    return new shoal_queue_s{Queue::adopt(device_of(call, device), stream)};
  });
}

void shoal_queue_destroy(shoal_queue queue) {
  for (; queue != nullptr && !queue->plans.empty(); queue->plans.pop_back()) {
    detail::abandon_plan(queue->queue);
  }
  delete queue;
}

shoal_status shoal_queue_device(shoal_queue queue, shoal_device* device) {
  return answer("queue_device", queue, device,
                [](Queue& own, SourceLocation) { return handle_of(own.device()); });
}

shoal_status shoal_queue_stream(shoal_queue queue, void** stream) {
  return answer("queue_stream", queue, stream, [](Queue& own, SourceLocation) -> void* {
    if (own.device().id().type == DeviceType::hip) {
      return own.native<HipContext>().stream();
    }
    return own.native<CudaContext>().stream();
  });
}

shoal_status shoal_queue_sync(shoal_queue queue) {
  return guard("queue_sync", queue, [](Queue& own, SourceLocation) { own.sync(); });
}

shoal_status shoal_queue_call(shoal_queue queue, int (*function)(void* data), void* data) {
  return guard("queue_call", queue, [&](Queue& own, SourceLocation where) {
    given("queue_call", "the function", function);
    own.call(
        [function, data] {
          if (const int code = function(data); code != 0) {
            throw Error("a host function returned " + std::to_string(code));
          }
        },
        where);
  });
}

shoal_status shoal_queue_fork(shoal_queue queue, shoal_index lanes) {
  return guard("queue_fork", queue,
               [&](Queue& own, SourceLocation where) { own.fork(lanes, where); });
}

shoal_status shoal_queue_revolve(shoal_queue queue) {
  return guard("queue_revolve", queue, [](Queue& own, SourceLocation) { own.revolve(); });
}

shoal_status shoal_queue_join(shoal_queue queue) {
  return guard("queue_join", queue, [](Queue& own, SourceLocation where) { own.join(where); });
}

shoal_status shoal_event_record(shoal_queue queue, shoal_event* event) {
  return answer("event_record", queue, event, [](Queue& own, SourceLocation where) {
    return new shoal_event_s{own.record(where)};
  });
}

shoal_status shoal_queue_wait(shoal_queue queue, shoal_event event) {
  return guard("queue_wait", queue, [&](Queue& own, SourceLocation where) {
    own.wait(event_of("queue_wait", event), where);
  });
}

shoal_status shoal_event_sync(shoal_event event) {
  return guard([&](SourceLocation) { event_of("event_sync", event).sync(); });
}

shoal_status shoal_event_ready(shoal_event event, bool* ready) {
  return answer("event_ready", ready,
                [&](const char* call) { return event_of(call, event).ready(); });
}

shoal_status shoal_event_elapsed(shoal_event from, shoal_event to, double* seconds) {
  return answer("event_elapsed", seconds, [&](const char* call) {
    return elapsed(event_of(call, from), event_of(call, to)).count();
  });
}

void shoal_event_destroy(shoal_event event) { delete event; }

shoal_status shoal_allocate(shoal_queue queue, shoal_index bytes, shoal_memory_kind kind,
                            void** memory) {
  return answer("allocate", queue, memory, [&](Queue& own, SourceLocation where) {
    return own.allocate(bytes, MemoryKind{kind}, where);
  });
}

shoal_status shoal_free(shoal_queue queue, void* memory) {
  return guard("free", queue,
               [&](Queue& own, SourceLocation where) { own.deallocate(memory, where); });
}

shoal_status shoal_memory_owner(const void* address, shoal_device* device) {
  return answer("memory_owner", device, [&](const char*) {
    const auto owner = owner_of(address);
    return owner ? handle_of(owner->device) : nullptr;
  });
}

shoal_status shoal_memcpy(shoal_queue queue, void* to, const void* from, shoal_index bytes) {
  return guard("memcpy", queue,
               [&](Queue& own, SourceLocation where) { own.copy(from, to, bytes, where); });
}

shoal_status shoal_memset(shoal_queue queue, void* to, int value, shoal_index bytes) {
  return guard("memset", queue, [&](Queue& own, SourceLocation where) {
    own.fill(static_cast<unsigned char*>(to), bytes, value, where);
  });
}

shoal_status shoal_plan_begin(shoal_queue queue) {
  return guard("plan_begin", queue, [&](Queue& own, SourceLocation) {
    queue->plans.reserve(queue->plans.size() + 1);
    detail::begin_plan(own);
    queue->plans.emplace_back();
  });
}

shoal_status shoal_plan_end(shoal_queue queue, shoal_plan* plan) {
  return answer("plan_end", queue, plan, [&](Queue& own, SourceLocation) {
    if (queue->plans.empty()) {
      c::refuse("plan_end", "the queue is making no plan; call shoal_plan_begin first");
    }
    const std::exception_ptr failure = queue->plans.back();
    queue->plans.pop_back();
    if (failure) {
      detail::abandon_plan(own);
      std::rethrow_exception(failure);
    }
    Plan made = detail::end_plan(own);
    return new shoal_plan_s{std::move(made)};
  });
}

shoal_status shoal_refuse(shoal_queue queue, const char* message) {
  return guard("refuse", queue, [&](Queue&, SourceLocation) {
    throw InvalidArgument(&given("refuse", "the message", message));
  });
}

shoal_status shoal_queue_is_planning(shoal_queue queue, bool* planning) {
  return answer("queue_is_planning", queue, planning,
                [&](Queue&, SourceLocation) { return !queue->plans.empty(); });
}

shoal_status shoal_plan_run(shoal_queue queue, shoal_plan plan) {
  return guard("plan_run", queue, [&](Queue& own, SourceLocation where) {
    own.run(given("plan_run", "the plan", plan).plan, where);
  });
}

void shoal_plan_destroy(shoal_plan plan) { delete plan; }
