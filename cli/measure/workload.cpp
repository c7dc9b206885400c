#include "measure/workload.hpp"

#include <shoal/error.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <utility>

namespace shoal::measure {
namespace {

// The standard fixes this engine's output but not that of its distributions, so none is used.
using Engine = std::mt19937_64;

constexpr Index products_per_output = 20;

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
void make_nearly_unitary(HostArray& a, Placement place, bool upper, Engine& engine) {
  constexpr double departure = 0x1p-7;
  const double off_diagonal = departure / std::sqrt(static_cast<double>(place.rows));
  place.for_each([&](Index i, Index j) {
    const Index at = place.at(i, j);
    const Complex value = a.get(at);
    if (i == j) {
      a.set(at, value / std::abs(value) * (1 + departure * draw_real(engine)));
    } else if ((i < j) == upper) {
      a.set(at, value * off_diagonal);
    }
  });
}

void make_diagonal_real(HostArray& matrices, Placement place) {
  for (Index i = 0; i < place.rows; ++i) {
    matrices.set(place.at(i, i), matrices.get(place.at(i, i)).real());
  }
}

template <class T>
void shuffle_with(Engine& engine, std::vector<T>& values) {
  for (std::size_t left = values.size(); left > 1; --left) {
    std::swap(values[left - 1], values[engine() % left]);
  }
}

double mean_item_bytes(Operation operation, const BatchShape& shape) {
  const auto elements_of = [&](Extent size) {
    const Item item{fit_extent(operation.routine, shape.form, size)};
    const auto [a, b, c] = layout_of(operation.routine, shape.form, item);
    return static_cast<double>(a.footprint() + b.footprint()) +
           static_cast<double>(c.footprint()) / (shape.form.summed ? products_per_output : 1);
  };
  double elements = shape.mixed ? 0 : elements_of(shape.size);
  for (Index order = 1; shape.mixed && order <= shape.size.m; ++order) {
    elements += elements_of(order) / static_cast<double>(shape.size.m);
  }
  return elements * static_cast<double>(element_bytes(operation.type));
}

Index item_count(Operation operation, const BatchShape& shape) {
  const double fitting = static_cast<double>(shape.working_set) / mean_item_bytes(operation, shape);
  return shape.count.value_or(std::max(Index{1}, static_cast<Index>(fitting)));
}

/// Every output gets at least one product.
std::vector<Index> draw_targets(Index count, Index outputs, Engine& engine) {
  std::vector<Index> targets(count);
  for (Index i = 0; i < count; ++i) {
    targets[i] = i < outputs ? i : static_cast<Index>(engine() % outputs);
  }
  shuffle_with(engine, targets);
  return targets;
}

/// Fills in the items and their work. Returns the offsets at which the operands end.
Item place_items(Workload& workload, Engine& engine) {
  const BatchShape& shape = workload.shape;
  const Layout first = workload.first_layout();
  Item next{shape.size, first.a.offset, first.b.offset, first.c.offset};
  for (Item& item : workload.items) {
    if (shape.mixed) {
      next.extent = 1 + static_cast<Index>(engine() % shape.size.m);
    }
    item = next;
    const Layout layout = workload.layout(item);
    next.a += layout.a.footprint();
    next.b += layout.b.footprint();
    next.c += layout.c.footprint();
    const Work work = work_of(workload.operation, item.extent);
    workload.work.flops += work.flops;
    workload.work.bytes += work.bytes;
  }

  workload.outputs = workload.count();
  if (shape.form.gathered) {
    shuffle_with(engine, workload.items);
  } else if (shape.form.summed) {
    workload.outputs = std::max(Index{1}, workload.count() / products_per_output);
    workload.targets = draw_targets(workload.count(), workload.outputs, engine);
    for (Index i = 0; i < workload.count(); ++i) {
      workload.items[i].c = first.c.offset + workload.targets[i] * first.c.footprint();
    }
    next.c = first.c.offset + workload.outputs * first.c.footprint();
    const Index spared = (workload.count() - workload.outputs) * 2 * shape.size.m * shape.size.n;
    workload.work.bytes -= static_cast<double>(spared * element_bytes(workload.operation.type));
  }
  return next;
}

}  // namespace

std::vector<std::vector<Index>> Workload::items_by_output() const {
  std::vector<std::vector<Index>> lists(outputs);
  for (Index i = 0; i < std::ssize(targets); ++i) {
    lists[targets[i]].push_back(i);
  }
  return lists;
}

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
        name(operation), name(shape.size), count, needed * 1e-9, installed * 1e-9));
  }
}

Workload make_workload(Operation operation, const BatchShape& shape) {
  require_memory(operation, shape);
  const auto [routine, type] = operation;
  Engine engine;

  Workload workload;
  workload.operation = operation;
  workload.shape = shape;
  workload.shape.size = fit_extent(routine, shape.form, shape.size);
  workload.items.resize(item_count(operation, shape));
  const Item end = place_items(workload, engine);

  workload.a = draw_array(type, end.a, engine);
  workload.b = draw_array(type, end.b, engine);
  workload.c = draw_array(type, end.c, engine);
  for (const Item& item : workload.items) {
    const Layout layout = workload.layout(item);
    if (is_in_place(routine)) {
      make_nearly_unitary(workload.a, layout.a, shape.form.upper, engine);
    } else if (routine == Routine::hemm) {
      make_diagonal_real(workload.a, layout.a);
    } else if (is_hermitian(routine)) {
      make_diagonal_real(workload.c, layout.c);
    }
  }
  return workload;
}

}  // namespace shoal::measure
