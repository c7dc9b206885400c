#pragma once

#include <shoal/device_id.hpp>
#include <shoal/error.hpp>

#include <unistd.h>

namespace shoal::backend {

/// A GPU's runtime does not survive `fork()`.
class ProcessBound {
 public:
  explicit ProcessBound(DeviceId id) : id_(id) {}

  [[nodiscard]] DeviceId id() const { return id_; }
  [[nodiscard]] bool in_forked_child() const noexcept { return getpid() != process_; }

  void refuse_in_forked_child() const {
    if (in_forked_child()) {
      throw Unavailable(
          to_string(id_) +
          " was opened before fork(), and its driver does not work in the child; start "
          "a new program instead (in Python's multiprocessing, with the start method 'spawn')");
    }
  }

 private:
  DeviceId id_;
  pid_t process_ = getpid();
};

}  // namespace shoal::backend
