#pragma once

#include <shoal/queue.hpp>

#include "validation/problem.hpp"

#include <cstddef>

namespace shoal::validation {

/// Where each part of a problem's memory starts on the device.
struct Addresses {
  std::byte* alpha = nullptr;
  std::byte* beta = nullptr;
  std::byte* a = nullptr;
  std::byte* b = nullptr;
  std::byte* output = nullptr;
};

/// Makes the problem's call as a user would write it. Every host range that it passes is freed as
/// soon as the routine returns.
void submit(Queue& queue, const Problem& problem, const Addresses& addresses);

}  // namespace shoal::validation
