// Each collective treats the ranks' data as one array, and moves it window by window. So every size
// and offset fits an int, and a window of it fits one chunk.

#include "api/mpi/agreement.hpp"
#include "api/mpi/staging.hpp"
#include "support/arithmetic.hpp"
#include "support/format.hpp"

#include <shoal/error.hpp>

#include <algorithm>

namespace shoal::detail::mpi {
namespace {

/// The part of `range` that lies in `window`, counted from the start of `range`.
Piece within(Piece range, Piece window) {
  const Index first = std::max(range.first, window.first);
  const Index end = std::min(range.first + range.bytes, window.first + window.bytes);
  return end > first ? Piece{first - range.first, end - first} : Piece{};
}

class Collective {
 public:
  Collective(const Transport& ranks, Queue& queue) : ranks_(ranks), queue_(queue) {}

  /// Where this rank's source and destination lie in the whole array.
  struct Layout {
    Index total = 0;
    Piece from, to;
    Use use = Use::moved;
    std::optional<End::Cast> cast = std::nullopt;
    /// For a call in which all ranks must be in place, or none: whether this one is.
    std::optional<bool> in_place = std::nullopt;
  };

  /// Waits for the queue, and calls `lay_out`, which checks the arguments. It throws on every rank,
  /// or none.
  template <class LayOut>
  void begin(const Signature& signature, Data data, const LayOut& lay_out) {
    call_ = signature.call;
    const auto open = [&](Use use) {
      const Index chunk = chunk_bytes();
      source_.open("the source", data.from, layout_.from.bytes, chunk, use, layout_.cast);
      destination_.open("the destination", data.to, layout_.to.bytes, chunk, use, layout_.cast);
      const bool staged = source_.is_staged() || destination_.is_staged();
      const bool votes = layout_.in_place.has_value() && layout_.from.bytes > 0;
      const bool in_place = votes && *layout_.in_place && !staged;
      terms_ = {staged ? chunk : longest_piece, in_place, votes && !in_place,
                source_.on_device() || destination_.on_device(),
                source_.on_host() || destination_.on_host()};
    };
    own_.run([&] {
      queue_.sync();
      guard_.emplace(queue_.device());  // a GPU-aware MPI makes calls of the vendor's
      layout_ = lay_out();
      open(layout_.use);
    });
    terms_ = agree(ranks_, signature, own_, terms_);
    if (terms_.on_device && terms_.on_host) {  // some GPU-aware collectives hang on a mix
      own_.run([&] { open(Use::on_host); });
      terms_ = agree(ranks_, signature, own_, terms_);
    }
  }

  /// What to give MPI as the source of bytes whose place in the destination is `place`. If any rank
  /// is in place, the others copy theirs there first.
  const void* source_for(const void* from, void* place, Index bytes) {
    if (terms_.in_place && from != place && bytes > 0) {
      own_.run([&] {
        queue_.copy(from, place, bytes);
        queue_.sync();
      });
    }
    return terms_.in_place ? nullptr : from;
  }

  /// Calls `move(window, from, to)` with the addresses of this rank's pieces of each window.
  template <class Move>
  void run(const Move& move) {
    for (Index first = 0; first < layout_.total; first += terms_.window) {
      const Piece window{first, std::min(terms_.window, layout_.total - first)};
      const Piece arriving = within(layout_.to, window);
      const void* const from =
          source_.read(within(layout_.from, window),
                       within(layout_.from, {first + terms_.window, terms_.window}));
      move(window, from, destination_.room_for(arriving));
      destination_.written(arriving);
    }
    // Some rank's copies may have failed on the way.
    if (terms_.window < longest_piece || (terms_.in_place && terms_.apart)) {
      own_.always([&] { queue_.sync(); });
      agree(ranks_, {call_}, own_);
    }
  }

 private:
  const Transport& ranks_;
  Queue& queue_;
  const char* call_ = nullptr;
  Attempts own_;
  std::optional<DeviceGuard> guard_;
  End source_{queue_, own_};
  End destination_{queue_, own_};
  Layout layout_;
  Terms terms_;
};

void require_root(const Transport& ranks, int root) {
  if (root < 0 || root >= ranks.size) {
    throw InvalidArgument(
        formatted("the root is {}, but there are {} ranks, numbered from 0", root, ranks.size));
  }
}

Number wire_number(Number stored, Precision wire) {
  if (wire < Precision::fp64 || wire > Precision::bf16) {
    throw InvalidArgument("the wire's precision must be fp64, fp32, fp16 or bf16");
  }
  const Number number = std::array{Number::f64, Number::f32, Number::f16, Number::bf16}.at(
      static_cast<std::size_t>(wire));
  if (stored < Number::f16 || (number != stored && size_of(number) >= size_of(stored))) {
    throw InvalidArgument(
        "the wire's precision must be no wider than the elements', which must not be integers");
  }
  return number;
}

/// The ranks' pieces of a gathered array.
class Segments {
 public:
  Segments(const Transport& ranks, const Counts& counts)
      : ranks_(ranks), counts_(counts.by_rank(ranks.size)) {}

  [[nodiscard]] std::span<const Index> counts() const { return counts_; }
  [[nodiscard]] Piece own() const { return pieces_[ranks_.rank]; }

