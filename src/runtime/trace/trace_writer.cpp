// SHOAL_TRACE: a process for each device, and a track for each lane of each queue.

#include "runtime/trace/diagnostics.hpp"
#include "support/fork.hpp"
#include "support/format.hpp"
#include "support/host/platform.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <array>
#include <cerrno>
#include <filesystem>
#include <map>
#include <optional>
#include <system_error>
#include <tuple>
#include <utility>

namespace shoal::runtime {
namespace {

using Json = nlohmann::json;
using Clock = std::chrono::steady_clock;

std::string system_error() { return std::generic_category().message(errno); }

class Descriptor {
 public:
  explicit Descriptor(const std::string& path)
      : number_(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) {
      close(number_);
    }
  }

  /// Negative if the file could not be opened.
  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

// Each event is written over the closing brackets, with new ones behind it. So the file is whole
// at every moment, however the process ends.
class JsonFile {
 public:
  // A program that this one starts inherits SHOAL_TRACE, and so do the ranks of an MPI job. Whoever
  // finds the file taken writes beside it.
  explicit JsonFile(std::string path) {
    if (!claim(path)) {
      std::filesystem::path beside = path;
      path = beside.replace_filename(formatted(
          "{}-{}{}", beside.stem().string(), platform::process_id(), beside.extension().string()));
      claim(path);
    }
    const auto fault =
        file_->number() < 0 ? system_error() : append(R"({"displayTimeUnit":"ns","traceEvents":[)");
    if (fault) {
      throw InvalidArgument(
          formatted("SHOAL_TRACE is \"{}\", but must name an ordinary file that can be written: {}",
                    path, *fault));
    }
  }

  void add(const Json& event) {
    if (!file_) {
      return;
    }
    const std::string text = event.dump(-1, ' ', false, Json::error_handler_t::replace);
    if (const auto fault = append((std::exchange(empty_, false) ? "\n" : ",\n") + text)) {
      warn("SHOAL_TRACE: the trace ends here", *fault);
      file_.reset();
    }
  }

 private:
  static constexpr std::string_view ending = "\n]}\n";

  // False if another process is writing it. A file system without locks cannot tell.
  bool claim(const std::string& path) {
    const int file = file_.emplace(path).number();
    if (struct stat status{}; file < 0 || fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
      return true;
    }
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      return false;
    }
    cut_at(0);
    return true;
  }

  // It gives the cause of a failure, after which the file is as it was.
  std::optional<std::string> append(std::string text) {
    // A write that starts beyond the limit would end the process with SIGXFSZ.
    if (rlimit limit{};
        getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(end_) >= limit.rlim_cur) {
      return std::generic_category().message(EFBIG);
    }
    text += ending;
    const ssize_t written = pwrite(file_->number(), text.data(), text.size(), end_);
    if (written == std::ssize(text)) {
      end_ += written - std::ssize(ending);
      return std::nullopt;
    }
    std::string fault =
        written < 0 ? system_error() : "the disk is full, or the file is at its size limit";
    // The brackets go back where they were, which takes no new room.
    if (end_ > 0) {
      cut_at(end_ + std::ssize(ending));
      std::ignore = pwrite(file_->number(), ending.data(), ending.size(), end_);
    }
    return fault;
  }

  void cut_at(off_t size) { std::ignore = ftruncate(file_->number(), size); }

  std::optional<Descriptor> file_;
  off_t end_ = 0;  // where the closing brackets start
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

  // A forked child would write over its parent's events.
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
