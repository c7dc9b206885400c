#include "preconditioner.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "device_matrix.hpp"

namespace block_jacobi {
namespace {

/// One square after another.
std::vector<shoal::Matrix<double>> squares_in(double* data, const std::vector<Index>& cuts) {
  std::vector<shoal::Matrix<double>> squares;
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    const Index size = cuts[i] - cuts[i - 1];
    squares.push_back(shoal::col_major(data, size, size));
    data += size * size;
  }
  return squares;
}

}  // namespace

Jacobi::Jacobi(shoal::Queue& queue, const Csr& a) {
  std::vector<double> diagonal(a.order());
  for (Index i = 0; i < a.order(); ++i) {
    diagonal[i] = a.at(i, i);
  }
  diagonal_ = upload(queue, diagonal);
}

void Jacobi::apply(shoal::Queue& queue, std::span<const double> r, std::span<double> z) const {
  shoal::divide(queue, r, diagonal_, z);
}

BlockJacobi::BlockJacobi(shoal::Queue& queue, const Csr& a, const std::vector<Index>& cuts) {
  std::vector<double> values;
  for (std::size_t block = 1; block < cuts.size(); ++block) {
    for (Index col = cuts[block - 1]; col < cuts[block]; ++col) {
      for (Index row = cuts[block - 1]; row < cuts[block]; ++row) {
        values.push_back(a.at(row, col));
      }
    }
  }
  shoal::Buffer<double> storage = upload(queue, values);
  shoal::Buffer<std::int32_t> info{queue, cuts.size() - 1, shoal::MemoryKind::pinned};
  const auto factors = squares_in(storage.data(), cuts);
  inverses_ = shoal::Buffer<double>{queue, values.size()};
  blocks_ = squares_in(inverses_.data(), cuts);

  // `potrs` would also serve in `apply`, but a product has no chain of dependent steps.
  shoal::potrf(queue, shoal::Uplo::lower, factors, info);
  shoal::potri(queue, shoal::Uplo::lower, factors, blocks_);
  queue.sync();

  for (Index block = 0; block < info.size(); ++block) {
    if (const Index order = info.data()[block]; order != 0) {
      throw std::runtime_error(fmt::format(
          "the matrix is not positive definite: its block of rows and columns {} to {} is not",
          cuts[block] + 1, cuts[block] + order));
    }
  }
}

void BlockJacobi::apply(shoal::Queue& queue, std::span<const double> r, std::span<double> z) const {
  std::vector<shoal::Matrix<const double>> given;
  std::vector<shoal::Matrix<double>> solved;
  for (Index first = 0; const auto& block : blocks_) {
    given.push_back(shoal::column(r.data() + first, block.rows));
    solved.push_back(shoal::column(z.data() + first, block.rows));
    first += block.rows;
  }
  shoal::gemv(queue, 1, blocks_, given, 0, solved);
}

}  // namespace block_jacobi
