// A message is a header, then its pieces, and if the sender staged them a last word on how that
// went. All have the user's tag, so MPI keeps them in order.

#include "api/mpi/staging.hpp"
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
    // Even from host memory, since the receiver may need to stage.
    const Index piece = chunk_bytes();
    from.open("the source", data.from, bytes, piece);
    out = {bytes, data.element, piece, from.is_staged() ? 1 : 0, {}};
  });
  out.report = Report(own.failure());

  Index sent = 0;  // letters, the header included
  const auto next_out = [&](Letter& letter) {
    const Index n = sent++ - 1;
    const Piece piece = n >= 0 ? out.nth(n) : Piece{};
    if (n == out.pieces()) {
      out.report = Report(own.failure());
    }
    letter = {&out, out.length(), n < out.letters() ? destination.rank : nobody, destination.tag};
    if (piece.bytes > 0) {
      letter.data = const_cast<void*>(from.read(piece, out.nth(n + 1)));
      letter.bytes = static_cast<int>(piece.bytes);
    }
  };

  Header in;
  Peer origin = source;
  Attempts taking;  // a message that cannot be taken is no fault of the one that is being sent
  std::vector<std::byte> bin;
  const auto accept = [&] {
    taking.run([&] {
      if (in.bytes > 0 && (in.element != data.element || in.bytes > capacity)) {
        throw InvalidArgument(
            formatted("rank {} sent {} elements of {} bytes, but there is room for {} of {}",
                      origin.rank, in.bytes / in.element, in.element, source.count, data.element));
      }
      if (!own.failure()) {
        to.open("the destination", data.to, in.bytes, in.piece);
      }
    });
    bin.resize(own.failure() || taking.failure() ? std::min(in.bytes, in.piece) : 0);
  };
  Index received = 0;
  const auto next_in = [&](Letter& letter) {
    const Index n = received++ - 1;
    if (n == 0) {
      origin = {0, letter.peer, letter.tag};
      accept();
    } else if (n > 0) {
      to.written(in.nth(n - 1));
    }
    const Piece piece = n >= 0 ? in.nth(n) : Piece{};
    letter = {&in, sizeof in, n < in.letters() ? origin.rank : nobody, origin.tag};
    if (piece.bytes > 0) {
      letter.data = bin.empty() ? to.room_for(piece) : bin.data();
      letter.bytes = static_cast<int>(piece.bytes);
    }
  };
  ranks.converse(next_out, next_in);

  if (from.is_staged() || to.is_staged()) {
    own.always([&] { queue.sync(); });
  }
  if (const std::exception_ptr failure = own.failure() ? own.failure() : taking.failure()) {
    Report(failure).raise(call, ranks.rank, failure, std::nullopt);
  }
  if (in.failed()) {
    in.report.raise(call, origin.rank, nullptr, std::nullopt);
  }
  return {in.bytes / data.element, origin.rank, origin.tag};
}

}  // namespace shoal::detail::mpi
