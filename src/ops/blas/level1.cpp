#include "ops/blas/level1.hpp"

namespace shoal::ops {
namespace {

using Action = Level1::Action;

// The results may stand in place of either input.
void visit_division(const Level1& op, const Area& area, VisitAccess visit) {
  const bool over_x = op.results[0] == op.x[0];
  const bool over_y = op.results[0] == op.y[0];
  if (!over_x) {
    visit({"numerators", Use::read, area, {op.x}, Position::first});
  }
  if (!over_y) {
    visit({"denominators", Use::read, area, {op.y}, Position::last});
  }
  visit({"results", over_x || over_y ? Use::updated : Use::written, area, {op.results}});
}

// Each element of Y depends only on its own element of X, so the two may be the very same view.
void visit_operands(const Level1& op, const Level1::Bin& bin, const Area& x, const Area& y,
                    VisitAccess visit) {
  enum class Case : std::uint8_t { untouched, apart, in_place };
  const Level1::Roles roles = Level1::roles_of(op.action);
  const Scalars* const alpha = op.action == Action::add ? &op.alpha : nullptr;
  const bool alike = op.has_x() && op.writes_y() && x.size == y.size &&
                     x.layout.row_stride == y.layout.row_stride &&
                     x.layout.col_stride == y.layout.col_stride;
  // Batches that are spaced differently may have some items in common. The count of one that has no
  // list may be absurd, and then must reach its check of bounds at once.
  constexpr Index most_searched = Index{1} << 24;
  const bool irregular =
      op.x.levels != op.y.levels || !op.alpha.same_for_all() || !op.beta.same_for_all();
  const bool singly = op.x.is_listed() || op.y.is_listed() || bin.count == 1 ||
                      (irregular && bin.count <= most_searched);
  const auto case_of = [&](Index item) {
    return alpha != nullptr && alpha->is_known_to_be(item, 0)            ? Case::untouched
           : alike && (singly ? op.x[item] == op.y[item] : op.x == op.y) ? Case::in_place
                                                                         : Case::apart;
  };
  const auto visit_run = [&](Index first, Index count, Case found) {
    const Items ys{op.y, first, count, op.numbers()};
    if (found == Case::in_place) {
      visit({"X and Y", Use::updated, y, ys, Position::last, alpha, true});
    }
    if (found == Case::apart && op.has_x()) {
      visit({"X", roles.x, x, {op.x, first, count, op.numbers()}, Position::first, alpha});
    }
    if (found == Case::apart && op.has_y()) {
      visit({op.has_x() ? "Y" : "X", roles.y, y, ys, Position::last, alpha});
    }
  };
  for_each_run(bin.first, bin.end(), (alike && singly) || op.alpha.is_listed(), case_of, visit_run);
}

// For one element.
double flops_of(Action action, bool complex) {
  switch (action) {
    case Action::scale:
    case Action::divide: return complex ? 4 : 1;
    case Action::add:
    case Action::dot: return complex ? 8 : 2;
    case Action::rotate:
    case Action::rotate_modified: return complex ? 24 : 6;
    case Action::norm: return complex ? 4 : 2;
    case Action::sum: return complex ? 2 : 1;
    case Action::copy:
    case Action::swap:
    case Action::largest: break;
  }
  return 0;
}

}  // namespace

void Level1::accesses(const Bin& bin, VisitAccess visit) const {
  const Area in_x{x_size(), bin.shape.m, bin.shape.n, bin.shape.x};
  const Area in_y{y_size(), bin.shape.m, bin.shape.n, bin.shape.y};
  if (action == Action::divide) {
    visit_division(*this, in_x, visit);
    return;
  }
  // The flag says which of the four values behind it are read, so only it must have been written.
  const bool modified = action == Action::rotate_modified;
  if (modified) {
    visit({"param", Use::none, {5 * x_size()}, {alpha.indirect}});
  }
  const char* const role = modified ? "param" : action == Action::rotate ? "c" : "alpha";
  visit_scalars(visit, role, alpha, bin.first, bin.end());
  visit_scalars(visit, "s", beta, bin.first, bin.end());
  if (bin.shape.m > 0) {
    visit_operands(*this, bin, in_x, in_y, visit);
  }
  if (reduces()) {
    visit({"results", Use::written, {result_size()}, {results, bin.first, bin.count, numbers()}});
  }
}

Cost Level1::cost(const Bin& bin) const {
  const auto count = static_cast<double>(bin.count);
  const double elements = static_cast<double>(bin.shape.m * bin.shape.n) * count;
  const Index size = (has_x() ? x_size() : 0) + (has_y() ? y_size() : 0);
  return {elements * flops_of(action, math::is_complex(x_type)),
          elements * static_cast<double>(size), count};
}

void Level1::sizes(const Bin& bin, VisitSize visit) const {
  const Index folded = many_bins.empty() ? items / bin.count : 1;
  visit("n", bin.shape.m * bin.shape.n / folded);
}

}  // namespace shoal::ops
