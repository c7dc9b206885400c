#pragma once

#include "cpu/isa.hpp"
#include "device/backend.hpp"
#include "sim/memory/arena.hpp"
#include "sim/memory/ledger.hpp"
#include "sim/memory/seal.hpp"
#include "sim/settings.hpp"
#include "support/fork.hpp"

#include <array>
#include <atomic>
#include <random>

namespace shoal::sim {

/// The part of an open device that the others may need.
struct Board {
  backend::Device& device;
  Arena own;
  Arena host;  ///< Its pinned and unified memory.
};

/// What all simulated devices share. No two of its locks, or its arenas', are held at once.
struct Machine {
  Machine(Settings given, cpu::Isa kernels, backend::Workers& pool)
      : settings(std::move(given)), isa(kernels), workers(pool) {}

  const Settings settings;
  const cpu::Isa isa;
  backend::Workers& workers;

  Ledger ledger;
  Index allocations = 0;  ///< Guarded by the ledger's lock, as is the next.
  Index operations = 0;

  ForkSafeMutex streams;  ///< Guards every stream, and the next.
  std::minstd_rand random{static_cast<std::uint32_t>(settings.seed)};

  SealsBehindKernels seals;

  std::array<std::atomic<Board*>, max_devices> boards{};

  template <class Visit>
  void for_each_board(const Visit& visit) const {
    for (int i = 0; i < settings.devices; ++i) {
      if (Board* board = boards[i].load(std::memory_order_acquire)) {
        visit(*board);
      }
    }
  }

  [[nodiscard]] Arena* arena_of(Address address) const noexcept {
    Arena* found = nullptr;
    for_each_board([&](Board& board) {
      found = board.own.holds(address)    ? &board.own
              : board.host.holds(address) ? &board.host
                                          : found;
    });
    return found;
  }

  /// Protects again all that the devices have finished with.
  void close_done() const noexcept {
    for_each_board([](Board& board) {
      board.own.close_done();
      board.host.close_done();
    });
  }
};

}  // namespace shoal::sim
