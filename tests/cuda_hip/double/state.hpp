#pragma once

// What the files of the runtime's double share.

#include "double.hpp"

#include <array>
#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <utility>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming)

#ifdef SHOAL_FOR_HIP
#define CUevent_st ihipEvent_t
#define CUgraph_st ihipGraph
#define CUgraphExec_st hipGraphExec
#define CUstream_st ihipStream_t
#define cudaErrorIllegalAddress hipErrorIllegalAddress
#define cudaErrorInvalidConfiguration hipErrorInvalidConfiguration
#define cudaErrorInvalidResourceHandle hipErrorInvalidHandle
#define cudaErrorCapturedEvent hipErrorCapturedEvent
#define cudaErrorStreamCaptureInvalidated hipErrorStreamCaptureInvalidated
#define cudaErrorStreamCaptureUnsupported hipErrorStreamCaptureUnsupported
#define cudaStreamCaptureStatusActive hipStreamCaptureStatusActive
#endif

using shoal::MemoryKind;
inline constexpr bool is_hip = shoal::SHOAL_VENDOR::device_type == shoal::DeviceType::hip;
using Step = std::function<void()>;
using Time = std::optional<std::chrono::steady_clock::time_point>;

struct CUgraph_st {
  std::deque<Step> steps;

  cudaGraphNode_t add(const cudaGraphNode_t* after, std::size_t count, Step step) {
    const auto last = [&] { return reinterpret_cast<cudaGraphNode_t>(&steps.back()); };
    if (!steps.empty() && (count != 1 || *after != last())) {
      gpu_double::broken("a node of a graph may run before the one that was added before it");
    }
    steps.push_back(std::move(step));
    return last();
  }
};
struct CUgraphExec_st : CUgraph_st {};

struct Backlog {
  std::deque<Step> steps;
  bool destroyed = false;

  void run_one() {
    const Step step = std::move(steps.front());
    steps.pop_front();
    step();
  }
};

struct Capture {
  cudaStreamCaptureMode mode;
  std::thread::id thread = std::this_thread::get_id();
  std::deque<Step> steps = {};
  bool spoiled = false;
};

struct CUstream_st {
  int card;
  std::shared_ptr<Backlog> backlog = std::make_shared<Backlog>();
  std::optional<Capture> capture = std::nullopt;
};

struct CUevent_st {
  int card;
  bool timed;
  std::shared_ptr<Backlog> backlog = nullptr;
  std::shared_ptr<Time> reached = nullptr;
  bool captured = false;

  void require_stream() const {
    if (is_hip && backlog && backlog->destroyed) {
      gpu_double::broken("HIP reads the stream of an event, which was destroyed");
    }
  }
  [[nodiscard]] bool pending() const { return reached && !*reached; }
  void finish() const {
    while (pending()) {
      backlog->run_one();
    }
  }
};

// NOLINTEND(readability-identifier-naming)

namespace gpu_double::inline SHOAL_VENDOR {

struct Allocation {
  std::size_t bytes;
  MemoryKind type;
  int card;
};

/// A call that fails without harm to the context.
struct Hiccup {
  std::string call;
  cudaError_t status = cudaSuccess;
  int times = 0;
};

struct State {
  std::recursive_mutex mutex;
  std::array<Card, 2> cards;
  std::array<bool, 2> contexts{};
  std::array<bool, 2> drops_kernels{};
  std::array<std::size_t, 2> used{};
  std::map<const char*, Allocation, std::greater<>> memory;
  std::set<cudaStream_t> streams;
  std::set<cudaStream_t> capturing;
  std::vector<cudaStream_t> destroyed;  // kept, so that no new stream has the address of an old one
  std::array<CUstream_st, 2> default_streams{{{0}, {1}}};
  std::map<std::string, int> calls;
  int pending_kernels = 0;
  bool started = false;
  bool torn_down = false;
  bool libraries_started = false;
  bool libraries_torn_down = false;
  cudaError_t planned = cudaSuccess;
  cudaError_t sticky = cudaSuccess;
  Hiccup hiccup;
  int blas_calls_to_failure = -1;
  int blas_failure = 0;
};

State& state();

extern thread_local int current;
extern thread_local cudaError_t last_error;
extern thread_local cudaStreamCaptureMode capture_mode;

/// A call that needs a context builds one on the current card, which is 0 on a new thread.
cudaError_t in_context(const char* name, const std::function<cudaError_t()>& body);
/// Whether a capture forbids this thread a call that is not safe. That spoils the capture.
bool spoils_a_capture();

#define CALL(...)                                         \
  gpu_double::in_context(__func__, [&]() -> cudaError_t { \
    __VA_ARGS__;                                          \
    return cudaSuccess;                                   \
  })

#define UNSAFE_CALL(...)                      \
  CALL(if (gpu_double::spoils_a_capture()) {  \
    return cudaErrorStreamCaptureUnsupported; \
  } __VA_ARGS__)

CUstream_st& live(cudaStream_t stream);
void drain(CUstream_st& stream);

const Allocation* allocation_at(const void* address);

enum class Actor : std::uint8_t { host, copy_engine, kernel };
/// On a card without concurrent access to managed memory, leaves only what `actor` may touch.
void open_managed_memory_to(Actor actor);

}  // namespace gpu_double::inline SHOAL_VENDOR
