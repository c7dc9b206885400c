#include "blas/check.hpp"

#include "blas/overlap.hpp"
#include "blas/reach.hpp"
#include "support/format.hpp"

#include <shoal/error.hpp>

#include <limits>
#include <string>

namespace shoal::blas {
namespace {

constexpr Index whole_batch = -1;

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
std::string printable(Size size) { return formatted("{}x{}", size.view.rows, size.view.cols); }
std::string printable(SizeAndStrides shape) {
  return formatted("{} with row stride {} and column stride {}", printable(Size{shape.view}),
                   shape.view.row_stride, shape.view.col_stride);
}

bool is_empty(const View& view) { return view.rows == 0 || view.cols == 0; }

template <class Enum>
bool is_enumerator(Enum value) {
  return static_cast<unsigned>(value) <= 1;
}

}  // namespace

template <class... Args>
[[gnu::cold, gnu::noinline]] void Checker::refuse(Index item, const char* format,
                                                  const Args&... args) const {
  const std::string cause = formatted(fmt::runtime(format), printable(args)...);
  throw InvalidArgument(item == whole_batch
                            ? formatted("{}: {}", routine_.name, cause)
                            : formatted("{}: item {}: {}", routine_.name, item, cause));
}

void Checker::refuse_null(const char* name, const Operand& operand, Index i) const {
  refuse(i, "{} is {}, but its pointer is null", name, Size{item_view(operand, i)});
}

Checker::Checker(const detail::Level3Call& call, const Operand& output)
    : call_(call), output_(output), routine_(traits(call.routine)) {
  check_lengths();
  check_indirect("alpha", call.alpha, items_);
  check_indirect("beta", call.beta, outputs_);
  if (items_ > 0 && call.a->form == Form::strided) {
    check_strided("A", *call.a);
  }
  if (items_ > 0 && call.b != nullptr && call.b->form == Form::strided) {
    check_strided("B", *call.b);
  }
  if (outputs_ > 0 && output.form == Form::strided) {
    const char* name = routine_.output_name();
    check_output(output.first, 0);
    check_strided(name, output);
    if (!is_empty(output.first)) {
      if (const auto pair = find_collision(output.first, repeats(output))) {
        refuse(pair->second,
               "{} overlaps the {} of item {}: each is {}, and they start {} elements apart", name,
               name, pair->first, SizeAndStrides{output.first},
               static_cast<Index>(address_of(strided_address(output, pair->second)) -
                                  address_of(strided_address(output, pair->first))) /
                   backend::size_of(output.type));
      }
    }
  }
}

Index Checker::length(const char* name, const Operand& operand) const {
  if (operand.form != Form::strided) {
    return operand.form == Form::lone ? 1 : operand.size;
  }
  Index length = 1;
  for (const Repeat& level : repeats(operand)) {
    if (level.count < 0) {
      refuse(whole_batch, "{} is strided with a negative count, {}", name, level.count);
    }
    if (__builtin_mul_overflow(length, level.count, &length)) {
      refuse(whole_batch, "the number of items of {} overflows at a count of {}", name,
             level.count);
    }
  }
  return length;
}

void Checker::check_lengths() {
  const char* leader = nullptr;  // the first argument that has a length
  const auto agree = [&](const char* name, Index length) {
    if (leader == nullptr) {
      leader = name;
      items_ = length;
    } else if (length != items_) {
      refuse(whole_batch, "batch lengths disagree: {} has {} and {} has {}", leader, items_, name,
             length);
    }
  };
  const auto operand = [&](const char* name, const Operand* batch) {
    if (batch != nullptr && batch->form != Form::lone) {
      agree(name, length(name, *batch));
    }
  };
  const auto values = [&](const char* name, const Values* range) {
    if (range != nullptr && range->per_item) {
      agree(name, range->size);
    }
  };

  operand("A", call_.a);
  operand("B", call_.b);
  values("alpha", call_.alpha);
  if (call_.targets != nullptr) {
    agree("targets", call_.targets->size);
    outputs_ = length("C", output_);
    if (call_.beta->per_item && call_.beta->size != outputs_) {
      refuse(whole_batch,
             "batch lengths disagree: C has {} and beta has {}; a summed C takes one beta for each "
             "output",
             outputs_, call_.beta->size);
    }
    return;
  }
  operand(routine_.output_name(), &output_);
  values("beta", call_.beta);
  values("side", call_.side);
  values("uplo", call_.uplo);
  values("diag", call_.diag);
  outputs_ = items_;
  if (output_.form == Form::lone && items_ != 1) {
    refuse(whole_batch,
           "{} is a lone output, but {} is a batch of {}; give each item an output of its own{}",
           routine_.output_name(), leader, items_,
           routine_.family == Family::general ? ", or add them up with summed(C, targets)" : "");
  }
}

void Checker::check_indirect(const char* name, const Values* scalars, Index count) const {
  if (scalars != nullptr && scalars->indirect && scalars->data == nullptr && count > 0) {
    refuse(whole_batch, "{} is indirect, but its pointer is null", name);
  }
}

void Checker::check_view(const char* name, const View& view, ElementType type, Index i) const {
  if (view.rows < 0 || view.cols < 0) {
    refuse(i, "{} has a negative size, {}", name, Size{view});
  }
  if (is_empty(view)) {
    return;
  }
  if (view.short_ld) {
    refuse(i, "the leading dimension of {} is too small: it is {}", name, SizeAndStrides{view});
  }
  if (!Reach(view).fits(backend::size_of(type))) {
    refuse(i, "the extent of {} overflows: it is {}", name, SizeAndStrides{view});
  }
}

void Checker::check_strided(const char* name, const Operand& operand) const {
  check_view(name, operand.first, operand.type, 0);
  if (is_empty(operand.first)) {
    return;
  }
  Reach extent(operand.first);
  for (const Repeat& level : repeats(operand)) {
    extent.add(level.stride, level.count);
    if (!extent.fits(backend::size_of(operand.type))) {
      refuse(whole_batch, "the extent of {} overflows: it has {} items of {} at a stride of {}",
             name, level.count, Size{operand.first}, level.stride);
    }
  }
}

Index Checker::checked_target(Index i) const {
  const Index output = target(*call_.targets, i);
  if (output < 0 || output >= outputs_) {
    constexpr const char* format = "its target is {}, out of range for the {} outputs of C";
    if (call_.targets->is_signed) {
      refuse(i, format, output, outputs_);
    }
    refuse(i, format, static_cast<std::uint64_t>(output), outputs_);
  }
  return output;
}

void Checker::check_output(const View& c, Index i) const {
  check_view(routine_.output_name(), c, output_.type, i);
  if (!is_empty(c) && overlaps_itself(c)) {
    refuse(i, "the output {} overlaps itself: it is {}", routine_.output_name(), SizeAndStrides{c});
  }
}

void Checker::check_item(const Item& item, Index i) const {
  if (!is_enumerator(item.side)) {
    refuse(i, "side is {}, not Side::left or Side::right", static_cast<int>(item.side));
  }
  if (!is_enumerator(item.uplo)) {
    refuse(i, "uplo is {}, not Uplo::lower or Uplo::upper", static_cast<int>(item.uplo));
  }
  if (!is_enumerator(item.diag)) {
    refuse(i, "diag is {}, not Diag::non_unit or Diag::unit", static_cast<int>(item.diag));
  }
  check_view("A", item.a, call_.a->type, i);
  if (call_.b != nullptr) {
    check_view("B", item.b, call_.b->type, i);
  }
  check_conformity(item, i);
}

void Checker::check_conformity(const Item& item, Index i) const {
  const View& a = item.a;
  const View& b = item.b;
  const View& c = item.c;
  const auto same_size = [](const View& x, const View& y) {
    return x.rows == y.rows && x.cols == y.cols;
  };

  if (routine_.family == Family::general) {
    if (a.cols != b.rows) {
      refuse(i, "A is {} and B is {}, but A needs as many columns as B has rows", Size{a}, Size{b});
    }
    if (c.rows != a.rows || c.cols != b.cols) {
      refuse(i, "A is {} and B is {}, but C is {}, not {}x{}", Size{a}, Size{b}, Size{c}, a.rows,
             b.cols);
    }
  } else if (routine_.family == Family::rank_update) {
    if (c.rows != a.rows || c.cols != a.rows) {
      refuse(i, "A is {}, but C is {}, not {}x{}", Size{a}, Size{c}, a.rows, a.rows);
    }
    if (!same_size(a, b)) {
      refuse(i, "A is {} and B is {}, but they must be of one size", Size{a}, Size{b});
    }
  } else {
    const bool left = item.side == Side::left;
    const Index order = left ? b.rows : b.cols;
    if (a.rows != order || a.cols != order) {
      refuse(i, "A is {} and B is {}, but on the {} side A must be {}x{}", Size{a}, Size{b},
             left ? "left" : "right", order, order);
    }
    if (!same_size(b, c)) {
      refuse(i, "B is {} and C is {}, but they must be of one size", Size{b}, Size{c});
    }
  }
}

}  // namespace shoal::blas
