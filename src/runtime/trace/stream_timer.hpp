#pragma once

#include "device/backend.hpp"
#include "runtime/trace/observers.hpp"

#include <algorithm>
#include <deque>
#include <memory>

namespace shoal::runtime {

/// Times the observed operations of one stream, each between two markers.
class StreamTimer {
 public:
  void time(backend::Stream& stream, std::shared_ptr<ObservedOperation> operation,
            detail::FunctionRef<> launch) {
    auto start = stream.mark(backend::Timing::on);
    launch();
    pending_.push_back({std::move(operation), std::move(start), stream.mark(backend::Timing::on)});
    report_finished();
  }

  /// The stream has been waited for, so what has no times by now was lost with its device.
  void report_all() noexcept {
    report_finished();
    while (!pending_.empty()) {
      pending_.pop_front();
    }
  }

 private:
  struct Pending {
    std::shared_ptr<ObservedOperation> operation;
    std::shared_ptr<backend::Marker> start;
    std::shared_ptr<backend::Marker> end;
  };

  void report_finished() noexcept {
    for (; !pending_.empty(); pending_.pop_front()) {
      const Pending& oldest = pending_.front();
      const auto end = oldest.end->time();
      if (!end) {
        return;
      }
      // A device's times are set against the host's clock one by one, and may be slightly out of
      // order.
      const auto start = std::max(last_end_, oldest.start->time().value_or(*end));
      last_end_ = std::max(start, *end);
      Completion completion{start, last_end_};
      try {
        oldest.end->sync();
      } catch (...) {
        completion.failed = true;
      }
      oldest.operation->set_outcome(completion);
    }
  }

  std::deque<Pending> pending_;
  backend::Clock::time_point last_end_;
};

}  // namespace shoal::runtime
