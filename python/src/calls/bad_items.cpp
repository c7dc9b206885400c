#include "calls/bad_items.hpp"

#include "calls/overlap.hpp"
#include "calls/pivots.hpp"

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

const char* complaint_of(Defect defect) {
  switch (defect) {
    case Defect::singular: return "is singular: step {} of its elimination finds no pivot";
    case Defect::indefinite:
      return "is not positive definite, from its leading minor of order {} on";
    case Defect::zero_on_diagonal: break;
  }
  return "is singular: element {} of its diagonal, counted from 1, is zero";
}

}  // namespace

std::span<std::int32_t> take_info(Call& call, nb::handle info, const Shape& batch,
                                  std::initializer_list<Stack> inputs) {
  const Subject subject = call.subject("info");
  const Tensor codes = call.integers(subject, info, true);
  if (codes.shape != batch || !codes.is_contiguous()) {
    subject.refuse(PyExc_ValueError,
                   fmt::format("has the shape {}, but must be contiguous and of the batch's, {}",
                               shape_text(codes.shape), shape_text(batch)));
  }
  const Stack place = Stack::of(codes);
  for (const Stack& input : inputs) {
    if (may_overlap(place, input) || call.overlaps_out(place)) {
      subject.refuse(PyExc_ValueError,
                     fmt::format("lies within the memory of {} or of out", input.name));
    }
  }
  return span_of(codes);
}

std::span<std::int32_t> checked_codes(Call& call, const Stack& a, Defect defect) {
  const auto codes = span_of(call.job().allocate(DType::int32, a.batch, MemoryKind::pinned));
  call.job().check_afterwards([report = Report(call, a, complaint_of(defect)), codes] {
    report.raise_if_any([&](Index i) { return codes[i]; });
  });
  return codes;
}

Stack checked_diagonals(Call& call, const Stack& a) {
  Stack packed = call.scratch(a.diagonals().layout(), MemoryKind::pinned);
  if (a.is_empty()) {
    return packed;
  }
  const Report report(call, a, complaint_of(Defect::zero_on_diagonal));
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
