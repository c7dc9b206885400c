#include "testkit/arguments.hpp"

#include <utility>

namespace shoal::testkit {
namespace {

/// The view that `flip` turns into `view`.
View before_flip(View view, Flip flip) {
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

template <class Enum>
Option<Enum> option_of(const PerItem<Enum>& option) {
  return option.per_item ? Option<Enum>(option.values) : Option<Enum>(option.values.front());
}

}  // namespace

Arguments::Arguments(Queue& on, const Problem& of, Addresses addresses)
    : queue(on), problem(of), addresses_(std::move(addresses)) {
  for (std::size_t i = 0; i < problem.routine().matrices.size(); ++i) {
    with_type(problem.operands[i].type, [&]<class T>(T) {
      forms_.emplace_back(form_of<T>(problem.operands[i], addresses_[i]));
    });
  }
}

Option<Side> Arguments::side() const { return option_of(sides_); }
Option<Uplo> Arguments::uplo() const { return option_of(uplos_); }
Option<Diag> Arguments::diag() const { return option_of(diags_); }
Option<Op> Arguments::op() const { return option_of(ops_); }

void submit(Queue& queue, const Problem& problem, const Addresses& addresses) {
  const Arguments arguments{queue, problem, addresses};
  if (!problem.routine().factorisation.empty()) {
    routine_named(problem.routine().factorisation).call(arguments);
  }
  problem.routine().call(arguments);
}

}  // namespace shoal::testkit
