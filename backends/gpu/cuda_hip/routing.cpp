#include "gpu/cuda_hip/routing.hpp"

#include "gpu/cuda_hip/handover.hpp"

#include <algorithm>

namespace shoal::SHOAL_VENDOR {
namespace {

using cuda_hip::Batching;
using cuda_hip::HostScalars;
using cuda_hip::Thresholds;
using math::ElementType;
using ops::Level3;

bool is_worth_it(Index size, ElementType type, Index Thresholds::* column) {
  const auto forced = forced_route();
  return forced ? *forced == cuda_hip::Route::library : size >= thresholds_for(type).*column;
}

cuda_hip::Items place(gpu::Program& program, const ops::Addresses& addresses, Batching batching,
                      ElementType type, Index first, Index count, Index offset = 0) {
  if (batching == Batching::one || batching == Batching::strided) {
    return {displaced(addresses[first], offset), addresses.stride / math::size_of(type)};
  }
  std::vector<void*> pointers(count);
  for (Index i = 0; i < count; ++i) {
    pointers[i] = displaced(addresses[first + i], offset);
  }
  return {.table = program.add_table(pointers)};
}

/// `turns` makes it C^T = B^T A^T, for a C in rows.
bool add_group(cuda_hip::Products& p, const ops::Bin& bin, bool turns) {
  const auto call = ops::column_major(bin.shape, most_size);
  if (!call || call->turned != turns) {
    return false;
  }
  const auto [left, right] = turns ? std::pair(call->b, call->a) : std::pair(call->a, call->b);
  p.op_a.push_back(left.turn);
  p.op_b.push_back(right.turn);
  p.m.push_back(call->m);
  p.n.push_back(call->n);
  p.k.push_back(call->k);
  p.lda.push_back(left.ld);
  p.ldb.push_back(right.ld);
  p.ldc.push_back(call->ldc);
  p.counts.push_back(static_cast<int>(bin.count));
  return true;
}

/// `call_for(first, count)` makes the library's call for some of the items. If the library refuses
/// one when it runs, Shoal's kernels do the items from there on.
template <class CallFor>
void set_calls(const Level3& op, gpu::Prepared& prepared, Batching batching, const char* routine,
               const CallFor& call_for) {
  std::vector<cuda_hip::LibraryCall> calls;
  for (Index first = 0; first < op.items; first += most_items) {
    if (!calls.emplace_back(call_for(first, std::min(most_items, op.items - first))).run) {
      return;
    }
  }
  constexpr std::array forms{" ", " strided ", " pointer ", " grouped "};
  prepared.route =
      std::string(calls.front().name) + forms.at(static_cast<std::size_t>(batching)) + routine;
  prepared.instead = [route = prepared.route, calls = std::move(calls)](
                         gpu::KernelStream& stream, const ops::Operation& operation, char* tables) {
    auto& own = static_cast<Stream&>(stream);
    for (Index i = 0; i < std::ssize(calls); ++i) {
      if (!try_library(own, calls[i], tables, route)) {
        return finish_with_kernels(own, std::get<Level3>(operation.what), i * most_items);
      }
    }
  };
}

void route_gemm(const Level3& op, gpu::Prepared& prepared) {
  const auto bins = op.bins();
  const ElementType type = op.type;
  const bool grouped = bins.size() > 1;
  const Index items = op.items;
  const auto column = grouped     ? &Thresholds::gemm_grouped
                      : items > 1 ? &Thresholds::gemm_batch
                                  : &Thresholds::gemm;
  const bool turns = bins.front().shape.c.row_stride != 1;
  for (const ops::Bin& bin : bins) {
    if (!is_worth_it(std::min({bin.shape.m, bin.shape.n, bin.shape.inputs.k}), type, column) ||
        bin.shape.inputs.k == 0) {
      return;
    }
  }
  const ops::Addresses& a = turns ? op.b : op.a;
  const ops::Addresses& b = turns ? op.a : op.b;
  if (!is_aligned(a, type) || !is_aligned(b, type) || !is_aligned(op.c, type)) {
    return;
  }
  const bool strided = op.is_regular && std::min({a.stride, b.stride, op.c.stride}) >= 0;
  const bool conjugate = bins.front().shape.conjugate_scalars;
  const Batching batching = items == 1 ? Batching::one
                            : grouped  ? Batching::grouped
                            : strided  ? Batching::strided
                                       : Batching::pointer;
  set_calls(op, prepared, batching, "gemm", [&](Index first, Index count) {
    cuda_hip::Products p;
    for (const ops::Bin& bin : bins_between(op, first, first + count)) {
      if (!add_group(p, bin, turns)) {
        return cuda_hip::LibraryCall{};
      }
    }
    p.type = type;
    p.batching = batching;
    p.alpha = HostScalars(op.alpha.constant, conjugate, type, p.counts.size());
    p.beta = HostScalars(op.beta.constant, conjugate, type, p.counts.size());
    p.a = place(prepared.program, a, batching, type, first, count);
    p.b = place(prepared.program, b, batching, type, first, count);
    p.c = place(prepared.program, op.c, batching, type, first, count);
    return library_call(p);
  });
}

void route_trsm(const Level3& op, gpu::Prepared& prepared) {
  const ops::Shape& shape = op.bins().front().shape;
  const Index count = op.items;
  const ElementType type = op.type;
  if (op.bins().size() > 1 ||
      !is_worth_it(shape.m, type, count > 1 ? &Thresholds::trsm_batch : &Thresholds::trsm) ||
      !is_aligned(op.a, type) || !is_aligned(op.c, type)) {
    return;
  }
  const std::optional<ops::ColumnMajor> found = ops::column_major(shape, most_size);
  if (!found) {
    return;
  }
  const ops::ColumnMajor& call = *found;
  const Index size = math::size_of(type);
  const Batching batching = count > 1 ? Batching::pointer : Batching::one;
  set_calls(op, prepared, batching, "trsm", [&](Index first, Index some) {
    return library_call(cuda_hip::Solves{
        .type = type,
        .batching = batching,
        .right = call.turned,
        .upper = call.upper,
        .unit = shape.a_structure == math::Structure::unit_triangular,
        .op = call.a.turn,
        .m = call.m,
        .n = call.n,
        .lda = call.a.ld,
        .ldb = call.ldc,
        .count = static_cast<int>(some),
        .alpha = HostScalars(op.alpha.constant, shape.conjugate_scalars, type),
        .a = place(prepared.program, op.a, batching, type, first, some, call.a_offset * size),
        .b = place(prepared.program, op.c, batching, type, first, some, call.c_offset * size)});
  });
}

}  // namespace

void route_to_library(const Level3& op, gpu::Prepared& prepared) {
  using Source = ops::Scalars::Source;
  const ops::Shape& shape = op.bins().front().shape;
  if (op.alpha.source != Source::constant || op.beta.source != Source::constant ||
      op.alpha.constant == 0.0 || !op.starts.empty() || !libraries_are_up()) {
    return;
  }
  if (op.action == Level3::Action::solve) {
    route_trsm(op, prepared);
  } else if (shape.a_structure == math::Structure::general &&
             shape.c_structure == math::Structure::general) {
    route_gemm(op, prepared);
  }
}

}  // namespace shoal::SHOAL_VENDOR
