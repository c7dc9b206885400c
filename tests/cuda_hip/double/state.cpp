// The state of the runtime's double, the rules that hold for every call, and what tests may set.

#include "state.hpp"

#include <cstdlib>

namespace gpu_double::inline SHOAL_VENDOR {

void* (*find_in_libraries)(shoal::SHOAL_VENDOR::Library, const char*) = nullptr;
thread_local int current = -1;
thread_local cudaError_t last_error = cudaSuccess;
thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

std::optional<int> number_in(const char* variable) {
  const char* const text = std::getenv(variable);
  return text == nullptr ? std::nullopt : std::optional{std::stoi(text)};
}

State& state() {
  static auto* const all = new State;
  return *all;
}

void require_runtime(const char* name) {
  const std::lock_guard lock(state().mutex);
  if (!std::exchange(state().started, true)) {
    std::atexit([] { state().torn_down = true; });
  }
  if (state().torn_down) {
    broken(std::string(name) + " was called after the runtime's static objects were destroyed");
  }
}

void require_libraries() {
  const std::lock_guard lock(state().mutex);
  if (!std::exchange(state().libraries_started, true)) {
    std::atexit([] { state().libraries_torn_down = true; });
  }
  if (state().libraries_torn_down) {
    broken("a library was used after its static objects were destroyed");
  }
}

cudaError_t in_context(const char* name, const std::function<cudaError_t()>& body) {
  const std::lock_guard lock(state().mutex);
  require_runtime(name);
  const std::string call = name + to_string(shoal::SHOAL_VENDOR::device_type).size();
  count(call);
  set_current_card(std::max(current, 0));
  Hiccup& hiccup = state().hiccup;
  const cudaError_t status = state().sticky != cudaSuccess               ? state().sticky
                             : hiccup.call == call && hiccup.times-- > 0 ? hiccup.status
                                                                         : body();
  last_error = status != cudaSuccess && status != cudaErrorNotReady ? status : last_error;
  return state().sticky != cudaSuccess ? state().sticky : status;
}

bool spoils_a_capture() {
  const std::lock_guard lock(state().mutex);
  if (capture_mode == cudaStreamCaptureModeRelaxed) {
    return false;
  }
  bool spoils = false;
  for (cudaStream_t stream : state().capturing) {
    std::optional<Capture>& capture = stream->capture;
    if (capture->thread == std::this_thread::get_id()
            ? capture->mode != cudaStreamCaptureModeRelaxed
            : capture->mode == cudaStreamCaptureModeGlobal &&
                  capture_mode == cudaStreamCaptureModeGlobal) {
      spoils = capture->spoiled = true;
    }
  }
  return spoils;
}

int status_of_blas_call() {
  const std::lock_guard lock(state().mutex);
  require_libraries();
  count("a call of BLAS");
  if (spoils_a_capture()) {
    broken("a call of BLAS, which may allocate, spoiled a capture");
  }
  return state().blas_calls_to_failure-- == 0 ? state().blas_failure : 0;
}

void fail_blas_call(int after, int status) {
  const std::lock_guard lock(state().mutex);
  state().blas_calls_to_failure = after;
  state().blas_failure = status;
}

void fail_calls(const std::string& name, cudaError_t status, int times) {
  const std::lock_guard lock(state().mutex);
  state().hiccup = {name, status, times};
}

// The default stream is a mistake, but in a test that adopts it.
CUstream_st& live(cudaStream_t stream) {
  if (stream == nullptr && std::getenv("GPU_DOUBLE_DEFAULT_STREAM") != nullptr) {
    return state().default_streams.at(current);
  }
  if (!state().streams.contains(stream)) {
    broken("work went to the default stream, or to one that was destroyed");
  }
  return *stream;
}

void require_stream(cudaStream_t stream) {
  const std::lock_guard lock(state().mutex);
  if (stream != nullptr) {
    live(stream);
  }
}

void drain(CUstream_st& stream) {
  while (!stream.backlog->steps.empty()) {
    stream.backlog->run_one();
  }
}

Card& card(int index) { return state().cards.at(index); }
int current_card() { return current; }
void drop_kernels(int index) { state().drops_kernels.at(index) = true; }
void fail_next(cudaError_t status) { state().planned = status; }

bool has_context(int index) {
  const std::lock_guard lock(state().mutex);
  return state().contexts.at(index);
}

void set_current_card(int index) {
  const std::lock_guard lock(state().mutex);
  current = index;
  if (index >= 0) {
    state().contexts.at(index) = true;
  }
}

void count(const std::string& name) {
  const std::lock_guard lock(state().mutex);
  ++state().calls[name];
}

int calls(const std::string& name) {
  const std::lock_guard lock(state().mutex);
  return state().calls[name];
}

void enqueue(cudaStream_t stream, Step step, bool is_kernel) {
  const std::lock_guard lock(state().mutex);
  CUstream_st& target = live(stream);
  if (target.card != current) {
    broken("a stream was used while another card was current");
  }
  if (target.capture) {
    target.capture->steps.push_back(std::move(step));
    return;
  }
  state().pending_kernels += is_kernel ? 1 : 0;
  open_managed_memory_to(Actor::host);
  target.backlog->steps.emplace_back([step = std::move(step), is_kernel] {
    state().sticky = state().sticky != cudaSuccess ? state().sticky : state().planned;
    if (state().sticky == cudaSuccess) {
      open_managed_memory_to(is_kernel ? Actor::kernel : Actor::copy_engine);
      step();
    }
    state().pending_kernels -= is_kernel ? 1 : 0;
    open_managed_memory_to(Actor::host);
  });
}

}  // namespace gpu_double::inline SHOAL_VENDOR
