#include "validation/submit.hpp"

#include <shoal/arguments.hpp>
#include <shoal/batch.hpp>
#include <shoal/level3.hpp>
#include <shoal/matrix.hpp>

#include <span>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

// Input, Scalar and Option erase their argument's form, so only the output's form multiplies the
// instantiations here.
namespace shoal::validation {
namespace {

template <class T>
using RealOf = decltype(std::real(T{}));

template <class T>
using AnyForm = std::variant<Matrix<T>, Strided<T>, Batch<T>, std::vector<Matrix<T>>>;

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

template <class T>
Input<T> input_of(const AnyForm<T>& form) {
  return std::visit([](const auto& chosen) -> Input<T> { return chosen; }, form);
}

template <class Enum>
Option<Enum> option_of(const PerItem<Enum>& option) {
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

template <class T>
void submit_as(Queue& queue, const Problem& problem, const Addresses& addresses) {
  const Routine routine = problem.recipe.routine;
  const auto sides = problem.side;
  const auto uplos = problem.uplo;
  const auto diags = problem.diag;
  const auto targets = problem.targets;
  const ScalarSource alphas{problem.alpha, addresses.alpha};
  const ScalarSource betas{problem.beta, addresses.beta};
  const AnyForm<T> a_form = form_of<T>(problem.a, addresses.a);
  const AnyForm<T> b_form = has_input_b(routine) ? form_of<T>(problem.b, addresses.b) : Matrix<T>{};

  const Option<Side> side = option_of(sides);
  const Option<Uplo> uplo = option_of(uplos);
  const Option<Diag> diag = option_of(diags);
  const Scalar<T> alpha = alphas.as<T>();
  const Scalar<T> beta = betas.as<T>();
  const Scalar<RealOf<T>> real_alpha = alphas.as<RealOf<T>>();
  const Scalar<RealOf<T>> real_beta = betas.as<RealOf<T>>();
  const Input<T> a = input_of<T>(a_form);
  const Input<T> b = input_of<T>(b_form);

  const auto call = [&](const auto& c) {
    switch (routine) {
      case Routine::gemm:
        return problem.summed() ? gemm(queue, alpha, a, b, beta, summed(c, targets))
                                : gemm(queue, alpha, a, b, beta, c);
      case Routine::symm: return symm(queue, side, uplo, alpha, a, b, beta, c);
      case Routine::hemm: return hemm(queue, side, uplo, alpha, a, b, beta, c);
      case Routine::syrk: return syrk(queue, uplo, alpha, a, beta, c);
      case Routine::herk: return herk(queue, uplo, real_alpha, a, real_beta, c);
      case Routine::syr2k: return syr2k(queue, uplo, alpha, a, b, beta, c);
      case Routine::her2k: return her2k(queue, uplo, alpha, a, b, real_beta, c);
      case Routine::trmm: return trmm(queue, side, uplo, diag, alpha, a, c);
      case Routine::trsm: return trsm(queue, side, uplo, diag, alpha, a, c);
    }
  };
  std::visit(call, form_of<T>(problem.output, addresses.output));
}

}  // namespace

void submit(Queue& queue, const Problem& problem, const Addresses& addresses) {
  with_type(problem.recipe.type, [&]<class T>(T) { submit_as<T>(queue, problem, addresses); });
}

}  // namespace shoal::validation
