// Level 3, for one item, a batch or groups: each becomes one call of Shoal's.

#include "api/blaspp/validate.hpp"
#include "support/format.hpp"
#include "support/host/platform.hpp"

#include <array>

namespace shoal::blaspp::detail {
namespace {

using shoal::detail::Form;

/// Owns the ranges that the call is made with.
class Translation {
 public:
  /// `shape_of` has the group of each item, or is empty if there are no groups.
  Translation(const MatrixCall& call, Index count, std::span<const Index> shape_of)
      : call_(call),
        count_(count),
        shape_of_(shape_of),
        first_(call, 0),
        uniform_(is_uniform(call)) {
    if (uniform_) {
      return;
    }
    for (Index i = 0; i < count; ++i) {
      const ItemShape item(call, shape(i));
      list(views_[0], call.a, item.a, i);
      list(views_[1], call.b, item.b, i);
      list(views_[2], call.c, item.c, i);
      if (call.uplo.size >= 0) {
        sides_.push_back(side_of(item));
        uplos_.push_back(uplo_of(item));
        diags_.push_back(diagonal_of(item.diag));
      }
    }
  }

  void submit(Queue& queue, SourceLocation where) {
    const ops::Level3Routine& routine = ops::describe<ops::Level3Routine>(call_.routine);
    const bool real_beta =
        routine.hermitian && routine.kind == ops::Level3Routine::Kind::rank_update;
    const bool in_place = routine.kind == ops::Level3Routine::Kind::triangular;
    const shoal::Side one_side = side_of(first_);
    const shoal::Uplo one_uplo = uplo_of(first_);
    const shoal::Diag one_diag = diagonal_of(first_.diag);
    const Values side = option(one_side, sides_);
    const Values uplo = option(one_uplo, uplos_);
    const Values diag = option(one_diag, diags_);
    const Values alpha = scalars(call_.alpha, real_beta && !routine.mirrored, alphas_);
    const Values beta = scalars(call_.beta, real_beta, betas_);
    const Operand a = operand(call_.a, first_.a, views_[0]);
    const Operand b = operand(call_.b, first_.b, views_[1]);
    const Operand c = operand(call_.c, first_.c, views_[2]);
    const bool has_b = call_.b.size >= 0;
    shoal::detail::Call erased{call_.routine,
                               where,
                               {&a, has_b ? &b : &c, has_b && !in_place ? &c : nullptr},
                               {&alpha, in_place ? nullptr : &beta}};
    erased.side = &side;
    erased.uplo = &uplo;
    erased.diag = &diag;
    shoal::detail::submit(queue.base(), erased);
  }

 private:
  [[nodiscard]] Index shape(Index i) const { return shape_of_.empty() ? i : shape_of_[i]; }

  static shoal::Side side_of(const ItemShape& item) {
    return item.side == Side::Left ? shoal::Side::left : shoal::Side::right;
  }
  [[nodiscard]] shoal::Uplo uplo_of(const ItemShape& item) const {
    return triangle_of(item.uplo, call_.diag.size >= 0 ? item.a.op : Op::NoTrans);
  }

  void list(std::vector<View>& views, const PointerList& pointers, const Stored& stored,
            Index i) const {
    if (pointers.size >= 0) {
      views.reserve(count_);
      views.push_back(stored.view(entry(pointers, i)));
    }
  }

  template <class Enum>
  Values option(const Enum& one, const std::vector<Enum>& each) const {
    return each.empty() ? Values{&one} : Values{each.data(), count_, true};
  }

  Values scalars(const List<void>& given, bool real, std::vector<math::Number>& by_item) const {
    const ElementType real_part = math::is_double(call_.type) ? ElementType::f64 : ElementType::f32;
    const Values values{given.data, given.size, given.size > 1, false,
                        real ? real_part : call_.type};
    if (shape_of_.empty() || !values.per_item) {
      return values;
    }
    const platform::StandardFloatMode float_mode;
    for (const Index group : shape_of_) {
      by_item.push_back(ops::scalar(values, group));
    }
    return {by_item.data(), count_, true, false, ElementType::c64};
  }

  [[nodiscard]] Operand operand(const PointerList& pointers, const Stored& stored,
                                const std::vector<View>& views) const {
    if (!uniform_) {
      return {{}, views.data(), count_, Form::listed, call_.type};
    }
    return pointers.size <= 1
               ? lone(stored.view(entry(pointers, 0)), call_.type)
               : Operand{stored.view(nullptr), pointers.data, count_, Form::gathered, call_.type};
  }

  const MatrixCall& call_;
  Index count_;
  std::span<const Index> shape_of_;
  ItemShape first_;
  bool uniform_;
  std::array<std::vector<View>, 3> views_;
  std::vector<shoal::Side> sides_;
  std::vector<shoal::Uplo> uplos_;
  std::vector<shoal::Diag> diags_;
  std::vector<math::Number> alphas_;
  std::vector<math::Number> betas_;
};

}  // namespace

void run(const MatrixCall& call, Queue& queue, SourceLocation where) {
  const char* const name = ops::describe<ops::Level3Routine>(call.routine).name;
  ArgumentCheck whole;
  whole.layout(call.layout);
  whole.raise(name);
  check_item(call, 0).raise(name);
  Translation(call, 1, {}).submit(queue, where);
}

void run(const MatrixCall& call, std::size_t batch, std::vector<std::int64_t>& info, Queue& queue,
         SourceLocation where) {
  validate(call, batch, batch, info);
  if (batch > 0) {
    Translation(call, static_cast<Index>(batch), {}).submit(queue, where);
  }
}

void run(const MatrixCall& call, const std::vector<std::size_t>& groups,
         std::vector<std::int64_t>& info, Queue& queue, SourceLocation where) {
  Index items = 0;
  for (const std::size_t size : groups) {
    if (__builtin_add_overflow(items, size, &items)) {
      throw InvalidArgument(formatted("batch::gemm: the sum of group_size overflows at {}", size));
    }
  }
  validate(call, groups.size(), items, info);
  std::vector<Index> group_of;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    group_of.insert(group_of.end(), groups[group], static_cast<Index>(group));
  }
  if (items > 0) {
    Translation(call, items, group_of).submit(queue, where);
  }
}

}  // namespace shoal::blaspp::detail
