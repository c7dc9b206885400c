#include "runtime/queue/own_queue.hpp"

#include <shoal/error.hpp>

#include <string>

namespace shoal::runtime {

void InsideQueue::raise(const char* call) {
  throw InvalidArgument(
      call + std::string(
                 innermost == &all_queues
                     ? ": the body of a parallel_for must not use or wait for its own queue, or "
                       "any other but a host queue in Mode::immediate"
                     : ": a host function or an operation must not use or wait for its own queue"));
}

}  // namespace shoal::runtime
