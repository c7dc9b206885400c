#include "calls/pivots.hpp"

#include <algorithm>

namespace shoal::python {
namespace {

Index steps_of(const Size& size) { return std::min(size.rows, size.cols); }

Tensor take_shaped(Call& call, const Subject& subject, nb::handle object, const Shape& expected) {
  Tensor pivots = call.integers(subject, object, false);
  if (pivots.shape != expected) {
    subject.refuse(PyExc_ValueError, fmt::format("has the shape {}, but the factors call for {}",
                                                 shape_text(pivots.shape), shape_text(expected)));
  }
  return pivots;
}

Tensor take_list(Call& call, const Stack& lu, nb::handle object) {
  const nb::tuple vectors = arrays_in(object);
  if (!is_list(object) || vectors.size() != lu.items.size()) {
    call.subject("pivots").refuse(is_list(object) ? PyExc_ValueError : PyExc_TypeError,
                                  fmt::format("must be a list of {}, as lu is", lu.items.size()));
  }
  Stack from{"pivots", DType::int32, true, lu.batch, {}, {}};
  for (Index i = 0; i < std::ssize(lu.items); ++i) {
    const Tensor vector =
        take_shaped(call, call.subject("pivots", i), vectors[i], {steps_of(lu.items[i])});
    from.items.push_back(Item::of(vector, true, false));
  }
  Tensor packed = call.job().allocate(DType::int32, pivots_shape(lu));
  Stack to = from;
  std::byte* next = packed.data;
  for (Item& item : to.items) {
    item.data = std::exchange(next, next + item.rows * sizeof(std::int32_t));
    item.row_stride = 1;
  }
  call.job().copy(from, to);
  return packed;
}

// The library passes over a pivot that is out of range, as the last one of PyTorch's always is.
void check_range(Call& call, const Stack& lu, const Tensor& pivots) {
  const Tensor seen = call.job().allocate(DType::int32, pivots.shape, MemoryKind::pinned);
  call.job().copy(pivots, seen);
  call.job().check_afterwards(
      [routine = std::string(call.job().routine()), lu, all = span_of(seen)] {
        const std::int32_t* pivot = all.data();
        for (Index i = 0, count = lu.count(); i < count; ++i) {
          const Index rows = lu.sample(i).rows;
          for (const std::int32_t* const end = pivot + rows; pivot != end; ++pivot) {
            if (*pivot < 0 || *pivot >= rows) {
              throw InvalidArgument(fmt::format(
                  "{}: pivots has a {} for a matrix of {} rows; they count from 0, as SciPy's do",
                  routine, *pivot, rows));
            }
          }
        }
      });
  call.settle();
}

}  // namespace

Shape pivots_shape(const Stack& a) {
  Index total = 0;
  for (const Item& item : a.items) {
    total += steps_of(item);
  }
  return Size{total, 1, true, false}.shape(a.listed ? Shape{} : a.batch);
}

std::span<std::int32_t> span_of(const Tensor& contiguous) {
  return {reinterpret_cast<std::int32_t*>(contiguous.data),
          static_cast<std::size_t>(count_of(contiguous.shape))};
}

nb::object pivots_for_user(const Stack& a, const nb::object& array) {
  if (!a.listed) {
    return array;
  }
  nb::list views;
  Py_ssize_t first = 0;
  for (const Item& item : a.items) {
    views.append(array[nb::slice(first, first + steps_of(item))]);
    first += steps_of(item);
  }
  return views;
}

Tensor take_pivots(Call& call, const Stack& lu, nb::handle object) {
  Tensor pivots = lu.listed ? take_list(call, lu, object)
                            : take_shaped(call, call.subject("pivots"), object, pivots_shape(lu));
  if (!lu.is_empty()) {
    check_range(call, lu, pivots);
  }
  return pivots;
}

std::span<std::int32_t> pivots_for(Call& call, const Stack& broadcast_lu, const Tensor& pivots) {
  const Tensor needed =
      broadcast_lu.batch.empty() ? pivots : pivots.broadcast(pivots_shape(broadcast_lu));
  if (needed.is_contiguous() && !call.overlaps_out(Stack::of(needed))) {
    return span_of(needed);
  }
  const Tensor packed = call.job().allocate(DType::int32, needed.shape);
  call.job().copy(needed, packed);
  return span_of(packed);
}

}  // namespace shoal::python
