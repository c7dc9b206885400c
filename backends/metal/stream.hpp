#pragma once

#include "metal/device.hpp"

namespace shoal::metal {

std::unique_ptr<backend::Stream> make_stream(Device& device, std::unique_ptr<CommandQueue> queue);

}  // namespace shoal::metal
