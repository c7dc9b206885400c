#include "peers/blas_batch.hpp"

#include <algorithm>
#include <complex>
#include <map>

namespace shoal::bench {
namespace {

Flags flags_of(measure::Operation operation, measure::Form form) {
  Flags flags;
  flags.side = form.right != form.row_major ? 'R' : 'L';
  // The form names a triangle of A as it is used, and the BLAS one of A as it is stored.
  const bool flipped = form.row_major != (form.transposed && operation.routine->takes.diag);
  flags.uplo = form.upper != flipped ? 'U' : 'L';
  const testkit::Structure of_output = operation.routine->matrices.back().structure;
  if (of_output != testkit::Structure::general) {
    if (form.transposed != form.row_major) {
      flags.trans_a = of_output == testkit::Structure::hermitian ? 'C' : 'T';
    }
  } else if (form.transposed) {
    (operation.is("gemm") && form.row_major ? flags.trans_b : flags.trans_a) = 'T';
  }
  return flags;
}

int leading_dimension(const testkit::View& view) {
  return static_cast<int>(view.maker == testkit::Maker::row_major ? view.row_stride
                                                                  : view.col_stride);
}

}  // namespace

BlasBatch::BlasBatch(measure::Operands& operands) : operation(operands.workload().operation) {
  const testkit::Problem& problem = operands.workload().problem;
  const measure::Form form = operands.workload().shape.form;
  flags = flags_of(operation, form);
  // A routine with fewer than three matrices gets one again, as a B that nobody looks at.
  const bool swap_inputs = form.row_major && operation.is("gemm");
  const testkit::Operand& first = problem.operands[swap_inputs ? 1 : 0];
  const testkit::Operand& second = problem.operands[swap_inputs                          ? 0
                                                    : problem.recipe.operands.size() > 1 ? 1
                                                                                         : 0];
  const testkit::Operand& output =
      problem.output().role.is_result() ? problem.output() : problem["results"];

  const auto add = [&](Index item) {
    const Index target = problem.targets[item];
    a.push_back(operands.address(first.role.name, item));
    b.push_back(operands.address(second.role.name, item));
    c.push_back(operands.address(output.role.name, target));
    if (sizes.empty() || problem.recipe.mixed) {
      const auto [m, n, k] = problem.sizes[item];
      sizes.push_back({static_cast<int>(form.row_major ? n : m),
                       static_cast<int>(form.row_major ? m : n), static_cast<int>(k),
                       leading_dimension(first.items[item]), leading_dimension(second.items[item]),
                       leading_dimension(output.items[target])});
    }
  };
  if (form.summed) {
    starts.push_back(0);
    for (const std::vector<Index>& items : problem.items_by_output()) {
      std::ranges::for_each(items, add);
      starts.push_back(count());
    }
  } else {
    std::ranges::for_each(problem.targets, add);
  }
  if (!problem.recipe.mixed && !form.gathered && !form.summed) {
    const Index bytes = size_of(operation.type);
    strides = {first.levels[0].stride * bytes, second.levels[0].stride * bytes,
               output.levels[0].stride * bytes};
  }
}

Groups::Groups(const BlasBatch& batch) {
  std::map<Sizes, std::vector<Index>> members;
  for (Index i = 0; i < batch.count(); ++i) {
    members[batch.sizes[batch.sizes.size() > 1 ? i : 0]].push_back(i);
  }
  const auto* one = static_cast<const std::byte*>(one_of(batch.operation.type));
  for (const auto& [size, group] : members) {
    m.push_back(size.m);
    n.push_back(size.n);
    k.push_back(size.k);
    lda.push_back(size.lda);
    ldb.push_back(size.ldb);
    ldc.push_back(size.ldc);
    lengths.push_back(static_cast<int>(group.size()));
    ones.insert(ones.end(), one, one + size_of(batch.operation.type));
    side += batch.flags.side;
    uplo += batch.flags.uplo;
    trans_a += batch.flags.trans_a;
    trans_b += batch.flags.trans_b;
    diag += batch.flags.diag;
    for (const Index i : group) {
      items.push_back(i);
      a.push_back(batch.a[i]);
      b.push_back(batch.b[i]);
      c.push_back(batch.c[i]);
    }
    ++count;
  }
}

std::string fortran_name(measure::Operation operation) {
  const std::string_view other = operation.routine->on_reals;
  return name(other.empty() || is_complex(operation.type)
                  ? operation
                  : measure::Operation{other, operation.type});
}

const void* one_of(measure::Type type) {
  static constexpr std::complex<float> single_one{1};
  static constexpr std::complex<double> double_one{1};
  return measure::is_single(type) ? static_cast<const void*>(&single_one) : &double_one;
}

}  // namespace shoal::bench
