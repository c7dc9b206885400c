#include "lapack/batch.hpp"

#include <algorithm>
#include <random>

namespace shoal::bench {

LapackBatch::LapackBatch(Queue& queue, const LapackCell& wanted) : cell(wanted), queue_(queue) {
  std::mt19937 random{1};
  Index in_a = 0;
  Index in_x = 0;
  Index rows = 0;
  while (in_x + (cell.factorises() ? 0 : in_a) < Index{1} << 17) {
    const int n = cell.mixed ? 1 + static_cast<int>(random() % cell.size) : cell.size;
    items.push_back({n, cell.factorises() || cell.square ? n : 1, nullptr, nullptr, nullptr});
    in_a += Index{n} * n;
    in_x += Index{n} * items.back().columns;
    rows += n;
  }
  a_ = Buffer<double>{queue, in_a, MemoryKind::unified};
  x = Buffer<double>{queue, in_x, MemoryKind::unified};
  pivots_ = Buffer<std::int32_t>{queue, rows, MemoryKind::unified};
  info = Buffer<std::int32_t>{queue, items.size(), MemoryKind::unified};
  peer_pivots_.resize(rows);

  // LU gets plain random matrices, so that nearly every step swaps rows.
  const auto draw = [&] { return std::uniform_real_distribution<double>{-1, 1}(random); };
  std::ranges::generate(a_.span(), draw);
  std::ranges::generate(x.span(), draw);
  Item next{0, 0, (cell.factorises() ? x : a_).data(), x.data(), peer_pivots_.data()};
  for (Item& item : items) {
    item = {item.n, item.columns, next.a, next.x, next.pivots};
    for (Index i = 0; cell.is_cholesky() && i < item.n; ++i) {
      item.a[i * (item.n + 1)] = item.n;
    }
    a_views_.push_back(col_major(item.a, item.n, item.n));
    x_views_.push_back(col_major(item.x, item.n, item.columns));
    next.a += Index{item.n} * item.n;
    next.x += Index{item.n} * item.columns;
    next.pivots += item.n;
  }

  if (!cell.factorises()) {
    cell.is_cholesky() ? potrf(queue, Uplo::lower, a_views_, info.span())
                       : getrf(queue, a_views_, pivots_.span(), info.span());
    queue.sync();
    std::ranges::transform(pivots_.span(), peer_pivots_.begin(), [](int row) { return row + 1; });
  }
  const std::span<double> before = (cell.task == Task::getri ? a_ : x).span();
  fresh.assign(before.begin(), before.end());
}

template <class Batch>
void LapackBatch::call(const Batch& a, const Batch& output) {
  switch (cell.task) {
    case Task::potrf: return potrf(queue_, Uplo::lower, output, info.span());
    case Task::getrf: return getrf(queue_, output, pivots_.span(), info.span());
    case Task::potrs: return potrs(queue_, Uplo::lower, a, output);
    case Task::getrs: return getrs(queue_, Op::none, a, pivots_.span(), output);
    case Task::getri: return getri(queue_, a, pivots_.span(), output);
  }
}

void LapackBatch::call_shoal() {
  const auto uniform = [&](const Matrix<double>& first) {
    return strided(first, first.rows * first.cols, items.size());
  };
  cell.mixed ? call(a_views_, x_views_) : call(uniform(a_views_[0]), uniform(x_views_[0]));
}

}  // namespace shoal::bench
