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
  std::function<std::string(Index item, Index code)> complaint;
  bool bad_argument = false;

  // `code_of(i)` is 0 for a sound item.
  template <class Code>
  void raise_if_any(const Code& code_of) const {
    std::vector<Shape> indices;
    Index first = 0;
    Index first_item = 0;
    for (Index i = 0, count = count_of(batch); i < count; ++i) {
      if (const Index code = code_of(i); code != 0) {
        first = indices.empty() ? code : first;
        first_item = indices.empty() ? i : first_item;
        indices.push_back(unravel(i, batch));
      }
    }
    if (indices.empty()) {
      return;
    }
    const std::string message = fmt::format(
        "{}: {}{} {}{}", routine, argument,
        batch.empty() ? "" : fmt::format("[{}]", fmt::join(indices[0], ", ")),
        complaint(first_item, first),
        indices.size() > 1 ? fmt::format("; it is the first of {} such items", indices.size())
                           : "");
    if (bad_argument) {
      throw InvalidArgument(message);
    }
    throw BadItems(message, std::move(indices), first);
  }
};

std::string complaint_of(Defect defect, Index code) {
  switch (defect) {
    case Defect::singular:
      return fmt::format("is singular: step {} of its elimination finds no pivot", code);
    case Defect::indefinite:
      return fmt::format("is not positive definite, from its leading minor of order {} on", code);
    case Defect::not_finite:
      return code == 1 ? "holds an infinity or a NaN, so its iteration did not converge"
                       : "did not converge";
    case Defect::zero_on_diagonal: break;
  }
  return fmt::format("is singular: element {} of its diagonal, counted from 1, is zero", code);
}

Report report_on(const Call& call, const Stack& stack, Defect defect) {
  return {std::string(call.subject({}).routine), std::string(stack.name), stack.batch,
          [defect](Index /*item*/, Index code) { return complaint_of(defect, code); }};
}

std::span<std::int32_t> codes_for(Call& call, Report report) {
  const auto codes = span_of(call.job().allocate(DType::int32, report.batch, MemoryKind::pinned));
  call.job().check_afterwards([report = std::move(report), codes] {
    report.raise_if_any([&](Index i) { return codes[i]; });
  });
  return codes;
}

}  // namespace

std::span<std::int32_t> take_info(Call& call, nb::handle info, const Shape& batch,
                                  const std::vector<Stack>& inputs) {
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
  return codes_for(call, report_on(call, a, defect));
}

std::span<std::int32_t> checked_codes(Call& call, std::string_view argument, const Shape& batch,
                                      std::function<std::string(Index item, Index code)> complaint,
                                      bool bad_argument) {
  return codes_for(call, {std::string(call.job().routine()), std::string(argument), batch,
                          std::move(complaint), bad_argument});
}

Stack checked_diagonals(Call& call, const Stack& a) {
  Stack packed = call.scratch(a.diagonals().layout(), MemoryKind::pinned);
  if (a.is_empty()) {
    return packed;
  }
  const Report report = report_on(call, a, Defect::zero_on_diagonal);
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
