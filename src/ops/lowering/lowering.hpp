#pragma once

#include "ops/aliasing/arguments.hpp"
#include "ops/lowering/lists.hpp"
#include "ops/lowering/operand_check.hpp"
#include "ops/lowering/signature.hpp"

#include <array>

namespace shoal::ops {

struct CompactStyle;
struct Operation;

/// The last of a call's checks: that its arguments lie apart, and inside their buffers.
struct MemoryCheck {
  bool always;  ///< Otherwise it runs only if the arguments `lie_close`.
  detail::FunctionRef<const Arguments&> run;
};

/// A device that may want a list of mixed sizes in the caller's order, and its threads.
class ListTaker {
 public:
  [[nodiscard]] virtual bool wants(const CompactStyle& style) const = 0;
  /// Runs task(0) to task(count - 1) on several threads, or returns false if none are free.
  [[nodiscard]] virtual bool try_in_parallel(Index count,
                                             detail::FunctionRef<Index> task) const = 0;

 protected:
  ~ListTaker() = default;
};

/// One call on its way to becoming an operation.
struct Request {
  const Call& call;
  Operation& operation;  ///< It starts out empty, and ends up with no reference to the call.
  MemoryCheck check_memory;
  const ListTaker* list_taker = nullptr;
};

/// Says which list of addresses in an operation comes from which operand of the call.
struct Binding {
  std::size_t operand;
  Addresses* addresses;
};

/// What a family makes of one item, for each of its `N` bindings.
template <class Shape, std::size_t N>
struct LoweredItem {
  // A constructor spares it being cleared as a whole, and slowly.
  LoweredItem() {}  // NOLINT(*-use-equals-default)
  LoweredItem(const Shape& own, bool keep, std::size_t addresses = 0,
              const std::array<Index, N>& moves = {})
      : shape(own), kept(keep), used(addresses), offsets(moves) {}

  Shape shape;
  bool kept = false;     ///< Whether there is anything to do for it.
  std::size_t used = 0;  ///< How many bindings, from the first on, it needs the address of.
  /// From the caller's element (0, 0) to the lowered one, in elements.
  std::array<Index, N> offsets = {};
};

/// The base of each family's lowering; driver.hpp says what that adds. Making one checks all that
/// concerns the batch as a whole: its length, and the extents of strided operands.
class Lowering : public OperandChecker {
 public:
  Lowering(const Signature& signature, const Call& call);

  [[nodiscard]] const Call& call() const { return call_; }
  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] const Operand& operand(std::size_t i) const { return *call_.operands[i]; }
  [[nodiscard]] const char* name_of(std::size_t i) const { return signature_.operands[i].name; }

  /// The same as `items()`, unless the output is `summed`.
  [[nodiscard]] Index outputs() const { return outputs_; }
  /// Whether all items have one shape and the same options.
  [[nodiscard]] bool is_uniform() const { return uniform_; }

  /// Whether item i needs the addresses of its inputs. A family whose items may not hides this.
  static bool reads_inputs(Index /*i*/) { return true; }

  /// As `OperandChecker`'s, for span i of the call.
  void check_span(std::size_t i, Index needed, const char* rule) const {
    OperandChecker::check_span(signature_.spans[i].name, call_.spans[i], needed, rule);
  }
  /// Refuses an option of item i that is none of its enumerators.
  void check_options(Index i) const;

 private:
  void check_lengths();

  const Signature& signature_;
  const Call& call_;
  Index outputs_ = 1;
  bool uniform_ = true;
};

}  // namespace shoal::ops
