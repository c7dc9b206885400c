#pragma once

#include "ops/aliasing/extent.hpp"
#include "ops/lowering/operand_check.hpp"

#include <array>
#include <span>

namespace shoal::ops {

/// What one pass over a list of views finds out.
struct Survey {
  Bytes hull;
  std::uintptr_t last_start = 0;
  bool ascends = true;

  void add(const View& view, Index size) {
    if (!is_empty(view)) {
      ascends &= last_start < address_of(view.data);
      last_start = address_of(view.data);
      hull.include(hull_of(view, size));
    }
  }
};

/// One argument of a call that the device reads or writes, as the caller gave it.
struct Access {
  const char* name;
  const Operand* operand;  ///< Null for a span, such as `info`, which counts as one item.
  Index count;             ///< Of its items.
  Index size;              ///< Of an element, in bytes.
  Bytes hull;
  bool written;
  bool may_repeat;  ///< Whether it is a list whose addresses do not ascend.

  [[nodiscard]] bool is_lone() const { return operand == nullptr || operand->form == Form::lone; }
  [[nodiscard]] bool is_list() const { return !is_lone() && operand->form != Form::strided; }
  [[nodiscard]] View view(Index i) const;
  [[nodiscard]] const void* start(Index i) const {
    return operand != nullptr ? item_address(*operand, i) : view(0).data;
  }
};

/// What a call that has passed all other checks reads and writes. Each family of routines derives
/// from it, and overrides what is only asked once two operands have turned out to lie close.
class Accesses {
 public:
  Accesses(const Accesses&) = delete;
  Accesses& operator=(const Accesses&) = delete;

  [[nodiscard]] std::span<const Access> all() const { return {list_.data(), size_}; }
  [[nodiscard]] const OperandChecker& checker() const { return checker_; }

  /// Whether `part` may depend on more of an item than whether it is empty.
  [[nodiscard]] virtual bool parts_vary() const = 0;
  /// What item i uses of an operand, given that its view is not empty.
  [[nodiscard]] virtual Part part(const Access& access, Index i) const = 0;
  /// The output that item i writes.
  [[nodiscard]] virtual Index output_of(Index i) const { return i; }
  /// Whether each element of the one is computed from the same element of the other alone, so that
  /// they may be the very same view.
  [[nodiscard]] virtual bool element_wise(const Access& /*x*/, const Access& /*y*/) const {
    return false;
  }

  /// What is used of item i of an argument. For a lone one, that is by the first item that uses it.
  [[nodiscard]] Extent item(const Access& access, Index i) const;
  /// All items of a lone or strided view. Unless the call uses the same part of each, that is all
  /// their elements.
  [[nodiscard]] Extent whole(const Access& access) const;

 protected:
  explicit Accesses(const OperandChecker& checker) : checker_(checker) {}
  ~Accesses() = default;

  /// A caller that has just read all items of a list can spare it a second pass.
  void add(const char* name, const Operand* operand, Index count, bool written,
           const Survey* known = nullptr) {
    if (operand == nullptr || count == 0 ||
        (operand->form != Form::listed && is_empty(operand->first))) {
      return;
    }
    const Index size = math::size_of(operand->type);
    Access& access = list_[size_++];
    access = {name, operand, operand->form == Form::lone ? 1 : count, size, {}, written, false};
    if (access.is_list()) {
      const Survey found = known != nullptr ? *known : survey(access);
      // An item that is not used may be null, and with a negative stride its hull wraps round.
      const bool wraps = found.hull.begin > found.hull.end && found.hull.end > 0;
      access.hull = {wraps ? 0 : found.hull.begin, found.hull.end};
      access.may_repeat = !found.ascends;
    } else {
      access.hull = hull_of(operand->first, size);
      for (const Repeat& level : repeats(*operand)) {
        access.hull.repeat(level.stride, level.count, size);
      }
    }
  }

  /// `size` is that of one entry. Values that were read at the call are left out.
  void add(const char* name, const Values* span, Index size, bool written) {
    if (span != nullptr && span->indirect && span->size > 0) {
      Bytes hull{address_of(span->data), address_of(span->data) + size};
      hull.repeat(1, span->size, size);
      list_[size_++] = {name, nullptr, 1, size, hull, written, false};
    }
  }

  void add_scalars(const char* name, const Values* scalars) {
    if (scalars != nullptr && scalars->indirect) {
      add(name, scalars, math::size_of(scalars->type), false);
    }
  }

 private:
  static Survey survey(const Access& list);

  const OperandChecker& checker_;
  std::size_t size_ = 0;
  std::array<Access, 5> list_;
};

}  // namespace shoal::ops
