// shoal::view, on the real Eigen and the reference implementation of mdspan.

#include <shoal/shoal.hpp>

#include <gtest/gtest.h>
#include <Eigen/Core>

#include <array>
#include <experimental/mdspan>
#include <numeric>

namespace shoal::test {
namespace {

namespace md = std::experimental;

template <class X>
void expect_same_elements(X&& x) {
  const auto seen = view(std::forward<X>(x));
  const std::remove_reference_t<X>& kept = x;  // NOLINT(*-use-after-move): view takes nothing
  ASSERT_EQ(seen.rows, kept.rows());
  ASSERT_EQ(seen.cols, kept.cols());
  for (Index i = 0; i < seen.rows; ++i) {
    for (Index j = 0; j < seen.cols; ++j) {
      EXPECT_EQ(seen.data[i * seen.row_stride + j * seen.col_stride], kept(i, j)) << i << ", " << j;
    }
  }
}

TEST(View, SeesEveryKindOfEigenObjectWhereItLies) {
  Eigen::MatrixXd a(5, 7);
  std::iota(a.data(), a.data() + a.size(), 1.0);
  Eigen::Matrix<double, 5, 7, Eigen::RowMajor> by_rows = a;
  Eigen::ArrayXXd array = a;
  expect_same_elements(a);
  expect_same_elements(by_rows);
  expect_same_elements(array);
  expect_same_elements(a.block(1, 2, 3, 4));
  expect_same_elements(by_rows.block<2, 3>(1, 1).transpose());
  expect_same_elements(a.row(2));
  expect_same_elements(by_rows.col(3));
  expect_same_elements(a.diagonal());
  expect_same_elements(Eigen::Ref<Eigen::MatrixXd>(a.rightCols(2)));
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  expect_same_elements(
      Eigen::Map<const Eigen::MatrixXd, 0, Strides>(a.data(), 2, 3, Strides(10, 2)));
  EXPECT_EQ(view(a).data, a.data());
  static_assert(std::is_same_v<decltype(view(a.col(0))), Matrix<double>>);
  static_assert(std::is_same_v<decltype(view(std::as_const(a).col(0))), Matrix<const double>>);
}

TEST(View, TheManualsSampleMultipliesRangesOfEigenMatrices) {
  Queue queue{Device::host()};
#include "migration/eigen-and-mdspan.cpp"
  EXPECT_EQ(moved.back(), Eigen::Vector3d(2, 4, 6));
}

TEST(View, RangesKeepTheirLayoutAndMayBeMixedOrEmpty) {
  Queue queue{Device::host(), Mode::immediate};
  using Wide = Eigen::Matrix<float, 2, 3, Eigen::RowMajor>;
  const std::array<Wide, 2> from{Wide{{1, 2, 3}, {4, 5, 6}}, Wide{{7, 8, 9}, {10, 11, 12}}};
  std::vector<Eigen::MatrixXf> to(2, Eigen::MatrixXf(3, 2));
  copy(queue, transposed(view(from)), view(to));
  EXPECT_EQ(to[1], from[1].transpose());

  std::vector<Eigen::Matrix<double, 2, 2, Eigen::DontAlign>> none;
  static_assert(std::is_same_v<decltype(view(none)), Strided<double>>);
  static_assert(std::is_same_v<decltype(view(from)), Strided<const float>>);
  EXPECT_NO_THROW(scal(queue, 2, view(none)));
}

TEST(View, ARangeIsDeclaredAsItsBytesWithoutOne) {
  Queue queue{Device::host(), Mode::immediate};
  std::vector<Eigen::Vector2d> points(3);
  queue.run(on_host([&](HostContext&) { points[2] = {1, 2}; }), writes(points));
  EXPECT_EQ(points[2].y(), 2);
}

TEST(View, AnMdspanOfAnyLayoutHasItsBatchFirst) {
  Queue queue{Device::host(), Mode::immediate};
  std::vector<double> x(24);
  std::vector<double> y(24);
  std::iota(x.begin(), x.end(), 0.0);
  const md::mdspan<const double, md::extents<std::size_t, md::dynamic_extent, 3, 4>> from(x.data(),
                                                                                          2);
  const md::mdspan<double, md::dextents<int, 3>, md::layout_left> to(y.data(), 2, 3, 4);
  axpy(queue, std::vector{1, 100}, view(from), view(to));
  EXPECT_EQ(to(0, 2, 1), from(0, 2, 1));
  EXPECT_EQ(to(1, 1, 3), 100 * from(1, 1, 3));

  const auto part = md::submdspan(from, 1, std::pair{1, 3}, std::pair{1, 4});
  const Matrix<const double> seen = view(part);
  EXPECT_EQ(seen.rows, 2);
  EXPECT_EQ(seen.data[seen.row_stride + 2 * seen.col_stride], part(1, 2));
  const Matrix<const double> line = view(md::submdspan(from, 1, md::full_extent, 2));
  EXPECT_EQ(line.rows, 3);
  EXPECT_EQ(line.data[2 * line.row_stride], from(1, 2, 2));
}

}  // namespace
}  // namespace shoal::test
