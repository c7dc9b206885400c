#pragma once

#include "api/mpi/failure.hpp"

#include <shoal/buffer.hpp>
#include <shoal/device_guard.hpp>
#include <shoal/event.hpp>

#include <array>
#include <optional>

// A call's memory goes through MPI in pieces, each short enough for an int to count. Memory that
// MPI cannot touch goes through two pinned chunks in turn, so that the queue copies one while MPI
// has the other.
namespace shoal::detail::mpi {

/// The piece for memory that needs no staging.
inline constexpr Index longest_piece = Index{1} << 30;
/// The piece for memory that does: `SHOAL_MPI_CHUNK`.
Index chunk_bytes();

Index size_of(Number number);
/// `count` elements in bytes. Throws `InvalidArgument` if that is negative or overflows.
Index checked_bytes(const char* what, Index count, Index element);
/// Throws `InvalidArgument` if they share a byte.
void require_apart(const void* from, Index from_bytes, const void* to, Index to_bytes);

/// A stretch of bytes as they travel.
struct Piece {
  Index first = 0;
  Index bytes = 0;
};

/// What becomes of the memory, which decides whether a GPU-aware MPI may be given a GPU's.
enum class Use : std::uint8_t {
  moved,
  reduced,  ///< By one of MPI's own operations.
  on_host   ///< By Shoal's code, or beside another rank's host memory.
};

/// The source or the destination of a call.
class End {
 public:
  struct Cast {
    Number stored;
    Number wire;
  };

  End(Queue& queue, Attempts& attempts) : queue_(queue), attempts_(attempts) {}

  /// It gets its chunks now, so that a lack of memory shows before any rank has moved anything.
  void open(const char* what, const void* data, Index bytes, Index piece, Use use = Use::moved,
            std::optional<Cast> cast = {});
  [[nodiscard]] bool is_staged() const noexcept { return staged_; }
  /// Whether MPI is given a GPU's memory, or the host's. An empty end is neither.
  [[nodiscard]] bool on_device() const noexcept { return on_device_; }
  [[nodiscard]] bool on_host() const noexcept { return data_ != nullptr && !on_device_; }

  /// Where MPI finds a piece. `next` is the one that will be asked for after it, and starts to be
  /// copied.
  const void* read(Piece piece, Piece next);
  /// Where MPI is to put a piece, which is then `written`.
  void* room_for(Piece piece);
  void written(Piece piece);

 private:
  enum class Way : std::uint8_t { to_chunk, from_chunk };
  void start_copy(Way way, Piece piece, int slot);
  void* wait_for_slot();

  Queue& queue_;
  Attempts& attempts_;
  std::byte* data_ = nullptr;
  bool staged_ = false;
  bool on_device_ = false;
  std::optional<Cast> cast_;
  std::array<Buffer<std::byte>, 2> chunks_;
  std::array<Event, 2> copied_;
  int slot_ = 0;
  bool read_ahead_ = false;
  std::byte nothing_{};  // the address of an empty piece, since null means "in place"
};

}  // namespace shoal::detail::mpi
