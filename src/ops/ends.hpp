#pragma once

#include <cstdint>

namespace shoal::backend {
class DiscreteDevice;
}

namespace shoal::ops {

enum class Copying : std::uint8_t { bytes, views };

/// Where the two ends of a copy are.
struct Ends {
  backend::DiscreteDevice* source = nullptr;  ///< Null if the host can touch that end.
  backend::DiscreteDevice* destination = nullptr;
  /// The queue's streams cannot reach both ends, so the runtime takes it through the host.
  bool staged = false;
};

}  // namespace shoal::ops
