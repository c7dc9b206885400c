#include "cuda_hip/routing.hpp"

#include "cuda_hip/stream.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace shoal::SHOAL_VENDOR {
namespace {

using backend::ElementType;
using backend::Layout;
using backend::Level3;
using cuda_hip::Batching;
using cuda_hip::HostScalars;
using cuda_hip::Thresholds;
using cuda_hip::Turn;

// Both libraries have failed where a size or a count became a grid's second or third dimension.
constexpr Index most_size = 65535;

bool is_worth_it(Index size, ElementType type, Index Thresholds::* column) {
  static const std::string forced = [] {
    const char* setting =
        std::getenv(device_type == DeviceType::cuda ? "SHOAL_CUDA_ROUTE" : "SHOAL_HIP_ROUTE");
    return setting != nullptr ? setting : "";
  }();
  return forced != "own" && (forced == "library" || size >= thresholds_for(type).*column);
}

Layout turned(const Layout& layout) {
  return {layout.col_stride, layout.row_stride, layout.conjugate};
}

/// A matrix as a BLAS takes it.
struct Stored {
  Turn op;
  int ld;
};

std::optional<Stored> stored(Layout layout, Index rows, Index cols) {
  layout.col_stride = cols == 1 ? rows : layout.col_stride;
  const auto fits = [](Index ld, Index least) {
    return ld >= least && ld <= std::numeric_limits<int>::max();
  };
  if (std::max(rows, cols) <= most_size && layout.row_stride == 1 && !layout.conjugate &&
      fits(layout.col_stride, rows)) {
    return Stored{Turn::none, static_cast<int>(layout.col_stride)};
  }
  if (std::max(rows, cols) <= most_size && layout.col_stride == 1 &&
      fits(layout.row_stride, cols)) {
    return Stored{layout.conjugate ? Turn::adjoint : Turn::transpose,
                  static_cast<int>(layout.row_stride)};
  }
  return std::nullopt;
}

// The vendor's complex types are aligned to their whole size.
bool is_aligned(const backend::Addresses& addresses, ElementType type) {
  const auto aligned = [&](const void* address) {
    return address_of(address) % backend::size_of(type) == 0;
  };
  return addresses.list.empty() ? aligned(addresses.base)
                                : std::ranges::all_of(addresses.list, aligned);
}

cuda_hip::Items place(gpu::Program& program, const backend::Addresses& addresses, Batching batching,
                      ElementType type, Index count, Index offset = 0) {
  if (batching == Batching::one || batching == Batching::strided) {
    return {displaced(addresses[0], offset), addresses.stride / backend::size_of(type)};
  }
  std::vector<void*> pointers(count);
  for (Index i = 0; i < count; ++i) {
    pointers[i] = displaced(addresses[i], offset);
  }
  return {.table = program.add_table(pointers)};
}

/// `turns` makes it C^T = B^T A^T, for a C in rows.
bool add_group(cuda_hip::Products& p, const backend::Bin& bin, bool turns) {
  const backend::Shape& shape = bin.shape;
  const Index rows = turns ? shape.n : shape.m;
  const Index cols = turns ? shape.m : shape.n;
  const auto a = stored(turns ? turned(shape.factors.b) : shape.factors.a, rows, shape.factors.k);
  const auto b = stored(turns ? turned(shape.factors.a) : shape.factors.b, shape.factors.k, cols);
  const auto c = stored(turns ? turned(shape.c) : shape.c, rows, cols);
  if (!a || !b || !c || c->op != Turn::none || bin.count > most_size) {
    return false;
  }
  p.op_a.push_back(a->op);
  p.op_b.push_back(b->op);
  p.m.push_back(static_cast<int>(rows));
  p.n.push_back(static_cast<int>(cols));
  p.k.push_back(static_cast<int>(shape.factors.k));
  p.lda.push_back(a->ld);
  p.ldb.push_back(b->ld);
  p.ldc.push_back(c->ld);
  p.counts.push_back(static_cast<int>(bin.count));
  return true;
}

void set_call(gpu::Prepared& prepared, cuda_hip::LibraryCall call, Batching batching,
              const char* routine) {
  if (!call.run) {
    return;
  }
  constexpr std::array forms{" ", " strided ", " pointer ", " grouped "};
  prepared.route =
      std::string(call.library) + forms.at(static_cast<std::size_t>(batching)) + routine;
  prepared.instead = [route = prepared.route, run = std::move(call.run)](gpu::KernelStream& stream,
                                                                         char* tables) {
    check_library(Library::blas, run(static_cast<Stream&>(stream).routing_handle(), tables),
                  route.c_str());
  };
}

void route_gemm(const Level3& op, gpu::Prepared& prepared) {
  const auto bins = op.bins();
  const ElementType type = op.c_type;
  const bool grouped = bins.size() > 1;
  const Index items = bins.back().first + bins.back().count;
  const auto column = grouped     ? &Thresholds::gemm_grouped
                      : items > 1 ? &Thresholds::gemm_batch
                                  : &Thresholds::gemm;
  const bool turns = bins.front().shape.c.row_stride != 1;
  cuda_hip::Products p;
  for (const backend::Bin& bin : bins) {
    if (!is_worth_it(std::min({bin.shape.m, bin.shape.n, bin.shape.factors.k}), type, column) ||
        bin.shape.factors.k == 0 || !add_group(p, bin, turns)) {
      return;
    }
  }
  const backend::Addresses& a = turns ? op.b : op.a;
  const backend::Addresses& b = turns ? op.a : op.b;
  if (!is_aligned(a, type) || !is_aligned(b, type) || !is_aligned(op.c, type)) {
    return;
  }
  const bool strided = !op.has_lists() && std::min({a.stride, b.stride, op.c.stride}) >= 0;
  const bool conjugate = bins.front().shape.conjugate_scalars;
  p.type = type;
  p.batching = items == 1 ? Batching::one
               : grouped  ? Batching::grouped
               : strided  ? Batching::strided
                          : Batching::pointer;
  p.alpha = HostScalars(op.alpha.constant, conjugate, type, bins.size());
  p.beta = HostScalars(op.beta.constant, conjugate, type, bins.size());
  p.a = place(prepared.program, a, p.batching, type, items);
  p.b = place(prepared.program, b, p.batching, type, items);
  p.c = place(prepared.program, op.c, p.batching, type, items);
  set_call(prepared, library_call(p), p.batching, "gemm");
}

void route_trsm(const Level3& op, gpu::Prepared& prepared) {
  const auto& [shape, first, count] = op.bins().front();
  const ElementType type = op.c_type;
  if (op.bins().size() > 1 || count > most_size ||
      !is_worth_it(shape.m, type, count > 1 ? &Thresholds::trsm_batch : &Thresholds::trsm) ||
      !is_aligned(op.a, type) || !is_aligned(op.c, type)) {
    return;
  }
  // The lowering reads an upper triangle from its far end, and has no right side. Undo both.
  Layout triangle = shape.factors.a;
  Layout x = shape.c;
  const bool reversed = x.row_stride < 0;
  const Index far = reversed ? (shape.m - 1) * backend::size_of(type) : 0;
  const Index a_offset = far * (triangle.row_stride + triangle.col_stride);
  const Index x_offset = far * x.row_stride;
  if (reversed) {
    triangle = {-triangle.row_stride, -triangle.col_stride, triangle.conjugate};
    x.row_stride = -x.row_stride;
  }
  const bool right = x.row_stride != 1;
  const Index rows = right ? shape.n : shape.m;
  const Index cols = right ? shape.m : shape.n;
  const auto a = stored(right ? turned(triangle) : triangle, shape.m, shape.m);
  const auto b = stored(right ? turned(x) : x, rows, cols);
  if (!a || !b || b->op != Turn::none) {
    return;
  }
  const Batching batching = count > 1 ? Batching::pointer : Batching::one;
  const cuda_hip::Solves solves{
      .type = type,
      .batching = batching,
      .right = right,
      .upper = (reversed != right) != (a->op != Turn::none),
      .unit = shape.a_structure == backend::Structure::unit_triangular,
      .op = a->op,
      .m = static_cast<int>(rows),
      .n = static_cast<int>(cols),
      .lda = a->ld,
      .ldb = b->ld,
      .count = static_cast<int>(count),
      .alpha = HostScalars(op.alpha.constant, shape.conjugate_scalars, type),
      .a = place(prepared.program, op.a, batching, type, count, a_offset),
      .b = place(prepared.program, op.c, batching, type, count, x_offset)};
  set_call(prepared, library_call(solves), batching, "trsm");
}

}  // namespace

void route_to_library(const Level3& op, gpu::Prepared& prepared) {
  using Source = backend::Scalars::Source;
  const backend::Shape& shape = op.bins().front().shape;
  if (op.alpha.source != Source::constant || op.beta.source != Source::constant ||
      op.alpha.constant == 0.0 || !op.starts.empty()) {
    return;
  }
  if (op.action == Level3::Action::solve) {
    route_trsm(op, prepared);
  } else if (shape.a_structure == backend::Structure::general &&
             shape.c_structure == backend::Structure::general) {
    route_gemm(op, prepared);
  }
}

}  // namespace shoal::SHOAL_VENDOR
