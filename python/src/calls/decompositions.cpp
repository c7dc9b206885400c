// eigh, svd and qr. python/shoal/_decompositions.py has their signatures and their documentation.

#include "bindings.hpp"
#include "calls/bad_items.hpp"
#include "calls/call.hpp"

#include <nanobind/stl/string_view.h>

#include <algorithm>

namespace shoal::python {
namespace {

using detail::Routine;

// In the order of the library's parameters, which is also NumPy's.
std::vector<Wanted> factors_of(Routine routine, const Stack& a, bool full) {
  const auto sized = [&](DType dtype, const auto& rule) {
    Layout layout = a.layout();
    for (Size& size : layout.sizes) {
      size = rule(size.rows, size.cols, std::min(size.rows, size.cols));
    }
    return Wanted{std::move(layout), dtype};
  };
  const auto values = [&] {
    return sized(real_of(a.dtype), [](Index, Index, Index k) { return Size{k, 1, true, false}; });
  };
  const auto left = [&] {
    return sized(a.dtype, [&](Index m, Index, Index k) { return Size{m, full ? m : k}; });
  };
  const auto right = [&] {
    return sized(a.dtype, [&](Index m, Index n, Index k) {
      return Size{!full ? k : routine == Routine::qr ? m : n, n};
    });
  };
  return routine == Routine::eigh  ? std::vector{values(), left()}
         : routine == Routine::svd ? std::vector{left(), values(), right()}
         : routine == Routine::qr  ? std::vector{left(), right()}
                                   : std::vector{values()};
}

// Without `vectors`, the result is the values alone, or R. With `in_double` it is computed in
// double precision, and then rounded.
nb::object decompose(std::string_view name, nb::handle a_in, nb::handle uplo_in, bool full,
                     bool vectors, bool in_double, nb::handle out, nb::handle on) {
  Call call{name, on};
  call.refuse_shapes_as_numpy();
  const bool hermitian = name.starts_with("eig");
  const Routine routine = name == "qr" ? Routine::qr
                          : hermitian  ? (vectors ? Routine::eigh : Routine::eigvalsh)
                                       : (vectors ? Routine::svd : Routine::svdvals);
  const Uplo uplo = uplo_of(call, uplo_in);
  const Stack given = call.input("a", a_in);
  if (hermitian) {
    call.require_square(given);
  }
  const std::vector<Wanted> factors = factors_of(routine, given, full);
  const std::vector<Stack> results =
      call.results(out, std::span(factors).last(vectors ? factors.size() : 1), !vectors);
  if (std::ranges::all_of(results, &Stack::is_empty)) {
    return call.finish();
  }

  const bool can_fail = routine != Routine::qr;
  const DType working = in_double ? double_of(given.dtype) : given.dtype;
  const bool aside =
      working != given.dtype || (can_fail && call.guards_out()) || call.overlaps_out(given);
  const std::size_t unwanted = factors.size() - results.size();
  std::vector<Stack> operands{call.as_type(given, working)};
  for (std::size_t k = 0; k < factors.size(); ++k) {
    const DType own = factors[k].dtype == given.dtype ? working : real_of(working);
    operands.push_back(aside || k < unwanted ? call.scratch(factors[k].layout, own)
                                             : results[k - unwanted]);
  }
  const auto codes =
      can_fail ? checked_codes(call, given, Defect::not_finite) : std::span<std::int32_t>();
  call.job().add([=, where = call.where()](Queue& queue) {
    const std::vector<Erased> erased(operands.begin(), operands.end());
    const Option<Uplo> triangle{uplo};
    const DeviceSpan<std::int32_t> info{codes};
    detail::CallBuilder builder(routine, where);
    for (const Erased& each : erased) {
      builder.add(each.operand());
    }
    hermitian ? builder.add(triangle) : void();
    can_fail ? builder.add(info) : void();
    detail::submit(queue, builder.call());
  });
  call.settle();
  for (std::size_t k = 0; aside && k < results.size(); ++k) {
    call.job().convert(operands[1 + unwanted + k], results[k]);
  }
  return call.finish();
}

}  // namespace

void bind_decompositions(nb::module_& module) { bind_function(module, "decompose", decompose); }

}  // namespace shoal::python
