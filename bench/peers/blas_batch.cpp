#include "peers/blas_batch.hpp"

#include <complex>
#include <utility>

namespace shoal::bench {
namespace {

Flags flags_of(measure::Routine routine, measure::Form form) {
  Flags flags;
  flags.side = form.right != form.row_major ? 'R' : 'L';
  // The form names a triangle of A as it is used, and the BLAS one of A as it is stored.
  const bool flipped = form.row_major != (form.transposed && is_in_place(routine));
  flags.uplo = form.upper != flipped ? 'U' : 'L';
  if (is_rank_update(routine)) {
    if (form.transposed != form.row_major) {
      flags.trans_a = is_hermitian(routine) ? 'C' : 'T';
    }
  } else if (form.transposed) {
    (routine == measure::Routine::gemm && form.row_major ? flags.trans_b : flags.trans_a) = 'T';
  }
  return flags;
}

}  // namespace

BlasBatch::BlasBatch(measure::Operands& operands) : operation(operands.workload().operation) {
  const measure::Workload& workload = operands.workload();
  const measure::Form form = workload.shape.form;
  const bool swap_inputs = form.row_major && operation.routine == measure::Routine::gemm;
  const Index bytes = element_bytes(operation.type);
  flags = flags_of(operation.routine, form);

  const auto add = [&](const measure::Item& item) {
    // BLAS++ wants mutable pointers to its inputs.
    a.push_back(const_cast<std::byte*>(operands.a()) + item.a * bytes);
    b.push_back(const_cast<std::byte*>(operands.b()) + item.b * bytes);
    c.push_back(operands.c() + item.c * bytes);
    if (sizes.empty() || workload.shape.mixed) {
      const measure::Layout layout = workload.layout(item);
      Sizes size{static_cast<int>(item.extent.m), static_cast<int>(item.extent.n),
                 static_cast<int>(item.extent.k), static_cast<int>(layout.a.ld),
                 static_cast<int>(layout.b.ld),   static_cast<int>(layout.c.ld)};
      if (form.row_major) {
        std::swap(size.m, size.n);
      }
      if (swap_inputs) {
        std::swap(size.lda, size.ldb);
      }
      sizes.push_back(size);
    }
  };
  if (form.summed) {
    starts.push_back(0);
    for (const std::vector<Index>& items : workload.items_by_output()) {
      for (const Index i : items) {
        add(workload.items[i]);
      }
      starts.push_back(count());
    }
  } else {
    for (const measure::Item& item : workload.items) {
      add(item);
    }
  }

  measure::Layout first = workload.first_layout();
  if (swap_inputs) {
    std::swap(a, b);
    std::swap(first.a, first.b);
  }
  if (!workload.shape.mixed && !form.gathered && !form.summed) {
    strides = {first.a.footprint() * bytes, first.b.footprint() * bytes,
               first.c.footprint() * bytes};
  }
}

std::string fortran_name(measure::Operation operation) {
  std::string symbol = name(operation);
  if (is_hermitian(operation.routine) && !is_complex(operation.type)) {
    symbol.replace(1, 2, "sy");
  }
  return symbol;
}

const void* one_of(measure::Type type) {
  static constexpr std::complex<float> single_one{1};
  static constexpr std::complex<double> double_one{1};
  return is_single(type) ? static_cast<const void*>(&single_one) : &double_one;
}

}  // namespace shoal::bench
