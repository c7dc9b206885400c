#pragma once

#include "backend/monitor.hpp"
#include "sim/inspection.hpp"
#include "sim/machine.hpp"

#include <memory>

namespace shoal::sim {

/// An operation that has passed its inspection.
struct Admitted {
  std::shared_ptr<const Call> call;
  Verdict verdict;
  Index number = 0;       ///< Among the operations of simulated devices, if it is one.
  bool streamed = false;  ///< Whether a simulated stream runs it.
  /// A kernel is the body of an operation on a simulated device.
  enum class Code : std::uint8_t { none, function, kernel } code = Code::none;
};

/// Keeps the operation's memory until it has run, and opens it meanwhile. It must be made, and
/// destroyed, with none of the machine's locks held.
std::shared_ptr<backend::Permit> make_permit(Machine& machine, Admitted admitted);

}  // namespace shoal::sim