  /// Returns the whole. `part` may be in its place in `whole`, which is null on a rank that has
  /// none.
  Piece lay_out(Index element, const void* part, const void* whole) {
    if (std::ssize(counts_) != ranks_.size) {
      throw InvalidArgument(
          formatted("there are {} counts for {} ranks", counts_.size(), ranks_.size));
    }
    Index total = 0;
    for (const Index count : counts_) {
      pieces_.push_back({total, checked_bytes("a count", count, element)});
      total = checked_bytes("the size in all", total + pieces_.back().bytes, 1);
    }
    if (whole != nullptr && part != displaced(whole, own().first)) {
      require_apart(part, own().bytes, whole, total);
    }
    sizes.resize(counts_.size());
    offsets.resize(counts_.size());
    return {0, total};
  }

  /// Fills `sizes` and `offsets`. Returns whether this rank's piece at `part` is in its place in
  /// `whole`.
  bool cut(Piece window, const void* part, const void* whole) {
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      const Piece piece = within(window, pieces_[i]);
      sizes[i] = static_cast<int>(piece.bytes);
      offsets[i] = static_cast<int>(piece.first);
    }
    return sizes[ranks_.rank] > 0 && part == displaced(whole, offsets[ranks_.rank]);
  }

  std::vector<int> sizes, offsets;

 private:
  const Transport& ranks_;
  std::vector<Index> counts_;
  std::vector<Piece> pieces_;
};

}  // namespace

void allreduce(const Transport& ranks, Queue& queue, Data data, Index count, Number number,
               Reduction reduction, std::optional<Precision> wire) {
  Signature signature{"allreduce", {&count, 1}, data.element};
  Number sent = number;
  Collective call(ranks, queue);
  call.begin(signature, data, [&] {
    if (reduction < Reduction::sum || reduction > Reduction::max ||
        (data.element != size_of(number) && reduction != Reduction::sum)) {
      throw InvalidArgument(
          "the reduction must be sum, product, min or max, and sum for complex numbers");
    }
    sent = wire ? wire_number(number, *wire) : number;
    signature.reduction = {static_cast<int>(number), static_cast<int>(reduction),
                           static_cast<int>(sent)};
    const Index stored = checked_bytes("the count", count, data.element);
    if (data.from != data.to) {
      require_apart(data.from, stored, data.to, stored);
    }
    const Piece all{0, stored / size_of(number) * size_of(sent)};
    return Collective::Layout{
        all.bytes,
        all,
        all,
        needs_own_operation(sent, reduction) ? Use::on_host : Use::reduced,
        sent != number ? std::optional(End::Cast{number, sent}) : std::nullopt,
        data.from == data.to};
  });
  call.run([&](Piece window, const void* from, void* to) {
    ranks.allreduce(call.source_for(from, to, window.bytes), to,
                    static_cast<int>(window.bytes / size_of(sent)), sent, reduction);
  });
}

void broadcast(const Transport& ranks, Queue& queue, Data data, Index count, int root) {
  Collective call(ranks, queue);
  call.begin({"broadcast", {&count, 1}, data.element, root}, data, [&] {
    require_root(ranks, root);
    const Piece all{0, checked_bytes("the count", count, data.element)};
    return ranks.rank == root ? Collective::Layout{all.bytes, all, {}}
                              : Collective::Layout{all.bytes, {}, all};
  });
  call.run([&](Piece window, const void* from, void* to) {
    ranks.broadcast(ranks.rank == root ? const_cast<void*>(from) : to,
                    static_cast<int>(window.bytes), root);
  });
}

void gather(const Transport& ranks, Queue& queue, Data data, const Counts& counts,
            std::optional<int> root) {
  const bool receives = root.value_or(ranks.rank) == ranks.rank;
  Segments segments(ranks, counts);
  Collective call(ranks, queue);
  call.begin(
      {root ? "gather" : "allgather", segments.counts(), data.element, root.value_or(nobody)}, data,
      [&] {
        require_root(ranks, root.value_or(0));
        const Piece all = segments.lay_out(data.element, data.from, receives ? data.to : nullptr);
        return Collective::Layout{
            .total = all.bytes,
            .from = segments.own(),
            .to = receives ? all : Piece{},
            .in_place = root
                            ? std::nullopt
                            : std::optional(data.from == displaced(data.to, segments.own().first))};
      });
  call.run([&](Piece window, const void* from, void* to) {
    const bool in_place = segments.cut(window, from, to) && receives;
    const void* const own = root
                                ? (in_place ? nullptr : from)
                                : call.source_for(from, displaced(to, segments.offsets[ranks.rank]),
                                                  segments.sizes[ranks.rank]);
    ranks.gather(own, to, segments.sizes.data(), segments.offsets.data(), root.value_or(nobody));
  });
}

void scatter(const Transport& ranks, Queue& queue, Data data, const Counts& counts, int root) {
  const bool sends = root == ranks.rank;
  Segments segments(ranks, counts);
  Collective call(ranks, queue);
  call.begin({"scatter", segments.counts(), data.element, root}, data, [&] {
    require_root(ranks, root);
    const Piece all = segments.lay_out(data.element, data.to, sends ? data.from : nullptr);
    return Collective::Layout{all.bytes, sends ? all : Piece{}, segments.own()};
  });
  call.run([&](Piece window, const void* from, void* to) {
    const bool in_place = segments.cut(window, to, from) && sends;
    ranks.scatter(from, in_place ? nullptr : to, segments.sizes.data(), segments.offsets.data(),
                  root);
  });
}

}  // namespace shoal::detail::mpi
