#include "ops/blas/fill.hpp"

#include "ops/lowering/driver.hpp"
#include "ops/operation.hpp"

#include <shoal/arguments.hpp>

namespace shoal::ops {

namespace {

class FillRules : public Lowering {
 public:
  using Item = LoweredItem<Region, 1>;

  FillRules(const FillRoutine& routine, const Call& call, FillViews& lowered)
      : Lowering(routine, call), lowered_(lowered) {}

  std::array<Binding, 1> bindings() { return {{{0, &lowered_.y}}}; }

  [[nodiscard]] Item lower_item(const std::array<View, 1>& views, Index i) const {
    check_output_view("Y", views[0], operand(0), i);
    check_options(i);
    const View y = option<Uplo>(call().uplo, i) == Uplo::upper ? transpose(views[0]) : views[0];
    const bool strict = option<Diag>(call().diag, i) == Diag::unit;
    const Structure structure = call().uplo == nullptr ? Structure::general
                                : strict               ? Structure::unit_triangular
                                                       : Structure::triangular;
    const Layout layout = layout_of(y, y.conjugate && math::is_complex(operand(0).type));
    return {{y.rows, y.cols, layout, structure}, y.cols > 0 && y.rows > (strict ? 1 : 0), 1};
  }

  void finish() {
    lowered_.type = operand(0).type;
    lowered_.value.assign(static_cast<const char*>(call().scalars[0]->data),
                          element_size(operand(0)));
  }

 private:
  FillViews& lowered_;
};

}  // namespace

void lower(const FillRoutine& routine, const Request& request) {
  auto& lowered = request.operation.what.emplace<FillViews>();
  FillRules rules(routine, request.call, lowered);
  Driver(rules, lowered).run(request);
}

}  // namespace shoal::ops
