#include "ops/linalg/lapack.hpp"

#include <algorithm>

namespace shoal::ops {

void Lapack::accesses(const Bin& bin, VisitAccess visit) const {
  constexpr Index word = sizeof(std::int32_t);
  const System& system = bin.shape;
  const Index size = math::size_of(type);
  const Structure stored = is_cholesky() ? Structure::triangular : Structure::general;
  const auto all = [&](const Addresses& addresses) {
    return Items{addresses, bin.first, bin.count, numbers()};
  };
  if (system.m > 0 && factorises()) {
    visit(
        {"A", Use::updated, {size, system.m, system.n, system.x, stored}, all(x), Position::last});
  } else if (system.m > 0) {
    if (solves()) {
      const Area area{size, system.m, system.m, system.factors, stored};
      visit({"A", Use::read, area, all(factors), Position::first});
    }
    const Area area{size, system.m, system.n, system.x};
    visit(
        {inverts ? "X" : "B", inverts ? Use::written : Use::updated, area, all(x), Position::last});
  }
  if (system.steps > 0) {
    visit({"pivots", factorises() ? Use::written : Use::read, {system.steps * word}, all(pivots)});
  }
  if (writes_info()) {
    visit({"info", Use::written, {word}, all(info)});
  }
}

Cost Lapack::cost(const Bin& bin) const {
  const auto m = static_cast<double>(bin.shape.m);
  const auto n = static_cast<double>(bin.shape.n);
  const auto count = static_cast<double>(bin.count);
  const double k = std::min(m, n);
  double multiply_adds = 0;
  switch (action) {
    case Action::cholesky: multiply_adds = m * m * m / 6; break;
    case Action::lu: multiply_adds = k * k * (std::max(m, n) - k / 3) / 2; break;
    case Action::solve_cholesky:
    case Action::solve_lu: multiply_adds = m * m * n; break;
    case Action::swap_rows: break;
  }
  return {count * multiply_adds * (math::is_complex(type) ? 8 : 2),
          count * m * (solves() ? n + m : n) * static_cast<double>(math::size_of(type)), count};
}

}  // namespace shoal::ops
