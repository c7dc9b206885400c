#include "measure/workload.hpp"

#include <shoal/error.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>

namespace shoal::measure {
namespace {

// The standard fixes this engine's output but not that of its distributions, so none is used.
using Engine = std::mt19937_64;

/// A value of either sign whose magnitude is in [0.5, 1).
double draw_real(Engine& engine) {
  const std::uint64_t bits = engine();
  const double magnitude = 0.5 + static_cast<double>(bits >> 12U) * 0x1p-53;
  return (bits & 1U) != 0 ? -magnitude : magnitude;
}

HostArray draw_array(Type type, Index size, Engine& engine) {
  HostArray array{type, size};
  for (Index i = 0; i < size; ++i) {
    const double real = draw_real(engine);
    array.set(i, {real, is_complex(type) ? draw_real(engine) : 0});
  }
  return array;
}

/// Turns a random matrix into one whose singular values are within about 2% of 1. Applying it or
/// its inverse `safe_repeats` times then scales a vector by less than 2^40 either way.
void make_nearly_unitary(HostArray& a, Item item, Engine& engine) {
  constexpr double departure = 0x1p-7;
  const double off_diagonal = departure / std::sqrt(static_cast<double>(item.order));
  for (Index j = 0; j < item.order; ++j) {
    for (Index i = j; i < item.order; ++i) {
      const Index at = item.offset + i + j * item.order;
      const Complex value = a.get(at);
      a.set(at, i == j ? value / std::abs(value) * (1 + departure * draw_real(engine))
                       : value * off_diagonal);
    }
  }
}

void make_diagonal_real(HostArray& matrices, Item item) {
  for (Index i = 0; i < item.order; ++i) {
    const Index at = item.offset + i + i * item.order;
    matrices.set(at, matrices.get(at).real());
  }
}

double mean_item_bytes(Operation operation, const BatchShape& shape) {
  const auto n = static_cast<double>(shape.size);
  const double elements = shape.mixed ? (n + 1) * (2 * n + 1) / 6 : n * n;
  return elements * (input_count(operation.routine) + 1) *
         static_cast<double>(element_bytes(operation.type));
}

Index item_count(Operation operation, const BatchShape& shape) {
  const double fitting = static_cast<double>(shape.working_set) / mean_item_bytes(operation, shape);
  return shape.count.value_or(std::max(Index{1}, static_cast<Index>(fitting)));
}

}  // namespace

void require_memory(Operation operation, const BatchShape& shape) {
  // The host's data, the device's, the result that is checked and the streaming loop's arrays.
  constexpr double copies = 3.5;
  // The views of a mixed batch, here and in each queued call.
  const double bookkeeping = shape.mixed ? 4096 : sizeof(Item);
  const Index count = item_count(operation, shape);
  const double needed =
      static_cast<double>(count) * (copies * mean_item_bytes(operation, shape) + bookkeeping);
  const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (installed > 0 && needed > installed) {
    throw OutOfMemory(fmt::format(
        "measuring {} with size {} and count {} needs about {:.3g} GB, but this machine has "
        "{:.3g} GB",
        name(operation), shape.size, count, needed * 1e-9, installed * 1e-9));
  }
}

Workload make_workload(Operation operation, const BatchShape& shape) {
  require_memory(operation, shape);
  const auto [routine, type] = operation;
  Engine engine;

  Workload workload;
  workload.operation = operation;
  workload.shape = shape;
  workload.items.resize(item_count(operation, shape));
  Index elements = 0;
  for (Item& item : workload.items) {
    item.order = shape.mixed ? 1 + static_cast<Index>(engine() % shape.size) : shape.size;
    item.offset = elements;
    elements += item.order * item.order;
    const Work work = work_of(operation, item.order);
    workload.work.flops += work.flops;
    workload.work.bytes += work.bytes;
  }

  workload.a = draw_array(type, elements, engine);
  workload.b = draw_array(type, input_count(routine) == 2 ? elements : 0, engine);
  workload.c = draw_array(type, elements, engine);
  for (const Item item : workload.items) {
    if (is_in_place(routine)) {
      make_nearly_unitary(workload.a, item, engine);
    } else if (is_hermitian(routine)) {
      make_diagonal_real(is_rank_update(routine) ? workload.c : workload.a, item);
    }
  }
  return workload;
}

}  // namespace shoal::measure
