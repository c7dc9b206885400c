// SHOAL_TRACE: a process for each device, and a track for each lane of each queue.

#include "runtime/diagnostics.hpp"
#include "support/fork.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <nlohmann/json.hpp>

#include <array>
#include <cerrno>
#include <cstdio>
#include <map>
#include <system_error>
#include <utility>

namespace shoal::runtime {
namespace {

using Json = nlohmann::json;
using Clock = std::chrono::steady_clock;

std::string system_error() { return std::generic_category().message(errno); }

// Each event is written over the closing brackets, with new ones behind it. So the file is whole
// at every moment, however the process ends.
class JsonFile {
 public:
  explicit JsonFile(const std::string& path) : file_(std::fopen(path.c_str(), "we")) {
    if (!file_ || std::setvbuf(file_.get(), nullptr, _IONBF, 0) != 0 ||
        !write(R"({"displayTimeUnit":"ns","traceEvents":[)")) {
      throw InvalidArgument(
          formatted("SHOAL_TRACE is \"{}\", but must name an ordinary file that can be written: {}",
                    path, system_error()));
    }
  }

  void add(const Json& event) {
    if (!file_) {
      return;
    }
    const std::string text = event.dump(-1, ' ', false, Json::error_handler_t::replace);
    if (!write((std::exchange(empty_, false) ? "\n" : ",\n") + text)) {
      warn("SHOAL_TRACE: the trace ends here", system_error());
      file_.reset();
    }
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const noexcept { std::fclose(file); }
  };

  bool write(std::string text) {
    constexpr std::string_view ending = "\n]}\n";
    text += ending;
    return std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size() &&
           std::fseek(file_.get(), -std::ssize(ending), SEEK_CUR) == 0;
  }

  std::unique_ptr<std::FILE, Close> file_;
  bool empty_ = true;
};

Json arguments_of(const OperationRecord& op, const Completion& completion) {
  Json args{{"kernel", op.kernel}, {"source", place(op.where)}};
  const auto owner = [](const std::optional<DeviceId>& id) {
    return id ? to_string(*id) : "pageable";
  };
  if (op.kind == OperationKind::blas) {
    args.update({{"shapes", op.shapes}, {"items", op.items}, {"flops", op.flops}});
  } else if (op.kind == OperationKind::copy) {
    args.update({{"bytes", op.bytes}, {"from", owner(op.from)}, {"to", owner(op.to)}});
  } else if (op.kind == OperationKind::fill) {
    args["bytes"] = op.bytes;
  }
  if (completion.failed) {
    args["failed"] = true;
  }
  return args;
}

class TraceWriter final : public Observer {
 public:
  explicit TraceWriter(const std::string& path) : file_(path) {}

  void allocated(const AllocationRecord& memory) override { count(memory, memory.bytes); }
  void released(const AllocationRecord& memory) override { count(memory, -memory.bytes); }

  void completed(const OperationRecord& op, const Completion& completion) override {
    constexpr std::array categories{"blas", "copy", "fill", "host_function", "custom"};
    Json event{{"ph", "X"},
               {"name", op.name},
               {"cat", categories.at(static_cast<std::size_t>(op.kind))},
               {"ts", microseconds(completion.start - origin_)},
               {"dur", microseconds(completion.end - completion.start)},
               {"args", arguments_of(op, completion)}};
    if (const std::lock_guard lock(mutex_); is_own_process()) {
      event["pid"] = process(op.device);
      event["tid"] = track(op);
      file_.add(event);
    }
  }

 private:
  struct Track {
    int id = 0;
    std::string name;
  };

  static double microseconds(Clock::duration time) {
    return std::chrono::duration<double, std::micro>(time).count();
  }

  // A forked child shares the file's position with its parent.
  [[nodiscard]] bool is_own_process() const { return generation_ == process_generation(); }

  void count(const AllocationRecord& memory, Index change) {
    if (const std::lock_guard lock(mutex_); is_own_process()) {
      file_.add({{"ph", "C"},
                 {"name", to_string(memory.kind) + " memory"},
                 {"pid", process(memory.device)},
                 {"ts", microseconds(Clock::now() - origin_)},
                 {"args", {{"bytes", in_use_[{memory.device, memory.kind}] += change}}}});
    }
  }

  // Processes and tracks are numbered together: a viewer takes equal numbers for a main thread.
  int process(DeviceId device) {
    int& id = processes_[device];
    if (id == 0) {
      id = ++ids_;
      file_.add({{"ph", "M"},
                 {"name", "process_name"},
                 {"pid", id},
                 {"args", {{"name", to_string(device)}}}});
    }
    return id;
  }

  int track(const OperationRecord& op) {
    Track& track = tracks_[{op.queue, op.lane}];
    std::string name = op.queue_name + (op.lane > 0 ? formatted(", lane {}", op.lane) : "");
    if (track.id == 0 || track.name != name) {
      track = {track.id != 0 ? track.id : ++ids_, std::move(name)};
      file_.add({{"ph", "M"},
                 {"name", "thread_name"},
                 {"pid", process(op.device)},
                 {"tid", track.id},
                 {"args", {{"name", track.name}}}});
    }
    return track.id;
  }

  const unsigned generation_ = process_generation();
  const Clock::time_point origin_ = Clock::now();

  ForkSafeMutex mutex_;
  JsonFile file_;
  int ids_ = 0;
  std::map<DeviceId, int> processes_;
  std::map<std::pair<std::uint64_t, Index>, Track> tracks_;
  std::map<std::pair<DeviceId, MemoryKind>, Index> in_use_;
};

}  // namespace

std::shared_ptr<Observer> make_trace_writer(const std::string& path) {
  return std::make_shared<TraceWriter>(path);
}

}  // namespace shoal::runtime
