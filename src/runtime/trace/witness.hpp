#pragma once

#include "device/monitor.hpp"
#include "runtime/devices/device_state.hpp"
#include "runtime/memory/memory_pool.hpp"
#include "runtime/queue/command.hpp"
#include "runtime/trace/observers.hpp"

#include <cstdint>
#include <memory>
#include <string>

namespace shoal::runtime {

/// Tells observers and sim's monitor what one queue does.
class Witness {
 public:
  Witness(DeviceState& device, Mode mode);

  /// Whether anybody is listening. If not, none of the calls below is needed.
  static bool needed() noexcept {
    return Audience::exists() || backend::Monitor::installed() != nullptr;
  }

  [[nodiscard]] std::uint64_t id() const noexcept { return id_; }
  [[nodiscard]] std::string name() const;
  void set_name(std::string name);

  /// Adds to a command what has to go with it. Throws `Hazard`.
  void submitting(Index lane, Command& command, bool monitored = true);
  /// The host has waited for all lanes.
  void synced() noexcept {
    if (monitor_) {
      monitor_->synced();
    }
  }
  void raise_kept() const {
    if (monitor_) {
      monitor_->raise_kept();
    }
  }

  /// Any thread may call it. `fork_point` is that of an open fork.
  void allocated(Block& block, Index bytes, const EventState* fork_point,
                 SourceLocation where) const;
  /// `block` is null if no pool knows the pointer. Throws `Hazard` if one did.
  void deallocating(const Block* block, const void* pointer, SourceLocation where) const;

 private:
  backend::QueueMonitor* monitor();

  DeviceState& device_;
  const Mode mode_;
  const std::uint64_t id_;
  std::string name_;
  std::unique_ptr<backend::QueueMonitor> monitor_;
  // The monitor, if it was there from the start, as it is for every queue whose memory it follows.
  backend::QueueMonitor* const first_monitor_;
};

}  // namespace shoal::runtime
