#include "runtime/trace/diagnostics.hpp"

#include "runtime/trace/observers.hpp"
#include "support/fork.hpp"
#include "support/format.hpp"
#include "support/host/platform.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

#include <set>
#include <tuple>

namespace shoal::runtime {
namespace {

// Says what runs each call: at the level `info`, only the first time that it is chosen.
class KernelLog final : public Observer {
 public:
  void submitted(const OperationRecord& op) override {
    const std::string size = op.kind == OperationKind::blas
                                 ? formatted(" of {} x {}", op.items, op.shapes)
                             : op.bytes > 0 ? " of " + byte_count(op.bytes)
                                            : "";
    logging::write(is_new(op) ? logging::Level::info : logging::Level::debug,
                   formatted("{}: {}{} on {} runs as: {} ({})", to_string(op.device), op.name, size,
                             op.queue_name, op.kernel, place(op.where)));
  }

 private:
  // Users may make up names without end, so their operations count as one.
  bool is_new(const OperationRecord& op) {
    const std::lock_guard lock(mutex_);
    return seen_.emplace(op.device, op.kind == OperationKind::custom ? "" : op.name, op.kernel)
        .second;
  }

  ForkSafeMutex mutex_;
  std::set<std::tuple<DeviceId, std::string, std::string>> seen_;
};

std::string with_process_id(std::string path) {
  for (std::size_t at = 0; (at = path.find("%p", at)) != std::string::npos;) {
    path.replace(at, 2, std::to_string(platform::process_id()));
  }
  return path;
}

struct Diagnostics {
  Diagnostics() {
    const auto log =
        logging::level() != logging::Level::off ? std::make_shared<KernelLog>() : nullptr;
    const auto path = environment("SHOAL_TRACE");
    const auto trace = path ? make_trace_writer(with_process_id(*path)) : nullptr;
    if (trace) {
      Audience::attach(trace);
    }
    try {
      if (log) {
        Audience::attach(log);
      }
    } catch (...) {  // the next attempt makes another writer
      if (trace) {
        Audience::detach(trace.get());
      }
      throw;
    }
  }
};

}  // namespace

void start_diagnostics() { immortal<Diagnostics>(); }

}  // namespace shoal::runtime
