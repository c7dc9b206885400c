#pragma once

#include <shoal/detail/mpi_transport.hpp>
#include <shoal/mpi/types.hpp>
#include <shoal/partition.hpp>
#include <shoal/queue.hpp>

#include <optional>
#include <type_traits>

/// Devices, queues and memory under MPI. It is compiled against the MPI of the program that
/// includes it.
///
/// Each call waits for the queue, calls MPI on the calling thread alone, and returns when its
/// result is in place. Memory may be of any kind, and of another kind on each rank. If any rank's
/// queue has failed or its arguments are wrong, a collective moves nothing and throws on every
/// rank.
namespace shoal::mpi {

/// Collective. Picks this rank's device, and sizes its compute pool to its share of the node's
/// CPUs. The device is of `type`; without that, of the type that `Device::best()` would have.
[[nodiscard]] inline Placement place(MPI_Comm comm, std::optional<DeviceType> type = std::nullopt) {
  return detail::mpi::place(detail::mpi::Communicator(comm), type);
}

/// Collective. Waits for the queue; if any rank's has failed, throws on all an error that names it.
inline void check(MPI_Comm comm, Queue& queue) {
  detail::mpi::check(detail::mpi::Communicator(comm), queue);
}

/// The same after `body()`, whose exception also counts as a failure. It may make this namespace's
/// collective calls on `comm`: ranks that are in one when another throws get the error there.
template <std::invocable F>
void check(MPI_Comm comm, Queue& queue, F&& body) {
  detail::mpi::check(detail::mpi::Communicator(comm), queue,
                     [&body] { static_cast<void>(std::forward<F>(body)()); });
}

/// Reduces the ranks' `from` into every rank's `to`, which may be the same memory. With `wire`,
/// real and complex numbers travel and are combined in that precision.
template <class T>
  requires requires { detail::mpi::Reducible<T>::number; }
void allreduce(MPI_Comm comm, Queue& queue, const std::type_identity_t<T>* from, T* to,
               AnyIndex count, Reduction reduction = Reduction::sum,
               std::optional<Precision> wire = std::nullopt) {
  detail::mpi::allreduce(detail::mpi::Communicator(comm), queue, {from, to, sizeof(T)}, count,
                         detail::mpi::Reducible<T>::number, reduction, wire);
}

/// Copies the root's `data` over every other rank's.
template <detail::Storable T>
void broadcast(MPI_Comm comm, Queue& queue, T* data, AnyIndex count, int root) {
  detail::mpi::broadcast(detail::mpi::Communicator(comm), queue, {data, data, sizeof(T)}, count,
                         root);
}

/// Puts the ranks' `from` one after another into every rank's `to`. `counts` is the same on all
/// ranks. `from` may be this rank's own place in `to`.
template <detail::Storable T>
void allgather(MPI_Comm comm, Queue& queue, const std::type_identity_t<T>* from, T* to,
               const Counts& counts) {
  detail::mpi::gather(detail::mpi::Communicator(comm), queue, {from, to, sizeof(T)}, counts,
                      std::nullopt);
}

/// The same, into the root's `to` alone; the others' is ignored.
template <detail::Storable T>
void gather(MPI_Comm comm, Queue& queue, const T* from, std::type_identity_t<T>* to,
            const Counts& counts, int root) {
  detail::mpi::gather(detail::mpi::Communicator(comm), queue, {from, to, sizeof(T)}, counts, root);
}

/// The reverse: each rank's `to` gets its piece of the root's `from`; the others' `from` is
/// ignored.
template <detail::Storable T>
void scatter(MPI_Comm comm, Queue& queue, const std::type_identity_t<T>* from, T* to,
             const Counts& counts, int root) {
  detail::mpi::scatter(detail::mpi::Communicator(comm), queue, {from, to, sizeof(T)}, counts, root);
}

/// Sends to `receive` or `send_receive`, and to no bare MPI call. It may block until that is
/// called. If the queue has failed, both ends throw.
template <detail::Storable T>
void send(MPI_Comm comm, Queue& queue, const T* from, AnyIndex count, int destination,
          int tag = 0) {
  using Ranks = detail::mpi::Communicator;
  detail::mpi::exchange(Ranks(comm), queue, "send", {from, nullptr, sizeof(T)},
                        {count, Ranks::from_rank(destination), Ranks::from_tag(tag)}, {});
}

/// Receives up to `capacity` elements. It takes `MPI_ANY_SOURCE` and `MPI_ANY_TAG`. A message that
/// it cannot take is dropped, and an error thrown, so the sender is never left waiting.
template <detail::Storable T>
Received receive(MPI_Comm comm, Queue& queue, T* to, AnyIndex capacity, int source, int tag = 0) {
  using Ranks = detail::mpi::Communicator;
  const Received got =
      detail::mpi::exchange(Ranks(comm), queue, "receive", {nullptr, to, sizeof(T)}, {},
                            {capacity, Ranks::from_rank(source), Ranks::from_tag(tag)});
  return source == MPI_PROC_NULL ? Received{0, source, tag} : got;
}

/// Both at once, so that a ring of ranks does not deadlock. Either peer may be `MPI_PROC_NULL`.
template <detail::Storable T>
Received send_receive(MPI_Comm comm, Queue& queue, const std::type_identity_t<T>* from,
                      AnyIndex count, int destination, T* to, AnyIndex capacity, int source,
                      int tag = 0) {
  using Ranks = detail::mpi::Communicator;
  const Received got =
      detail::mpi::exchange(Ranks(comm), queue, "send_receive", {from, to, sizeof(T)},
                            {count, Ranks::from_rank(destination), Ranks::from_tag(tag)},
                            {capacity, Ranks::from_rank(source), Ranks::from_tag(tag)});
  return source == MPI_PROC_NULL ? Received{0, source, tag} : got;
}

}  // namespace shoal::mpi
