#include "api/mpi/agreement.hpp"

#include "support/format.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <string_view>
#include <tuple>

namespace shoal::detail::mpi {
namespace {

Index hash_of(const Signature& signature) {
  std::uint64_t hash = 0;
  const auto add = [&](Index value) {
    hash = (hash ^ static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15U;
    hash ^= hash >> 29U;
  };
  std::ranges::for_each(std::string_view{signature.call}, add);
  std::ranges::for_each(signature.counts, add);
  std::ranges::for_each(signature.reduction, add);
  add(signature.element);
  add(signature.root);
  return static_cast<Index>(hash >> 1U);
}

std::string text_of(const Signature& signature) {
  std::string text = signature.call;
  for (std::size_t i = 0; i < std::min<std::size_t>(signature.counts.size(), 32); ++i) {
    text += formatted("{}{}", i == 0 ? " of " : ", ", signature.counts[i]);
  }
  text += signature.counts.size() > 32 ? ", ..." : "";
  text += signature.element > 0 ? formatted(" elements of {} bytes", signature.element) : "";
  text += signature.root != nobody ? formatted(" with root {}", signature.root) : "";
  if (std::string_view{signature.call} == "allreduce") {
    constexpr std::array numbers{"int8",  "uint8",  "int16", "uint16", "int32", "uint32",
                                 "int64", "uint64", "half",  "bf16",   "float", "double"};
    constexpr std::array reductions{"sum", "product", "min", "max"};
    text += formatted(", the {} of {} as {}", reductions.at(signature.reduction[1]),
                      numbers.at(signature.reduction[0]), numbers.at(signature.reduction[2]));
  }
  return text;
}

[[noreturn]] void share_failure(const Transport& ranks, const char* call, int rank,
                                const std::exception_ptr& own) {
  Report report(own, &ranks);
  ranks.broadcast(&report, sizeof report, rank);
  report.raise(call, rank, own, ranks.identity);
}

// The lowest rank that differs from rank 0 is the one at fault.
[[noreturn]] void share_mismatch(const Transport& ranks, const Signature& signature) {
  struct {
    Index hash;
    std::array<char, 1000> text;
  } first{hash_of(signature), {}};
  text_of(signature).copy(first.text.data(), first.text.size() - 1);
  ranks.broadcast(&first, sizeof first, 0);
  const bool differs = first.hash != hash_of(signature);
  Index lowest = differs ? ranks.rank : ranks.size;
  ranks.allreduce(nullptr, &lowest, 1, Number::i64, Reduction::min);
  share_failure(
      ranks, signature.call, static_cast<int>(lowest),
      differs ? std::make_exception_ptr(InvalidArgument(formatted(
                    "it called {}, but rank 0 called {}", text_of(signature), first.text.data())))
              : nullptr);
}

// The communicators of the `check` bodies that this thread is in.
thread_local std::vector<int> open_bodies;

/// One meeting of all ranks. A rank's level is even in a collective, and odd at the end of a body;
/// deeper in bodies it is higher.
class Meeting {
 public:
  Meeting(const Transport& ranks, const Signature& signature, const std::exception_ptr& own,
          Terms terms, bool ends_body)
      : ranks_(ranks),
        signature_(signature),
        own_(own),
        level_(2 * std::ranges::count(open_bodies, ranks.identity) + (ends_body ? 1 : 0)) {
    const Index hash = hash_of(signature);
    // A rank that only passes on what all have been told ranks behind one with news.
    const Index order = !own ? 2 : is_known_in(own, ranks) ? 1 : 0;
    least_ = {order * ranks.size + ranks.rank,
              hash,
              -hash,
              -level_,
              terms.window,
              -Index{terms.in_place},
              -Index{terms.apart},
              -Index{terms.on_device},
              -Index{terms.on_host}};
    ranks.allreduce(nullptr, least_.data(), static_cast<int>(least_.size()), Number::i64,
                    Reduction::min);
  }

  [[nodiscard]] bool others_are_deeper() const { return -least_[3] > level_; }

  [[nodiscard]] Terms outcome() const {
    if (least_[0] < Index{2} * ranks_.size) {
      share_failure(ranks_, signature_.call, static_cast<int>(least_[0] % ranks_.size), own_);
    }
    if (least_[1] != -least_[2]) {
      share_mismatch(ranks_, signature_);
    }
    return {least_[4], least_[5] != 0, least_[6] != 0, least_[7] != 0, least_[8] != 0};
  }

 private:
  const Transport& ranks_;
  const Signature& signature_;
  std::exception_ptr own_;
  Index level_;
  std::array<Index, 9> least_{};
};

}  // namespace

Terms agree(const Transport& ranks, const Signature& signature, const Attempts& own, Terms terms) {
  return Meeting(ranks, signature, own.failure(), terms, false).outcome();
}

void check(const Transport& ranks, Queue& queue) {
  Attempts own;
  own.run([&] { queue.sync(); });
  agree(ranks, {"check"}, own);
}

// A rank that is done meets the others until they are too, whatever they do with what they are
// told.
void check(const Transport& ranks, Queue& queue, FunctionRef<> body) {
  Attempts own;
  open_bodies.push_back(ranks.identity);
  own.run(body);
  open_bodies.pop_back();
  own.always([&] { queue.sync(); });
  for (const Signature signature{"check"};;) {
    const Meeting meeting(ranks, signature, own.failure(), {}, true);
    if (!meeting.others_are_deeper()) {
      std::ignore = meeting.outcome();
      return;
    }
    own.always([&] { std::ignore = meeting.outcome(); });
  }
}

}  // namespace shoal::detail::mpi
