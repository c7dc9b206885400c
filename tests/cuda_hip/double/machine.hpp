#pragma once

#include <functional>
#include <string>

// The part of the double that knows no vendor.
namespace gpu_double {

[[noreturn]] void broken(const std::string& rule);

/// What a launch takes for a function: it returns the work, with a copy of the parameter. `check`
/// ends the process unless a kernel could touch an address.
using Kernel = std::function<void()>(const void* parameter, unsigned grid,
                                     void (*check)(const void*));

/// Runs `body(thread)` for each thread of a block, one at a time from barrier to barrier. Each such
/// phase goes forwards, backwards or in a seeded shuffle, and any three consecutive values of
/// `turn` give each phase all three.
void run_block(int threads, unsigned turn, const std::function<void(int)>& body);
/// The barrier, for a body. It returns whether any thread said true.
bool vote(bool mine);

}  // namespace gpu_double
