#pragma once

#include <blas/util.hh>
#include <shoal/blaspp/batch_check.hpp>

namespace blas::batch {

/// An item's entry of a vector that has one for each item, or one for all.
template <class T>
T extract(const std::vector<T>& values, std::int64_t item) {
  return values[values.size() == 1 ? 0 : static_cast<std::size_t>(item)];
}

using shoal::blaspp::batch::gemm_check;
using shoal::blaspp::batch::hemm_check;
using shoal::blaspp::batch::her2k_check;
using shoal::blaspp::batch::herk_check;
using shoal::blaspp::batch::symm_check;
using shoal::blaspp::batch::syr2k_check;
using shoal::blaspp::batch::syrk_check;
using shoal::blaspp::batch::trmm_check;
using shoal::blaspp::batch::trsm_check;

}  // namespace blas::batch
