#include "measure/workload.hpp"

#include <shoal/error.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace shoal::measure {
namespace {

using testkit::Access;
using testkit::Dim;
using testkit::Layout;
using testkit::Recipe;
using testkit::Role;
using testkit::Structure;

constexpr Index products_per_output = 20;

Extent fitted(const Routine& routine, Form form, Extent size) {
  size.n = routine.uses(Dim::m) && routine.uses(Dim::n) ? size.n : size.m;
  if (routine.takes.side) {
    size.k = form.right ? size.n : size.m;
  } else if (!routine.uses(Dim::k)) {
    size.k = size.n == size.m ? size.m : 1;
  }
  return size;
}

/// All but the count.
Recipe recipe_of(Operation operation, const BatchShape& shape) {
  const Routine& routine = *operation.routine;
  const Form form = shape.form;
  Recipe recipe{routine, operation.type, 0};
  recipe.timed = true;
  recipe.size = fitted(routine, form, shape.size);
  recipe.mixed = shape.mixed;
  recipe.ragged = form.ragged;
  recipe.side.value = form.right ? Side::right : Side::left;
  recipe.uplo.value = form.upper ? Uplo::upper : Uplo::lower;
  recipe.alpha.draw = recipe.beta.draw = testkit::Draw::one;
  const Structure of_output = routine.matrices.back().structure;
  for (std::size_t i = 0; i < recipe.operands.size(); ++i) {
    const bool in_rank_update = of_output != Structure::general && i + 1 < recipe.operands.size();
    const bool transposed = form.transposed && (i == 0 || in_rank_update);
    const bool by_rows = form.row_major != transposed;
    recipe.operands[i] = {
        .form = shape.mixed     ? testkit::Form::range
                : form.gathered ? testkit::Form::gathered
                                : testkit::Form::strided,
        .layout = form.padded ? (by_rows ? Layout::padded_rows : Layout::padded_cols)
                              : (by_rows ? Layout::row_major : Layout::col_major),
        .conjugate = transposed && of_output == Structure::hermitian,
        .margin = form.misaligned ? size_of(routine.matrices[i].type(operation.type)) : 0};
  }
  return recipe;
}

double item_bytes(const Recipe& recipe, Extent size, bool summed) {
  double bytes = 0;
  for (std::size_t i = 0; i < recipe.operands.size(); ++i) {
    const Role& role = recipe.routine->matrices[i];
    const Index elements = footprint({size[role.rows], size[role.cols]}, recipe.operands[i].layout);
    bytes += static_cast<double>(role.access == Access::aside ? 0 : elements) *
             static_cast<double>(size_of(role.type(recipe.type))) /
             (summed && role.is_result() ? products_per_output : 1);
  }
  return bytes;
}

double mean_item_bytes(const Recipe& recipe, bool summed) {
  if (recipe.ragged) {  // nearly, since a square A is larger on average
    const auto [m, n, k] = recipe.size;
    return item_bytes(recipe, {(m + 1) / 2, (n + 1) / 2, (k + 1) / 2}, summed);
  }
  const Index least = recipe.mixed ? 1 : recipe.size.m;
  double bytes = 0;
  for (Index order = least; order <= recipe.size.m; ++order) {
    bytes += item_bytes(recipe, recipe.size.at_order(order), summed);
  }
  return bytes / static_cast<double>(recipe.size.m - least + 1);
}

Index item_count(const Recipe& recipe, const BatchShape& shape) {
  const double fitting =
      static_cast<double>(shape.working_set) / mean_item_bytes(recipe, shape.form.summed);
  return shape.count.value_or(std::max(Index{1}, static_cast<Index>(fitting)));
}

Work work_of(const testkit::Problem& problem) {
  Work work;
  for (const auto [m, n, k] : problem.sizes) {
    const auto [multiplies, adds] = problem.routine().count(
        static_cast<double>(m), static_cast<double>(n), static_cast<double>(k));
    work.flops += is_complex(problem.recipe.type) ? 6 * multiplies + 2 * adds : multiplies + adds;
  }
  for (const testkit::Operand& operand : problem.operands) {
    const Access access = operand.role.access;
    const Index passes = access == Access::aside ? 0 : access == Access::update ? 2 : 1;
    for (const testkit::View& view : operand.items) {
      const Index elements = operand.role.structure == Structure::general
                                 ? view.rows * view.cols
                                 : (view.rows * view.cols + std::min(view.rows, view.cols)) / 2;
      work.bytes += static_cast<double>(passes * elements * size_of(operand.type));
    }
  }
  return work;
}

}  // namespace

void require_memory(Operation operation, const BatchShape& shape) {
  // The host's data, the device's, the result that is checked and the streaming loop's arrays.
  constexpr double copies = 4;
  // The judge holds about two copies of one item, as complex doubles.
  const Recipe recipe = recipe_of(operation, shape);
  const double judged =
      32 * item_bytes(recipe, recipe.size, false) / static_cast<double>(size_of(operation.type));
  // The views of each item; for a mixed batch, also those in each queued call.
  const double bookkeeping = shape.mixed ? 4096 : 256;
  const Index count = item_count(recipe, shape);
  const double needed =
      judged + static_cast<double>(count) *
                   (copies * mean_item_bytes(recipe, shape.form.summed) + bookkeeping);
  const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (installed > 0 && needed > installed) {
    throw OutOfMemory(fmt::format(
        "measuring {} with size {} and count {} needs about {:.3g} GB, but this machine has "
        "{:.3g} GB",
        name(operation), label(shape.size), count, needed * 1e-9, installed * 1e-9));
  }
}

Workload make_workload(Operation operation, const BatchShape& shape) {
  require_memory(operation, shape);
  Recipe recipe = recipe_of(operation, shape);
  recipe.count = item_count(recipe, shape);
  if (shape.form.summed) {
    recipe.sums = std::max(Index{1}, recipe.count / products_per_output);
  }
  Workload workload{operation, shape, generate(recipe)};
  workload.shape.size = recipe.size;
  workload.work = work_of(workload.problem);
  for (const testkit::Operand& operand : workload.problem.operands) {
    workload.working_set += operand.role.access == Access::aside ? 0 : std::ssize(operand.memory);
  }
  return workload;
}

}  // namespace shoal::measure
