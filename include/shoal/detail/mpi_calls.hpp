#pragma once

#include <shoal/detail/export.hpp>
#include <shoal/detail/function.hpp>
#include <shoal/half.hpp>
#include <shoal/mpi/types.hpp>
#include <shoal/queue.hpp>

#include <complex>
#include <optional>

// The library holds all the logic of <shoal/mpi.hpp>, and reaches MPI only through a `Transport`,
// which is compiled in the user's program against the user's MPI.
namespace shoal::detail::mpi {

using shoal::mpi::Counts;
using shoal::mpi::Reduction;

enum class Number : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64 };

template <class T>
struct Reducible {};
template <std::integral T>
  requires(!std::is_same_v<T, bool> && sizeof(T) <= 8)
struct Reducible<T> {
  static constexpr int rank = sizeof(T) == 8 ? 3 : static_cast<int>(sizeof(T) / 2);
  static constexpr Number number = static_cast<Number>(2 * rank + (std::is_signed_v<T> ? 0 : 1));
};
template <>
struct Reducible<half> {
  static constexpr Number number = Number::f16;
};
template <>
struct Reducible<shoal::bf16> {
  static constexpr Number number = Number::bf16;
};
template <>
struct Reducible<float> {
  static constexpr Number number = Number::f32;
};
template <>
struct Reducible<double> {
  static constexpr Number number = Number::f64;
};
template <std::floating_point T>
struct Reducible<std::complex<T>> : Reducible<T> {};

inline constexpr int nobody = -1;
inline constexpr int anybody = -2;  // or any tag

/// One message of bytes, to or from a peer.
struct Letter {
  void* data = nullptr;
  int bytes = 0;
  int peer = nobody;
  int tag = 0;
};

/// A communicator's blocking calls. Sizes are in bytes, but those of `allreduce`. A null `from`, or
/// a null `to` at the root of `scatter`, means in place.
class Transport {
 public:
  int rank = 0;
  int size = 1;
  int identity = 0;

  virtual void allreduce(const void* from, void* to, int count, Number number,
                         Reduction reduction) const = 0;
  virtual void broadcast(void* data, int bytes, int root) const = 0;
  /// To every rank, if the root is `nobody`.
  virtual void gather(const void* from, void* to, const int* sizes, const int* offsets,
                      int root) const = 0;
  virtual void scatter(const void* from, void* to, const int* sizes, const int* offsets,
                       int root) const = 0;
  /// Sends some letters and receives others, each kind in turn, and neither waits for the other. A
  /// `next` gets the letter that has just gone, or has come with its peer and tag filled in, and
  /// makes it the following one; the last is followed by one for `nobody`.
  virtual void converse(FunctionRef<Letter&> next_out, FunctionRef<Letter&> next_in) const = 0;
  /// Calls `use` with the ranks that share this one's memory.
  virtual void with_node(FunctionRef<const Transport&> use) const = 0;
  [[nodiscard]] virtual int largest_tag() const = 0;

 protected:
  ~Transport() = default;
};

/// A call's memory.
struct Data {
  const void* from = nullptr;
  void* to = nullptr;
  Index element = 1;  ///< Its size.
};

struct Peer {
  Index count = 0;
  int rank = nobody;
  int tag = 0;
};

SHOAL_API void check(const Transport& ranks, Queue& queue);
SHOAL_API void check(const Transport& ranks, Queue& queue, FunctionRef<> body);
SHOAL_API shoal::mpi::Placement place(const Transport& ranks, std::optional<DeviceType> type);
SHOAL_API void allreduce(const Transport& ranks, Queue& queue, Data data, Index count,
                         Number number, Reduction reduction, std::optional<Precision> wire);
SHOAL_API void broadcast(const Transport& ranks, Queue& queue, Data data, Index count, int root);
SHOAL_API void gather(const Transport& ranks, Queue& queue, Data data, const Counts& counts,
                      std::optional<int> root);
SHOAL_API void scatter(const Transport& ranks, Queue& queue, Data data, const Counts& counts,
                       int root);
SHOAL_API shoal::mpi::Received exchange(const Transport& ranks, Queue& queue, const char* call,
                                        Data data, Peer destination, Peer source);

/// MPI has no 16-bit floats. MPICH has compared unsigned numbers as signed ones, and Open MPI
/// saturates sums of 8 and 16 bits.
constexpr bool needs_own_operation(Number number, Reduction reduction) {
  switch (number) {
    case Number::i8:
    case Number::u8:
    case Number::i16:
    case Number::u16:
    case Number::f16:
    case Number::bf16: return true;
    case Number::u32:
    case Number::u64: return reduction == Reduction::min || reduction == Reduction::max;
    case Number::i32:
    case Number::i64:
    case Number::f32:
    case Number::f64: break;
  }
  return false;
}

/// That operation: `into[i] = from[i] op into[i]`.
SHOAL_API void combine(Number number, Reduction reduction, const void* from, void* into,
                       int count) noexcept;

}  // namespace shoal::detail::mpi
