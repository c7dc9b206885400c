#include "bad_items.hpp"

#include "overlap.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace shoal::python {
namespace {

struct Report {
  std::string routine;
  std::string argument;
  Shape batch;
  const char* complaint;  // with a place for the code

  Report(const Call& call, const Stack& stack, const char* text)
      : routine(call.subject({}).routine),
        argument(stack.name),
        batch(stack.batch),
        complaint(text) {}

  // `code_of(i)` is 0 for a sound item.
  template <class Code>
  void raise_if_any(const Code& code_of) const {
    std::vector<Shape> indices;
    Index first = 0;
    for (Index i = 0, count = count_of(batch); i < count; ++i) {
      if (const Index code = code_of(i); code != 0) {
        first = indices.empty() ? code : first;
        indices.push_back(unravel(i, batch));
      }
    }
    if (indices.empty()) {
      return;
    }
    const std::string message = fmt::format(
        "{}: {}{} {}{}", routine, argument,
        batch.empty() ? "" : fmt::format("[{}]", fmt::join(indices[0], ", ")),
        fmt::format(fmt::runtime(complaint), first),
        indices.size() > 1 ? fmt::format("; it is the first of {} such items", indices.size())
                           : "");
    throw BadItems(message, std::move(indices), first);
  }
};

Tensor take_info(Call& call, const Stack& a, nb::handle info) {
  const Subject subject = call.subject("info");
  Tensor codes = call.integers(subject, info, true);
  if (codes.shape != a.batch || !codes.is_contiguous()) {
    subject.refuse(PyExc_ValueError,
                   fmt::format("has the shape {}, but must be contiguous and of the batch's, {}",
                               shape_text(codes.shape), shape_text(a.batch)));
  }
  if (const Stack place = Stack::of(codes); may_overlap(place, a) || call.overlaps_out(place)) {
    subject.refuse(PyExc_ValueError, "lies within the memory of a or of out");
  }
  return codes;
}

}  // namespace

std::span<std::int32_t> codes_for(Call& call, const Stack& a, nb::handle info, Defect defect) {
  const Tensor codes = info.is_none()
                           ? call.job().allocate(DType::int32, a.batch, MemoryKind::pinned)
                           : take_info(call, a, info);
  const std::span span(reinterpret_cast<std::int32_t*>(codes.data),
                       static_cast<std::size_t>(a.count()));
  if (info.is_none()) {
    const Report report(call, a,
                        defect == Defect::singular
                            ? "is singular: step {} of its elimination finds no pivot"
                            : "is not positive definite, from its leading minor of order {} on");
    call.job().check_afterwards(
        [report, span] { report.raise_if_any([&](Index i) { return span[i]; }); });
  }
  return span;
}

Stack checked_diagonals(Call& call, const Stack& a) {
  Stack packed = call.scratch(a.diagonals().layout(), MemoryKind::pinned);
  const Report report(call, a, "is singular: element {} of its diagonal, counted from 1, is zero");
  call.job().check_afterwards([report, packed] {
    with_element(packed.dtype, [&]<class T>(T zero) {
      report.raise_if_any([&](Index i) -> Index {
        const Item& item = packed.sample(i);
        const T* const first =
            reinterpret_cast<const T*>(item.data) + (packed.listed ? 0 : i * item.rows);
        const Index position = std::find(first, first + item.rows, zero) - first;
        return position < item.rows ? position + 1 : 0;
      });
    });
  });
  return packed;
}

}  // namespace shoal::python
