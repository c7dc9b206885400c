#pragma once

#include "queues/pending.hpp"

#include <span>

// The arrays that the program has let go of, and that only pending calls keep alive. An array that
// the program still holds costs nothing more for being queued, however large it is.
namespace shoal::python {

/// What identifies the memory that it keeps alive, and that memory's size in bytes.
std::pair<const void*, Index> memory_kept_by(const Storage& storage);

/// How many of a queue's pending calls, from the oldest, must end before the others keep at most
/// `limit` bytes of such arrays. `everyone` is the pending calls of all queues.
std::size_t calls_beyond(Index limit, std::span<const std::shared_ptr<const Pending>> calls,
                         std::span<const std::shared_ptr<const Pending>> everyone);

}  // namespace shoal::python
