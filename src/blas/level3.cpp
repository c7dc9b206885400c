// Where every level-3 call enters the library.

#include "blas/lower.hpp"
#include "blas/routine.hpp"
#include "runtime/queue_state.hpp"

#include <shoal/error.hpp>
#include <shoal/level3.hpp>

#include <new>
#include <stdexcept>
#include <string>

namespace shoal::detail {
namespace {

[[noreturn]] void refuse_size(const char* routine) {
  throw OutOfMemory(std::string(routine) + ": the host has no memory for this batch's descriptors");
}

}  // namespace

void submit(Queue& queue, const Level3Call& call, const Operand& output) {
  const char* name = blas::traits(call.routine).name;
  runtime::QueueState& state = runtime::QueueState::enter(queue, name);
  backend::Operation operation{name, call.where, {}};
  auto& lowered = std::get<backend::Level3>(operation.what);
  try {
    blas::lower(call, output, lowered);
  } catch (const std::bad_alloc&) {
    refuse_size(name);
  } catch (const std::length_error&) {
    refuse_size(name);
  }
  if (!lowered.bins().empty()) {
    state.submit(std::move(operation));
  }
}

}  // namespace shoal::detail
