#pragma once

#include <shoal/arguments.hpp>
#include <shoal/batch.hpp>
#include <shoal/matrix.hpp>

#include "validation/problem.hpp"

#include <span>
#include <utility>
#include <variant>
#include <vector>

// A problem's operands and scalars as the arguments that a user would write.
namespace shoal::validation {

template <class T>
using RealOf = decltype(std::real(T{}));

template <class T>
using AnyForm = std::variant<Matrix<T>, Strided<T>, Batch<T>, std::vector<Matrix<T>>>;

/// The view that `flip` turns into `view`.
inline View before_flip(View view, Flip flip) {
  if (flip != Flip::none) {
    std::swap(view.rows, view.cols);
    std::swap(view.row_stride, view.col_stride);
    view.conjugate = view.conjugate != (flip == Flip::adjoint);
    if (view.maker != Maker::strides) {
      view.maker = view.maker == Maker::col_major ? Maker::row_major : Maker::col_major;
    }
  }
  return view;
}

template <class T>
Matrix<T> matrix_of(const Operand& operand, const View& item, std::byte* memory) {
  const View view = before_flip(item, operand.recipe.flip);
  T* data = view.null || memory == nullptr
                ? nullptr
                : reinterpret_cast<T*>(memory + operand.locate(view, 0, 0));
  Matrix<T> matrix{data, view.rows, view.cols, view.row_stride, view.col_stride};
  if (view.maker == Maker::col_major) {
    matrix = col_major(data, view.rows, view.cols, view.col_stride);
  } else if (view.maker == Maker::row_major) {
    matrix = row_major(data, view.rows, view.cols, view.row_stride);
  }
  matrix.conjugate = view.conjugate;
  return matrix;
}

template <class T, class X>
AnyForm<T> flipped(X form, Flip flip) {
  switch (flip) {
    case Flip::transposed: return transposed(std::move(form));
    case Flip::adjoint: return adjoint(std::move(form));
    case Flip::none: break;
  }
  return form;
}

template <class T>
AnyForm<T> form_of(const Operand& operand, std::byte* memory) {
  const Flip flip = operand.recipe.flip;
  Matrix<T> first = matrix_of<T>(operand, operand.first, memory);
  switch (operand.recipe.form) {
    case Form::strided:
    case Form::nested: {
      Strided<T> batch = strided(first, operand.levels[0].stride, operand.levels[0].count);
      for (const Level& level : std::span{operand.levels}.subspan(1)) {
        batch = strided(batch, level.stride, level.count);
      }
      return flipped<T>(batch, flip);
    }
    case Form::gathered: {
      std::vector<T*> pointers;
      pointers.reserve(operand.items.size());
      for (const View& item : operand.items) {
        pointers.push_back(matrix_of<T>(operand, item, memory).data);
      }
      first.data = nullptr;
      return flipped<T>(gathered(first, std::move(pointers)), flip);
    }
    case Form::range: {
      std::vector<Matrix<T>> items;
      items.reserve(operand.items.size());
      for (const View& item : operand.items) {
        items.push_back(matrix_of<T>(operand, item, memory));
      }
      return flipped<T>(std::move(items), flip);
    }
    case Form::lone: break;
  }
  return flipped<T>(first, flip);
}

template <class T>
Input<T> input_of(const AnyForm<T>& form) {
  return std::visit([](const auto& chosen) -> Input<T> { return chosen; }, form);
}

template <class Enum, class Argument = Option<Enum>>
Argument option_of(const PerItem<Enum>& option) {
  if (option.per_item) {
    return option.values;
  }
  return option.values.front();
}

/// Keeps what a `Scalar` borrows.
class ScalarSource {
 public:
  ScalarSource(const Scalars& scalars, const std::byte* device)
      : scalars_(scalars), host_(scalars.bytes()), device_(device) {}

  template <class T>
  [[nodiscard]] Scalar<T> as() const {
    return is_complex(scalars_.type) ? stored_as<T, T>() : stored_as<T, RealOf<T>>();
  }

 private:
  template <class T, class Stored>
  [[nodiscard]] Scalar<T> stored_as() const {
    const std::span values{
        reinterpret_cast<const Stored*>(scalars_.indirect ? device_ : host_.data()),
        scalars_.values.size()};
    if (scalars_.indirect) {
      return scalars_.per_item ? indirect(values) : indirect(values.data());
    }
    if (scalars_.per_item) {
      return values;
    }
    return values.front();
  }

  const Scalars& scalars_;
  Bytes host_;
  const std::byte* device_;
};

}  // namespace shoal::validation
