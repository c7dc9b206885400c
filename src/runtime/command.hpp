#pragma once

#include "backend/backend.hpp"
#include "runtime/event_state.hpp"

#include <shoal/detail/function.hpp>

#include <memory>
#include <variant>

namespace shoal::runtime {

struct Launch {
  std::shared_ptr<const backend::Work> work;
};

struct HostCall {
  std::shared_ptr<detail::Closure<>> function;
};

struct Signal {
  std::shared_ptr<EventState> event;
};

struct Wait {
  std::shared_ptr<EventState> event;
};

/// All that a lane does. A copy shares what the original holds, which is how plans replay.
using Command = std::variant<Launch, HostCall, Signal, Wait>;

}  // namespace shoal::runtime
