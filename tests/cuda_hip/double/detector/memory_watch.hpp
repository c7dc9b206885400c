#pragma once

#include "../machine.hpp"
#include "shadow.hpp"

#include <algorithm>
#include <string>

namespace gpu_double {

/// Reports a fault of the thread that is running, and ends the process.
[[noreturn]] void fault(const std::string& what);

enum class Access : std::uint8_t {
  read,
  read_unspecified,  ///< Of bytes that need never have been written.
  write,
  begin_fetch,
  end_fetch,
};

/// Owns a block's shared memory, and checks each access to it or to global memory.
class MemoryWatch {
 public:
  Clock clock;

  void begin_launch(const KernelCode& code);

  [[nodiscard]] std::byte* shared() { return &arena_[start_]; }
  /// Whether it is in the kernel's `Shared`, or so near that it must be meant for it.
  [[nodiscard]] bool is_shared(std::uintptr_t address) const {
    return address - reinterpret_cast<std::uintptr_t>(&arena_) < sizeof arena_;
  }
  /// Such as "offset 8 of shared memory".
  [[nodiscard]] std::string describe(std::uintptr_t address) const;

  /// It is inlined into each hook, where the size is a constant. Nearly all accesses are of whole
  /// words, and end here.
  template <Access How>
  [[gnu::always_inline]] void access(int thread, std::uintptr_t address, std::size_t bytes) {
    if ((address | bytes) % 4 == 0) {
      if (const std::uintptr_t offset = address - shared_address(); offset < shared_bytes_) {
        if (offset + bytes <= shared_bytes_ &&
            check_words<How, true>(shared_cells_.words_from(offset), thread, address, bytes)) {
          return;
        }
      } else if (Pages::Page* const page = pages_.recent(address)) {
        const std::uintptr_t at = address % Pages::page_bytes;
        if (at + bytes <= Pages::page_bytes &&
            check_words<How, false>(page->words_from(at), thread, address, bytes)) {
          return;
        }
      }
    }
    access_any<How>(thread, address, bytes);
  }

 private:
  static constexpr std::size_t most_shared_bytes = 48U << 10U;

  [[nodiscard]] std::uintptr_t shared_address() const {
    return reinterpret_cast<std::uintptr_t>(&arena_[start_]);
  }

  /// It does nothing and returns false if a word is split.
  template <Access How, bool Shared>
  [[gnu::always_inline]] bool check_words(Cell* words, int thread, std::uintptr_t address,
                                          std::size_t bytes) const {
    bool split = false;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < bytes / 4; ++i) {
      split |= words[i].is_split;
    }
    if (split) {
      return false;
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < bytes / 4; ++i) {
      check<How, Shared>(words[i], thread, address + 4 * i);
    }
    return true;
  }

  template <Access How>
  [[gnu::noinline]] void access_any(int thread, std::uintptr_t address, std::size_t bytes) {
    if (is_shared(address)) {
      const std::uintptr_t base = shared_address();
      if (address < base || address + bytes > base + shared_bytes_) {
        report_outside(How, thread, address);
      }
      shared_cells_.each(address - base, address - base + bytes, [&](Cell& cell, std::size_t at) {
        check<How, true>(cell, thread, base + at);
      });
      return;
    }
    for (const std::uintptr_t end = address + bytes; address < end;) {
      const std::uintptr_t base = address - address % Pages::page_bytes;
      const std::uintptr_t stop = std::min(end, base + Pages::page_bytes);
      pages_.at(base).each(address - base, stop - base, [&](Cell& cell, std::size_t at) {
        check<How, false>(cell, thread, base + at);
      });
      address = stop;
    }
  }

  /// Whether nothing orders that time before the present, whichever thread acted then.
  template <bool Shared>
  [[nodiscard]] bool is_foreign(Clock::Time time) const {
    return clock.is_of_another_sub_group(time) || (!Shared && clock.is_of_another_block(time));
  }

  template <Access How, bool Shared>
  [[gnu::always_inline]] void check(Cell& cell, int thread, std::uintptr_t address) const {
    const auto own = static_cast<std::uint16_t>(thread);
    if (is_foreign<Shared>(cell.written) || (cell.written == clock.now && cell.writer != own) ||
        (Shared && How != Access::end_fetch && cell.is_being_fetched)) {
      report_race_with_write(How, thread, cell, address);
    }
    if constexpr (How == Access::read || How == Access::read_unspecified) {
      if (Shared && How == Access::read && cell.written < clock.block) {
        report_unwritten(thread, address);
      }
      if (cell.read == clock.now) {
        cell.second_reader = cell.reader == own ? cell.second_reader : own;
      } else if (!is_foreign<Shared>(cell.read)) {
        cell.read = clock.now;
        cell.reader = cell.second_reader = own;
      }
    } else {
      if (is_foreign<Shared>(cell.read) ||
          (cell.read == clock.now && (cell.reader != own || cell.second_reader != own))) {
        report_race_with_read(How, thread, cell, address);
      }
      cell.written = clock.now;
      cell.writer = own;
      cell.is_being_fetched = How == Access::begin_fetch;
    }
  }

  [[nodiscard]] std::string describe_access(Access how, int thread, std::uintptr_t address) const;
  [[nodiscard]] std::string describe_gap(Clock::Time time) const;
  [[noreturn, gnu::cold]] void report_outside(Access how, int thread, std::uintptr_t address) const;
  [[noreturn, gnu::cold]] void report_unwritten(int thread, std::uintptr_t address) const;
  [[noreturn, gnu::cold]] void report_race_with_write(Access how, int thread, const Cell& cell,
                                                      std::uintptr_t address) const;
  [[noreturn, gnu::cold]] void report_race_with_read(Access how, int thread, const Cell& cell,
                                                     std::uintptr_t address) const;

  std::size_t start_ = 0;
  std::size_t shared_bytes_ = 0;
  Pages pages_;
  Cells<most_shared_bytes> shared_cells_;
  /// Shared memory is the middle third.
  alignas(4096) std::array<std::byte, 3 * most_shared_bytes> arena_;
};

}  // namespace gpu_double
