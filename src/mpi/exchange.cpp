// A message is a header, then its pieces, and if the sender staged them a last word on how that
// went. All have the user's tag, so MPI keeps them in order. A rank's n-th letter out and its n-th
// in are one call, so a ring of ranks moves in step whatever the lengths.

#include "mpi/staging.hpp"
#include "support/arithmetic.hpp"
#include "support/format.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <cstddef>

namespace shoal::detail::mpi {
namespace {

struct Header {
  Index bytes = 0;
  Index element = 0;
  Index piece = 1;
  Index has_last_word = 0;
  Report report;

  [[nodiscard]] bool failed() const { return report.kind != Report::Kind::none; }
  [[nodiscard]] Index pieces() const { return ceil_div(bytes, piece); }
  [[nodiscard]] Index letters() const { return pieces() + has_last_word; }
  [[nodiscard]] Piece nth(Index n) const {
    return n < pieces() ? Piece{n * piece, std::min(piece, bytes - n * piece)} : Piece{};
  }
  [[nodiscard]] int length() const {
    return static_cast<int>(sizeof(Header) - (failed() ? 0 : sizeof report.text));
  }
};

// With a wrong address there is nobody to tell.
void require_address(const Transport& ranks, const char* call, const Peer& peer, bool is_source) {
  const auto valid = [&](int value, int most) {
    return (value >= 0 && value <= most) || (is_source && value == anybody);
  };
  if (peer.rank != nobody && !valid(peer.rank, ranks.size - 1)) {
    throw InvalidArgument(formatted("{}: the {} is {}, but there are {} ranks, numbered from 0",
                                    call, is_source ? "source" : "destination",
                                    peer.rank < 0 ? "negative" : std::to_string(peer.rank),
                                    ranks.size));
  }
  if (!valid(peer.tag, std::max(peer.tag, 0)) ||
      (peer.tag > 32767 && peer.tag > ranks.largest_tag())) {
    throw InvalidArgument(formatted("{}: the tag must be from 0 to {}", call, ranks.largest_tag()));
  }
}

}  // namespace

shoal::mpi::Received exchange(const Transport& ranks, Queue& queue, const char* call, Data data,
                              Peer destination, Peer source) {
  require_address(ranks, call, destination, false);
  require_address(ranks, call, source, true);
  Attempts own;
  std::optional<DeviceGuard> guard;
  End from(queue, own);
  End to(queue, own);
  Header out;
  Index capacity = 0;
  own.run([&] {
    queue.sync();
    guard.emplace(queue.device());
    capacity =
        source.rank != nobody ? checked_bytes("the capacity", source.count, data.element) : 0;
    const Index bytes = destination.rank != nobody
                            ? checked_bytes("the count", destination.count, data.element)
                            : 0;
    require_apart(data.from, bytes, data.to, capacity);
    const Index piece =
        chunk_bytes();  // even from host memory, since the receiver may need to stage
    from.open("the source", data.from, bytes, piece);
    out = {bytes, data.element, piece, from.is_staged() ? 1 : 0, {}};
  });
  out.report = Report(own.failure());

  Header in;
  Letter origin{&in, sizeof in, source.rank, source.tag};
  ranks.exchange({&out, out.length(), destination.rank, destination.tag}, origin);

  // A message that cannot be taken is no fault of the one that is being sent.
  Attempts taking;
  taking.run([&] {
    if (in.bytes > 0 && (in.element != data.element || in.bytes > capacity)) {
      throw InvalidArgument(
          formatted("rank {} sent {} elements of {} bytes, but there is room for {} of {}",
                    origin.peer, in.bytes / in.element, in.element, source.count, data.element));
    }
    if (!own.failure()) {
      to.open("the destination", data.to, in.bytes, in.piece);
    }
  });
  std::vector<std::byte> bin(own.failure() || taking.failure() ? std::min(in.bytes, in.piece) : 0);

  for (Index n = 0; n < std::max(out.letters(), in.letters()); ++n) {
    Letter outgoing;
    if (n < out.pieces()) {
      outgoing = {const_cast<void*>(from.read(out.nth(n), out.nth(n + 1))),
                  static_cast<int>(out.nth(n).bytes), destination.rank, destination.tag};
    } else if (n < out.letters()) {
      out.report = Report(own.failure());
      outgoing = {&out, out.length(), destination.rank, destination.tag};
    }
    const Piece arriving = in.nth(n);
    Letter incoming = n < in.letters() ? origin : Letter{};
    if (arriving.bytes > 0) {
      incoming.data = bin.empty() ? to.room_for(arriving) : bin.data();
      incoming.bytes = static_cast<int>(arriving.bytes);
    }
    ranks.exchange(outgoing, incoming);
    to.written(arriving);
  }

  if (from.is_staged() || to.is_staged()) {
    own.always([&] { queue.sync(); });
  }
  if (const std::exception_ptr failure = own.failure() ? own.failure() : taking.failure()) {
    Report(failure).raise(call, ranks.rank, failure, std::nullopt);
  }
  if (in.failed()) {
    in.report.raise(call, origin.peer, nullptr, std::nullopt);
  }
  return {in.bytes / data.element, origin.peer, origin.tag};
}

}  // namespace shoal::detail::mpi
