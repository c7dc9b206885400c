#include "mpi/agreement.hpp"

#include "support/format.hpp"

#include <shoal/error.hpp>

#include <string_view>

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
  Report report(own);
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

}  // namespace

Index agree(const Transport& ranks, const Signature& signature, const Attempts& own, Index chunk) {
  const Index hash = hash_of(signature);
  std::array<Index, 4> least{own.failure() ? ranks.rank : ranks.size, hash, -hash, chunk};
  ranks.allreduce(nullptr, least.data(), least.size(), Number::i64, Reduction::min);
  if (least[0] < ranks.size) {
    share_failure(ranks, signature.call, static_cast<int>(least[0]), own.failure());
  }
  if (least[1] != -least[2]) {
    share_mismatch(ranks, signature);
  }
  return least[3];
}

void check(const Transport& ranks, Queue& queue, FunctionRef<> body) {
  Attempts own;
  own.run(body);
  if (own.failure() && is_known_in(own.failure(), ranks)) {
    std::rethrow_exception(own.failure());
  }
  own.always([&] { queue.sync(); });
  agree(ranks, {"check"}, own);
}

}  // namespace shoal::detail::mpi
