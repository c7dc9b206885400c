#pragma once

#include "sim/memory/digest.hpp"
#include "sim/memory/range.hpp"
#include "support/fork.hpp"

#include <cstdint>
#include <vector>

namespace shoal::sim {

/// Shows whether the host has touched memory that pending work uses, where no page can be
/// protected.
///
/// While it is on, the bytes that the work will write are poison, so the host cannot take them for
/// a result. Lifting it puts them back, so it never changes what any work computes.
class Seal {
 public:
  /// The bytes of `steady` keep their contents. `pageable` memory may have been unmapped.
  Seal(Ranges steady, Ranges poisoned, bool pageable);

  [[nodiscard]] bool is_on() const { return state_ == State::on; }
  /// Does nothing if it has been on before.
  void put_on();
  /// Notes any change, and takes the poison away if there was none: otherwise the memory may be
  /// somebody else's by now.
  void lift() noexcept;
  /// The bytes within which it was found changed; empty if it was not.
  [[nodiscard]] Range changed() const { return changed_; }

 private:
  friend class SealsBehindKernels;
  enum class State : std::uint8_t { fresh, on, lifted };

  [[nodiscard]] Range unmapped() const noexcept;

  Digest steady_;
  Ranges poisoned_;
  bool pageable_;
  State state_ = State::fresh;
  std::vector<char> contents_;  // of the poisoned bytes; empty if they were all zero
  Range changed_;
  std::size_t place_ = 0;  // in its list of `SealsBehindKernels`
};

/// The seals of work that is queued behind the body of an operation. A body is host code, which may
/// use the sealed memory unseen, so they are all lifted when any body starts.
class SealsBehindKernels {
 public:
  /// Leaves it off while a body is running.
  void put_on(Seal& seal);
  /// After this no other thread touches it.
  void take_back(Seal& seal) noexcept;

  /// A body that declares its memory uses no buffer unseen. For any other, all buffers are open.
  void kernel_starts(bool declares) noexcept;
  void kernel_ends() noexcept;

 private:
  std::vector<Seal*>& list_of(bool pageable);

  ForkSafeMutex mutex_;
  unsigned generation_ = process_generation();
  int running_ = 0;
  std::vector<Seal*> on_pageable_;
  std::vector<Seal*> on_buffers_;
};

}  // namespace shoal::sim
