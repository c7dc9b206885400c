#pragma once

#include "cpu/fused/runner.hpp"

#include <optional>

namespace shoal::cpu {

/// The way that `SHOAL_FUSE` asks for. It is read once, and throws `InvalidArgument` if malformed.
std::optional<Way> wanted_way();

/// Picks the way for each bin of an operation, from nothing but that operation. `lanes` and `code`
/// give the same bits.
class WayChooser {
 public:
  WayChooser(const ops::Fused& op, Isa isa);

  LaneManner next(const ops::Fused::Bin& bin);

 private:
  const ops::Fused& op_;
  Isa isa_;
  bool from_memory_;
  double spent_ = 0;  // operations in the tapes so far
};

}  // namespace shoal::cpu
