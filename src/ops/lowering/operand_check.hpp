#pragma once

#include "ops/lowering/operand.hpp"
#include "support/format.hpp"

#include <shoal/arguments.hpp>
#include <shoal/error.hpp>

#include <string>

namespace shoal::ops {

// These two stand for a view in a message, and cost nothing unless one is made.
struct Size {
  const View& view;
};
struct SizeAndStrides {
  const View& view;
};

template <class T>
T printable(T value) {
  return value;
}
std::string printable(Size size);
std::string printable(SizeAndStrides shape);

inline bool is_empty(const View& view) { return view.rows == 0 || view.cols == 0; }
inline bool same_size(const View& x, const View& y) { return x.rows == y.rows && x.cols == y.cols; }

/// The checks that all routines share. Each throws `InvalidArgument`, and takes the name that the
/// routine's signature gives the argument.
class OperandChecker {
 public:
  static constexpr Index whole_batch = -1;

  explicit OperandChecker(const char* routine) : routine_(routine) {}

  [[nodiscard]] const char* routine() const { return routine_; }

  /// The length of the batch, once all arguments have agreed on it.
  [[nodiscard]] Index items() const { return items_; }
  [[nodiscard]] Index length(const char* name, const Operand& operand) const;
  void agree(const char* name, Index length);
  void agree(const char* name, const Operand& operand) {
    if (operand.form != Form::lone) {
      agree(name, length(name, operand));
    }
  }
  void agree(const char* name, const Values* values) {
    if (values != nullptr && values->per_item) {
      agree(name, values->size);
    }
  }
  void check_not_shared(const char* name, const Operand& output, bool takes_summed) const {
    if (output.form == Form::lone && items_ != 1) {
      refuse(whole_batch,
             "{} is a lone output, but {} is a batch of {}; give each item an output of its own{}",
             name, leader_, items_, takes_summed ? ", or add them up with summed()" : "");
    }
  }
  void check_indirect(const char* name, const Values* scalars, Index count) const {
    if (scalars != nullptr && scalars->indirect && scalars->data == nullptr && count > 0) {
      refuse(whole_batch, "{} is indirect, but its pointer is null", name);
    }
  }

  /// The sizes and strides of item i.
  void check_view(const char* name, const View& view, const Operand& operand, Index i) const;
  /// The same, and that it does not overlap itself.
  void check_output_view(const char* name, const View& view, const Operand& operand, Index i) const;
  /// The extent of a strided operand that has items.
  void check_strided(const char* name, const Operand& operand) const;
  /// The same, and that its items do not collide.
  void check_strided_output(const char* name, const Operand& output) const;

  /// Refuses a span that is given, unless it has `needed` entries. `rule` says why it needs them.
  void check_span(const char* name, const Values* span, Index needed, const char* rule) const;
  void check_uplo(Uplo uplo, Index i) const {
    if (uplo != Uplo::lower && uplo != Uplo::upper) {
      refuse(i, "uplo is {}, not Uplo::lower or Uplo::upper", static_cast<int>(uplo));
    }
  }

  /// Which of the `outputs` of a summed operand item i goes to.
  [[nodiscard]] Index checked_target(const detail::Targets& targets, Index i, Index outputs,
                                     const char* name) const {
    const Index output = target(targets, i);
    if (output < 0 || output >= outputs) {
      constexpr const char* format = "its target is {}, out of range for the {} outputs of {}";
      if (targets.is_signed) {
        refuse(i, format, output, outputs, name);
      }
      refuse(i, format, static_cast<std::uint64_t>(output), outputs, name);
    }
    return output;
  }

  // NOLINTNEXTLINE(*-nodiscard): a caller may want the check alone
  void* checked_address(const char* name, const Operand& operand, Index i) const {
    const void* const address = item_address(operand, i);
    if (address == nullptr) [[unlikely]] {
      refuse_null(name, operand, i);
    }
    return displaced(address, 0);
  }

  [[noreturn]] void refuse_null(const char* name, const Operand& operand, Index i) const;

  template <class... Args>
  [[noreturn, gnu::cold, gnu::noinline]] void refuse(Index item, const char* format,
                                                     const Args&... args) const {
    const std::string cause = formatted(fmt::runtime(format), printable(args)...);
    throw InvalidArgument(item == whole_batch
                              ? formatted("{}: {}", routine_, cause)
                              : formatted("{}: item {}: {}", routine_, item, cause));
  }

 private:
  const char* routine_;
  const char* leader_ = nullptr;  // the first argument that has a length
  Index items_ = 1;
};

}  // namespace shoal::ops
