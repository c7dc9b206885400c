#include "runtime/own_queue.hpp"

#include <shoal/error.hpp>

#include <string>

namespace shoal::runtime {

void InsideQueue::raise(const char* call) {
  throw InvalidArgument(std::string(call) +
                        ": a host function or an operation must not use or wait for its own queue");
}

}  // namespace shoal::runtime
