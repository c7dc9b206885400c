#include "testkit/blas/level1.hpp"

namespace shoal::testkit {

namespace {

/// Every type holds it exactly, or its real part.
constexpr Value fill_value{3, -2};

void call_fill(const Arguments& x) {
  x.with_any("Y", [&]<class T>(T value, const auto& y) {
    store_as<T>(reinterpret_cast<std::byte*>(&value), fill_value);
    x.problem.routine().takes.uplo ? fill(x.queue, x.uplo(), x.diag(), value, y)
                                   : fill(x.queue, value, y);
  });
}

void judge_fill(Judge& judge) {
  judge.expect("Y", [&](Index, Index) { return Bounded{rounded(judge.type, fill_value)}; });
}

Routine fill_of(Structure structure) {
  const bool whole = structure == Structure::general;
  return {
      .name = whole ? "fill" : "fill_triangle",
      .family = whole ? Family::level1 : Family::level2,  // a long vector has no triangle
      .matrices = {{"Y", Dim::m, whole ? Dim::n : Dim::m, Access::write, Scale::none, structure}},
      .takes = {.uplo = !whole, .diag = !whole},
      .call = call_fill,
      .judge = judge_fill,
      .count = [](double, double, double) { return Count{}; }};
}

}  // namespace

Routine describe_fill() { return fill_of(Structure::general); }
Routine describe_fill_triangle() { return fill_of(Structure::triangular); }

}  // namespace shoal::testkit
