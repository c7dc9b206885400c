#include "gpu/cuda_hip/routing.hpp"

#include "gpu/cuda_hip/capture.hpp"
#include "gpu/cuda_hip/stream.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <limits>

namespace shoal::SHOAL_VENDOR {
namespace {

using cuda_hip::Batching;
using cuda_hip::HostScalars;
using cuda_hip::Thresholds;
using cuda_hip::Turn;
using math::ElementType;
using math::Layout;
using ops::Level3;

// Both libraries have failed where a grid's second or third dimension went past 65,535. A batch
// takes one of those for each item, so a longer one is split. A size takes one for each tile, and
// the narrowest tiles have 8 columns.
constexpr Index most_items = 65535;
constexpr Index most_size = 8 * most_items;

using Bins = std::vector<ops::Bin>;

/// The items [first, end) of an operation.
Bins bins_between(const Level3& op, Index first, Index end) {
  Bins bins;
  for (const ops::Bin& bin : op.bins()) {
    const Index from = std::max(first, bin.first);
    if (const Index to = std::min(end, bin.first + bin.count); from < to) {
      bins.push_back({bin.shape, from, to - from});
    }
  }
  return bins;
}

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
bool is_aligned(const ops::Addresses& addresses, ElementType type) {
  const auto aligned = [&](const void* address) {
    return address_of(address) % math::size_of(type) == 0;
  };
  return addresses.list.empty() ? aligned(addresses.base)
                                : std::ranges::all_of(addresses.list, aligned);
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
  const ops::Shape& shape = bin.shape;
  const Index rows = turns ? shape.n : shape.m;
  const Index cols = turns ? shape.m : shape.n;
  const auto a = stored(turns ? turned(shape.inputs.b) : shape.inputs.a, rows, shape.inputs.k);
  const auto b = stored(turns ? turned(shape.inputs.a) : shape.inputs.b, shape.inputs.k, cols);
  const auto c = stored(turns ? turned(shape.c) : shape.c, rows, cols);
  if (!a || !b || !c || c->op != Turn::none) {
    return false;
  }
  p.op_a.push_back(a->op);
  p.op_b.push_back(b->op);
  p.m.push_back(static_cast<int>(rows));
  p.n.push_back(static_cast<int>(cols));
  p.k.push_back(static_cast<int>(shape.inputs.k));
  p.lda.push_back(a->ld);
  p.ldb.push_back(b->ld);
  p.ldc.push_back(c->ld);
  p.counts.push_back(static_cast<int>(bin.count));
  return true;
}

/// The library's status, or nothing if it has no handle to give.
std::optional<int> try_call(Stream& stream, const cuda_hip::LibraryCall& call, char* tables) {
  void* handle = nullptr;
  try {
    handle = libraries_are_up() ? stream.routing_handle() : nullptr;
  } catch (const Error&) {
    // Shoal's kernels need no handle, and report whatever is wrong with the card.
  }
  if (handle == nullptr) {
    return std::nullopt;
  }
  const RelaxedCapture relaxed;  // the library may allocate
  return call.run(handle, tables);
}

// The first call of each form may make static objects in the library.
void note_use(ElementType type, Batching batching) {
  static constinit std::atomic<std::uint32_t> used{0};
  const std::uint32_t bit = 1U << (4 * static_cast<int>(type) + static_cast<int>(batching));
  if ((used.fetch_or(bit) & bit) == 0) {
    get_ahead_of_libraries();
  }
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
      std::string(calls.front().library) + forms.at(static_cast<std::size_t>(batching)) + routine;
  prepared.instead = [route = prepared.route, calls = std::move(calls), batching](
                         gpu::KernelStream& stream, const ops::Operation& operation, char* tables) {
    const auto& whole = std::get<Level3>(operation.what);
    for (Index i = 0; i < std::ssize(calls); ++i) {
      const auto status = try_call(static_cast<Stream&>(stream), calls[i], tables);
      note_use(whole.type, batching);
      if (!status || is_refusal(*status)) {
        std::ignore = cudaGetLastError();
        Level3 rest = whole;
        rest.many_bins = bins_between(whole, i * most_items, whole.items);
        stream.issue(gpu::plan(rest));
        return;
      }
      check_library(Library::blas, *status, route.c_str());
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
  // The lowering reads an upper triangle from its far end, and has no right side. Undo both.
  Layout triangle = shape.inputs.a;
  Layout x = shape.c;
  const bool reversed = x.row_stride < 0;
  const Index far = reversed ? (shape.m - 1) * math::size_of(type) : 0;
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
  set_calls(op, prepared, batching, "trsm", [&](Index first, Index some) {
    return library_call(cuda_hip::Solves{
        .type = type,
        .batching = batching,
        .right = right,
        .upper = (reversed != right) != (a->op != Turn::none),
        .unit = shape.a_structure == math::Structure::unit_triangular,
        .op = a->op,
        .m = static_cast<int>(rows),
        .n = static_cast<int>(cols),
        .lda = a->ld,
        .ldb = b->ld,
        .count = static_cast<int>(some),
        .alpha = HostScalars(op.alpha.constant, shape.conjugate_scalars, type),
        .a = place(prepared.program, op.a, batching, type, first, some, a_offset),
        .b = place(prepared.program, op.c, batching, type, first, some, x_offset)});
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
