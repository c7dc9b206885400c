// Factorisations and solves through a vendor's batched LAPACK. A batch goes slice by slice through
// the stream's staging area: one kernel, the library's call, and another kernel.

#include "gpu/cuda_hip/handover.hpp"
#include "gpu/cuda_hip/routing.hpp"
#include "gpu/planner/planner.hpp"

#include <limits>

namespace shoal::SHOAL_VENDOR {
namespace {

using cuda_hip::LapackRoutine;
using cuda_hip::Systems;
using ops::Lapack;

static_assert(most_items <= gpu::StagingArea::most_items);

/// The leading dimension, if the layout is column-major and that fits an `int`.
std::optional<int> leading_dimension(const math::Layout& layout, Index rows, Index cols) {
  const Index ld = cols == 1 ? rows : layout.col_stride;
  const bool fits =
      (rows == 1 || layout.row_stride == 1) && ld >= rows && ld <= std::numeric_limits<int>::max();
  return fits ? std::optional(static_cast<int>(ld)) : std::nullopt;
}

const math::Layout& layout_of_a(const Lapack& op) {
  const ops::System& system = op.bins().front().shape;
  return op.solves() ? system.factors : system.x;
}

/// The library's arguments but for the count, if it can do the operation.
std::optional<Systems> systems_of(const Lapack& op) {
  const ops::System& system = op.bins().front().shape;
  if (op.bins().size() > 1 || op.inverts || op.finds_lost_pivots || system.m == 0 ||
      std::max(system.m, system.n) > most_size ||
      (op.factorises() ? system.m != system.n : !op.solves())) {
    return std::nullopt;
  }
  const int order = static_cast<int>(system.m);
  math::Layout a = layout_of_a(op);
  if (system.transposed) {
    std::swap(a.row_stride, a.col_stride);
  }
  // Cholesky's A is copied, so it may lie in any way.
  const auto lda = op.is_cholesky() ? order : leading_dimension(a, order, order);
  const auto ldb = op.solves() ? leading_dimension(system.x, order, system.n) : order;
  if (!lda || !ldb) {
    return std::nullopt;
  }
  const auto routine = op.is_cholesky()
                           ? (op.solves() ? LapackRoutine::potrs : LapackRoutine::potrf)
                           : (op.solves() ? LapackRoutine::getrs : LapackRoutine::getrf);
  return Systems{.type = op.type,
                 .routine = routine,
                 .transposed = system.transposed,
                 .order = order,
                 .columns = op.solves() ? static_cast<int>(system.n) : 0,
                 .lda = *lda,
                 .ldb = *ldb};
}

// The table has solves with one column.
cuda_hip::Route route_of(const Systems& systems) {
  return forced_route().value_or(systems.columns > 1 ? cuda_hip::Route::own
                                                     : listed_route(systems));
}

/// What an item has in the staging area: the elements of a copy, or pivots.
Index staged_entries(const Lapack& op) {
  const Index order = op.bins().front().shape.m;
  return op.is_cholesky() ? order * order : order;
}

/// Two launches for each slice: the one before the library's call, and the one after it.
gpu::Program plan_staging(const Lapack& op, Index slice) {
  constexpr Index entries_per_thread = 16;
  gpu::Planner planner(op.type);
  gpu::Arguments common;
  common.c = planner.items(op.x);
  common.a = op.solves() ? planner.items(op.factors) : common.c;
  common.pivots = planner.items(op.pivots);
  common.info = planner.items(op.info);
  common.cholesky = op.is_cholesky();
  common.solves = op.solves();

  const Index order = op.bins().front().shape.m;
  const Index entries = staged_entries(op);
  const Index team = entries <= 16 ? 4 : 32;
  gpu::Bin bin{{order, order, {}, {order, layout_of_a(op), {}}}};
  bin.parts = ceil_div(entries, team * entries_per_thread);
  for (; bin.first < op.items; bin.first += slice) {
    for (const gpu::Kernel kernel : {gpu::Kernel::stage_in, gpu::Kernel::stage_out}) {
      planner.add(kernel, team, bin, std::min(slice, op.items - bin.first));
      planner.end_stage(common);
    }
  }
  return std::move(planner).finish(common);
}

struct StagedSlice {
  Index first;
  gpu::Launch before;
  cuda_hip::LibraryCall call;
  gpu::Launch after;
};

void run_slices(Stream& stream, const Lapack& op, const std::vector<StagedSlice>& slices,
                char* tables, const std::string& route) {
  auto* const area = reinterpret_cast<char*>(stream.staging_area());
  if (area == nullptr) {
    return finish_with_kernels(stream, op, 0);
  }
  const auto start = [&](gpu::Launch launch) {
    launch.arguments.tables = tables;
    launch.arguments.b.base = area;
    stream.start(launch);
  };
  for (const StagedSlice& slice : slices) {
    start(slice.before);  // it writes nothing of the caller's, so a refusal finds all as it was
    if (!try_library(stream, slice.call, area, route)) {
      return finish_with_kernels(stream, op, slice.first);
    }
    if (op.writes_info()) {
      start(slice.after);
    }
  }
}

}  // namespace

void route_to_library(const Lapack& op, gpu::Prepared& prepared) {
  std::optional<Systems> systems = systems_of(op);
  if (!systems || route_of(*systems) == cuda_hip::Route::own || !libraries_are_up() ||
      (op.solves() && !is_aligned(op.x, op.type))) {
    return;
  }
  const Index entry_bytes = op.is_cholesky() ? math::size_of(op.type) : Index{sizeof(std::int32_t)};
  const Index length =
      std::min(most_items, gpu::StagingArea::data_bytes / (staged_entries(op) * entry_bytes));
  if (length == 0) {
    return;
  }
  gpu::Program program = plan_staging(op, length);
  std::vector<StagedSlice> slices;
  for (auto launch = program.launches.begin(); launch != program.launches.end(); launch += 2) {
    const Index first = std::ssize(slices) * length;
    systems->count = static_cast<int>(std::min(length, op.items - first));
    slices.push_back({first, launch[0], library_call(*systems), launch[1]});
    if (!slices.back().call.run) {
      return;
    }
  }
  prepared.program.tables = std::move(program.tables);
  prepared.route = std::string(slices.front().call.name) + " " + name_of(systems->routine);
  prepared.instead = [route = prepared.route, slices = std::move(slices)](
                         gpu::KernelStream& stream, const ops::Operation& operation, char* tables) {
    run_slices(static_cast<Stream&>(stream), std::get<Lapack>(operation.what), slices, tables,
               route);
  };
}

}  // namespace shoal::SHOAL_VENDOR
