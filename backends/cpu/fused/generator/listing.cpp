#include "cpu/fused/generator/listing.hpp"

#include <algorithm>

namespace shoal::cpu {
namespace {

void list_tile(const Tape& tape, std::uint32_t word, std::vector<Listed>& listing) {
  const std::uint32_t* const words = &tape.body[word];
  const bool subtracts = words[1] != 0;
  const std::uint32_t rows = words[2];
  const std::uint32_t sums = rows * words[3];
  const Cell* const firsts = words + instruction_words;
  const Cell* const results = firsts + sums;
  const Cell* factors = results + sums;
  for (std::uint32_t k = 0; k < words[4]; ++k, factors += rows + words[3]) {
    for (std::uint32_t e = 0; e < sums; ++e) {
      const Cell before = k == 0 ? firsts[e] : results[e];
      const Code code = subtracts                   ? Code::multiply_subtract
                        : before == tape.minus_zero ? Code::multiply
                                                    : Code::multiply_add;
      if (results[e] != void_cell) {
        listing.push_back({code,
                           {results[e]},
                           {{{factors[e % rows]}, {factors[rows + e / rows]}, {before}}},
                           word});
      }
    }
  }
}

void find_next_uses(const Tape& tape, std::vector<Listed>& listing) {
  std::vector<Time> next(tape.bytes / tape.cell_bytes, never);
  const auto next_of = [&](Cell cell) -> Time& { return next[cell / tape.cell_bytes]; };
  const auto keep = [&](Cell cell) { next_of(cell) = static_cast<Time>(listing.size()); };
  keep(tape.failure);
  for (const Tape::Port& port : tape.ports) {
    std::ranges::for_each(port.outputs, keep);
  }
  for (auto now = static_cast<Time>(listing.size()); now-- > 0;) {
    if (Listed& listed = listing[now]; listed.code != Code::fetch) {
      listed.result.next = std::exchange(next_of(listed.result.cell), never);
      const auto inputs = std::span(listed.inputs).first(inputs_of(listed.code));
      std::ranges::for_each(inputs, [&](CellUse& use) { use.next = next_of(use.cell); });
      std::ranges::for_each(inputs, [&](const CellUse& use) { next_of(use.cell) = now; });
    }
  }
}

}  // namespace

int inputs_of(Code code) {
  switch (code) {
    case Code::fetch:
    case Code::tile: return 0;
    case Code::sqrt:
    case Code::shift_down:
    case Code::shift_up:
    case Code::exp:
    case Code::log: return 1;
    case Code::multiply_add:
    case Code::multiply_subtract:
    case Code::select: return 3;
    case Code::add:
    case Code::subtract:
    case Code::multiply:
    case Code::divide:
    case Code::max:
    case Code::less:
    case Code::less_equal:
    case Code::equal:
    case Code::bit_and:
    case Code::and_not:
    case Code::bit_or:
    case Code::bit_xor: break;
  }
  return 2;
}

std::vector<Listed> listing_of(const Tape& tape) {
  std::vector<Listed> listing;
  listing.reserve(tape.operations);
  for (std::uint32_t word = 0; word < tape.body.size();) {
    const std::uint32_t* const words = &tape.body[word];
    if (const auto code = static_cast<Code>(words[0]); code == Code::tile) {
      list_tile(tape, word, listing);
    } else if (code == Code::fetch) {
      for (std::uint32_t i = 0; i < words[2]; ++i) {
        listing.push_back({code, {words[1] + i}, {}, word});
      }
    } else {
      listing.push_back({code, {words[1]}, {{{words[2]}, {words[3]}, {words[4]}}}, word});
    }
    word += static_cast<std::uint32_t>(length_of(words));
  }
  find_next_uses(tape, listing);
  return listing;
}

}  // namespace shoal::cpu
