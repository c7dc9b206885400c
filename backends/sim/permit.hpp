#pragma once

#include "device/monitor.hpp"
#include "sim/checks/inspection.hpp"
#include "sim/machine.hpp"

#include <memory>
#include <vector>

namespace shoal::sim {

/// Bytes of an operand that the host could touch, and no earlier pending work will change.
struct Exposed {
  std::size_t use = 0;
  Ranges steady;  ///< They are only read, or earlier work has yet to read them.
  Ranges doomed;  ///< They will be written, and nothing needs them until then.
};

/// An operation that has passed its inspection.
struct Admitted {
  std::shared_ptr<const Call> call;
  Clock before;  ///< Kept only for the user's code.
  Verdict verdict;
  std::vector<Exposed> exposed;
  bool follows_host = false;    ///< Whether pending work of `Sort::on_host` comes before it.
  bool follows_kernel = false;  ///< The same, for `Sort::kernel`.
  Index number = 0;             ///< Among the operations of simulated devices, if it is one.
  bool streamed = false;        ///< Whether a simulated stream runs it.
  /// A kernel is the body of an operation on a simulated device.
  enum class Code : std::uint8_t { none, function, kernel } code = Code::none;
  bool declares = false;
};

/// Keeps the operation's memory until it has run, and opens it meanwhile. It must be made, and
/// destroyed, with none of the machine's locks held.
std::shared_ptr<backend::Permit> make_permit(Machine& machine, Admitted admitted);

}  // namespace shoal::sim
