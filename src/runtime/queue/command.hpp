#pragma once

#include "device/backend.hpp"
#include "runtime/queue/event_state.hpp"
#include "runtime/trace/observers.hpp"

#include <memory>
#include <variant>
#include <vector>

namespace shoal::runtime {

struct Launch {
  std::shared_ptr<const backend::Work> work;
  // Null in a plan, and unless somebody is listening.
  std::shared_ptr<backend::Permit> permit = nullptr;
  std::shared_ptr<ObservedOperation> observed = nullptr;

  /// Whether it runs on the host whatever the device: a host function, a staged copy, or what
  /// the device leaves to the CPU.
  [[nodiscard]] bool is_host_work() const noexcept;
  /// Whether it holds nothing but its own few bytes, so that it does not matter when it is freed.
  [[nodiscard]] bool is_light() const noexcept;
  /// The user's code, if it is that.
  [[nodiscard]] const ops::Custom* custom() const noexcept {
    return std::get_if<ops::Custom>(&work->operation.what);
  }

  /// Does it on this thread: host work, or else what `device` computes.
  void run_here(const backend::HostDevice* device, backend::Workers& workers) const;
};

struct Signal {
  std::shared_ptr<EventState> event;
};

struct Wait {
  std::shared_ptr<EventState> event;
};

struct Program;
using Lanes = std::vector<std::shared_ptr<Lane>>;

/// One run of a plan, or of one branch of a fork in it.
struct Replay {
  std::shared_ptr<const Program> program;
  std::shared_ptr<const Lanes> lanes;  ///< For the branches of its forks.
  std::shared_ptr<EventState> done;    ///< What a branch issues at its end.
};

/// All that a lane does.
using Command = std::variant<Launch, Signal, Wait, Replay>;

}  // namespace shoal::runtime
