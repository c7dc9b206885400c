#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/queue.hpp>

// What the layers for other callers need beyond the public API.
namespace shoal::detail {

/// A queue for calls that block, as those of a host BLAS do. It is immediate and on the CPU. The
/// compute threads help, within the limits that the program sets for OpenMP.
SHOAL_API Queue make_blocking_queue();

/// `Queue::plan` in steps. Each `begin_plan` that returns is matched by one of the other two.
SHOAL_API void begin_plan(Queue& queue);
SHOAL_API Plan end_plan(Queue& queue);
SHOAL_API void abandon_plan(Queue& queue) noexcept;

}  // namespace shoal::detail
