#pragma once

#include "clock.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>

namespace gpu_double {

/// The last write to some bytes, and the reads that a later write could race with. A read replaces
/// an earlier one only if it is ordered after it.
struct Cell {
  Clock::Time written = 0;
  Clock::Time read = 0;
  std::uint16_t writer = 0;
  std::uint16_t reader = 0;
  std::uint16_t second_reader = 0;  ///< Of the same time; `reader` if there is none.
  bool is_being_fetched = false;
  bool is_split = false;  ///< Whether the word's bytes have cells of their own.
};

/// The cells of `Bytes` bytes: one for each word of four, until an access takes only part of it.
template <std::size_t Bytes>
class Cells {
 public:
  Cell* words_from(std::size_t offset) { return &words_[offset / 4]; }

  /// Calls `visit(cell, offset)` for the cells of the bytes [first, end).
  template <class Visit>
  [[gnu::always_inline]] void each(std::size_t first, std::size_t end, const Visit& visit) {
    while (first < end) {
      Cell& word = words_[first / 4];
      const bool whole = first % 4 == 0 && end - first >= 4 && !word.is_split;
      visit(whole ? word : of_byte(first), first);
      first += whole ? 4 : 1;
    }
  }

 private:
  [[gnu::noinline]] Cell& of_byte(std::size_t offset) {
    if (!bytes_) {
      bytes_ = std::make_unique<std::array<std::array<Cell, 4>, Bytes / 4>>();
    }
    std::array<Cell, 4>& parts = (*bytes_)[offset / 4];
    if (Cell& word = words_[offset / 4]; !word.is_split) {
      parts.fill(word);
      word.is_split = true;
    }
    return parts[offset % 4];
  }

  std::array<Cell, Bytes / 4> words_;
  std::unique_ptr<std::array<std::array<Cell, 4>, Bytes / 4>> bytes_;
};

/// The cells of global memory, for the pages that kernels have touched.
class Pages {
 public:
  static constexpr std::size_t page_bytes = 4096;
  using Page = Cells<page_bytes>;

  /// The page of an address, if it is among those used last.
  Page* recent(std::uintptr_t address) {
    const std::uintptr_t number = address / page_bytes;
    const Recent& slot = recent_[number % recent_.size()];
    return slot.number == number ? slot.page : nullptr;
  }

  Page& at(std::uintptr_t address) {
    if (recent(address) == nullptr) {
      const std::uintptr_t number = address / page_bytes;
      recent_[number % recent_.size()] = {number, &pages_[number]};
    }
    return *recent(address);
  }

  [[nodiscard]] std::size_t size() const { return pages_.size(); }

 private:
  struct Recent {
    std::uintptr_t number = UINTPTR_MAX;
    Page* page = nullptr;
  };

  std::array<Recent, 256> recent_;
  std::unordered_map<std::uintptr_t, Page> pages_;
};

}  // namespace gpu_double
