#pragma once

#include "sim/checks/inspection.hpp"
#include "sim/machine.hpp"

#include <optional>
#include <span>
#include <vector>

namespace shoal::sim {

/// Keeps the pages that one operation may use, and opens them while it runs. It is used with none
/// of the machine's locks held.
class Holds {
 public:
  explicit Holds(Machine& machine) : machine_(machine) {}
  Holds(const Holds&) = delete;
  Holds& operator=(const Holds&) = delete;
  ~Holds();

  /// Keeps the pages of the operands. With `claims`, it prepares for `claim`.
  void keep(std::span<const Use> uses, bool claims);
  /// Keeps all the memory that there is now, which the user's code may use. If `board` is given,
  /// `open` opens all that the kernels of that device can reach.
  void keep_all(const Board* board);

  /// Shuts the host out of the operands' whole pages of pinned and unified memory, until `close`.
  void claim();

  void open();
  /// Protects again those of the open pages of device memory that lie outside the operands.
  void narrow() const;
  /// Open bytes behind the ends of buffers.
  [[nodiscard]] Ranges canaries() const;
  /// Undoes `claim`, and as much of `open` as was done.
  void close() noexcept;

 private:
  struct Hold {
    Arena* arena;
    Arena::Region* region;
    Access access;
    Range span;
    Ranges granules = {};
    Ranges pages = {};  // to claim
    std::optional<Arena::ClaimHandle> claim = std::nullopt;
  };
  struct Ticket {
    Arena* arena;
    std::uint64_t number;
    bool opens;
  };

  Machine& machine_;
  std::vector<Hold> holds_;
  std::vector<Ticket> tickets_;
  std::size_t holds_open_ = 0;
  std::size_t tickets_open_ = 0;
};

}  // namespace shoal::sim
