#include "sim/memory/digest.hpp"

#include <string_view>
#include <utility>

namespace shoal::sim {

Digest::Digest(Ranges ranges, Index least_piece) : ranges_(std::move(ranges)) {
  constexpr Index most_pieces = 256;
  if (const Index size = hull_of(ranges_).size(); size > 0) {
    piece_ = round_up(ceil_div(size, most_pieces), least_piece);
    hashes_.resize(ceil_div(size, piece_));
  }
}

// Visits each piece that holds any of the bytes, with its number, its bytes' hull and their hash.
template <class Visit>
void Digest::for_each_piece(const Visit& visit) const {
  const Address start = hull_of(ranges_).begin;
  Index current = 0;
  Range seen;
  std::size_t hash = 0;
  for (Range rest : ranges_) {
    while (!rest.empty()) {
      if (const Index piece = (rest.begin - start) / piece_; piece != current) {
        visit(std::exchange(current, piece), std::exchange(seen, {}), std::exchange(hash, 0));
      }
      const Range part{rest.begin, std::min(rest.end, start + (current + 1) * piece_)};
      const std::string_view bytes{static_cast<const char*>(to_pointer(part.begin)),
                                   static_cast<std::size_t>(part.size())};
      hash = hash * 31 + std::hash<std::string_view>{}(bytes);
      seen = hull(seen, part);
      rest.begin = part.end;
    }
  }
  if (!seen.empty()) {
    visit(current, seen, hash);
  }
}

void Digest::take() noexcept {
  for_each_piece([&](Index piece, Range /*bytes*/, std::size_t hash) { hashes_[piece] = hash; });
}

Range Digest::changed() const noexcept {
  Range all;
  for_each_piece([&](Index piece, Range bytes, std::size_t hash) {
    all = hash != hashes_[piece] ? hull(all, bytes) : all;
  });
  return all;
}

}  // namespace shoal::sim
