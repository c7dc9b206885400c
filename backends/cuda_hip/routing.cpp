#include "cuda_hip/routing.hpp"

#include "cuda_hip/stream.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>

namespace shoal::cuda {
namespace {

using backend::ElementType;
using backend::Layout;
using backend::Level3;

constexpr Index never = std::numeric_limits<Index>::max();
// cuBLAS has failed where a size or a count became a grid's second or third dimension.
constexpr Index most_size = 65535;

struct Thresholds {
  ElementType type;
  Index gemm, gemm_batch, gemm_grouped, trsm, trsm_batch;
};

constexpr std::array<Thresholds, 4> thresholds{{
#include "cuda_hip/routes.inc"
}};

bool is_worth_it(Index size, ElementType type, Index Thresholds::* column) {
  static const std::string forced =
      std::getenv("SHOAL_CUDA_ROUTE") != nullptr ? std::getenv("SHOAL_CUDA_ROUTE") : "";
  return forced != "own" &&
         (forced == "cublas" ||
          size >= (*std::ranges::find(thresholds, type, &Thresholds::type)).*column);
}

// Null if the library or that call is missing.
template <class Function>
Function* blas_function(const std::string& name) {
  try {
    return find_function<Function>(Library::blas, name);
  } catch (const Unavailable&) {
    return nullptr;
  }
}

Layout turned(const Layout& layout) {
  return {layout.col_stride, layout.row_stride, layout.conjugate};
}

/// A matrix as cuBLAS takes it.
struct Stored {
  cublasOperation_t op;
  int ld;
};

std::optional<Stored> stored(Layout layout, Index rows, Index cols) {
  layout.col_stride = cols == 1 ? rows : layout.col_stride;
  const auto fits = [](Index ld, Index least) {
    return ld >= least && ld <= std::numeric_limits<int>::max();
  };
  if (std::max(rows, cols) <= most_size && layout.row_stride == 1 && !layout.conjugate &&
      fits(layout.col_stride, rows)) {
    return Stored{CUBLAS_OP_N, static_cast<int>(layout.col_stride)};
  }
  if (std::max(rows, cols) <= most_size && layout.col_stride == 1 &&
      fits(layout.row_stride, cols)) {
    return Stored{layout.conjugate ? CUBLAS_OP_C : CUBLAS_OP_T,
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

Index add_pointers(gpu::Program& program, const backend::Addresses& addresses, Index count,
                   Index offset = 0) {
  std::vector<void*> pointers(count);
  for (Index i = 0; i < count; ++i) {
    pointers[i] = displaced(addresses[i], offset);
  }
  return program.add_table(pointers);
}

/// `count` copies of a number, in the element type and aligned for it.
class HostScalars {
 public:
  HostScalars(backend::Number value, bool conjugate, ElementType type, std::size_t count = 1)
      : room_(count) {
    backend::visit_element(type, [&]<class T>(T) {
      std::fill_n(reinterpret_cast<T*>(room_.data()), count,
                  backend::number_as<T>(backend::conjugate_if(conjugate, value)));
    });
  }
  [[nodiscard]] const void* get() const { return room_.data(); }

 private:
  std::vector<cuDoubleComplex> room_;
};

/// The arguments of each bin, as the grouped call wants them.
struct Products {
  bool turns = false;  ///< As C^T = B^T A^T, for a C in rows.
  std::vector<cublasOperation_t> op_a, op_b;
  std::vector<int> m, n, k, lda, ldb, ldc, counts;

  bool add(const backend::Bin& bin) {
    const backend::Shape& shape = bin.shape;
    const Index rows = turns ? shape.n : shape.m;
    const Index cols = turns ? shape.m : shape.n;
    const auto a = stored(turns ? turned(shape.factors.b) : shape.factors.a, rows, shape.factors.k);
    const auto b = stored(turns ? turned(shape.factors.a) : shape.factors.b, shape.factors.k, cols);
    const auto c = stored(turns ? turned(shape.c) : shape.c, rows, cols);
    if (!a || !b || !c || c->op != CUBLAS_OP_N || bin.count > most_size) {
      return false;
    }
    op_a.push_back(a->op);
    op_b.push_back(b->op);
    m.push_back(static_cast<int>(rows));
    n.push_back(static_cast<int>(cols));
    k.push_back(static_cast<int>(shape.factors.k));
    lda.push_back(a->ld);
    ldb.push_back(b->ld);
    ldc.push_back(c->ld);
    counts.push_back(static_cast<int>(bin.count));
    return true;
  }
};

cudaDataType data_type(ElementType type) {
  return type == ElementType::f32   ? CUDA_R_32F
         : type == ElementType::f64 ? CUDA_R_64F
         : type == ElementType::c32 ? CUDA_C_32F
                                    : CUDA_C_64F;
}

template <class Function, class Call>
void set_call(gpu::Prepared& prepared, const char* route, Function* function, Call call) {
  prepared.route = route;
  prepared.instead = [route, function, call = std::move(call)](gpu::KernelStream& stream,
                                                               char* tables) {
    check_library(Library::blas,
                  call(function, static_cast<Stream&>(stream).routing_handle(), tables), route);
  };
}

// C++ overloads these names, so their types are written out.
using Gemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                            const void*, const void*, cudaDataType, int, const void*, cudaDataType,
                            int, const void*, void*, cudaDataType, int, cublasComputeType_t,
                            cublasGemmAlgo_t);
using GemmStrided = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                   int, const void*, const void*, cudaDataType, int, long long,
                                   const void*, cudaDataType, int, long long, const void*, void*,
                                   cudaDataType, int, long long, int, cublasComputeType_t,
                                   cublasGemmAlgo_t);
using GemmPointers = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                    int, const void*, const void* const*, cudaDataType, int,
                                    const void* const*, cudaDataType, int, const void*,
                                    void* const*, cudaDataType, int, int, cublasComputeType_t,
                                    cublasGemmAlgo_t);
using GemmGrouped = cublasStatus_t(cublasHandle_t, const cublasOperation_t*,
                                   const cublasOperation_t*, const int*, const int*, const int*,
                                   const void*, const void* const*, cudaDataType, const int*,
                                   const void* const*, cudaDataType, const int*, const void*,
                                   void* const*, cudaDataType, const int*, int, const int*,
                                   cublasComputeType_t);
// The casts fail to compile unless the header agrees.
[[maybe_unused]] constexpr std::size_t prototypes_agree =
    sizeof(static_cast<Gemm*>(cublasGemmEx)) +
    sizeof(static_cast<GemmStrided*>(cublasGemmStridedBatchedEx)) +
    sizeof(static_cast<GemmPointers*>(cublasGemmBatchedEx));

void route_gemm(const Level3& op, gpu::Prepared& prepared) {
  const auto bins = op.bins();
  const ElementType type = op.c_type;
  const bool grouped = bins.size() > 1;
  const Index items = bins.back().first + bins.back().count;
  const auto column = grouped     ? &Thresholds::gemm_grouped
                      : items > 1 ? &Thresholds::gemm_batch
                                  : &Thresholds::gemm;
  Products p;
  p.turns = bins.front().shape.c.row_stride != 1;
  for (const backend::Bin& bin : bins) {
    if (!is_worth_it(std::min({bin.shape.m, bin.shape.n, bin.shape.factors.k}), type, column) ||
        bin.shape.factors.k == 0 || !p.add(bin)) {
      return;
    }
  }
  const backend::Addresses& a = p.turns ? op.b : op.a;
  const backend::Addresses& b = p.turns ? op.a : op.b;
  if (!is_aligned(a, type) || !is_aligned(b, type) || !is_aligned(op.c, type) ||
      (grouped && backend::is_complex(type))) {
    return;
  }
  const HostScalars alpha(op.alpha.constant, bins.front().shape.conjugate_scalars, type,
                          bins.size());
  const HostScalars beta(op.beta.constant, bins.front().shape.conjugate_scalars, type, bins.size());
  const cudaDataType data = data_type(type);
  // For float, only the pedantic mode is safe from a variable that turns TF32 on.
  const cublasComputeType_t compute =
      backend::is_double(type) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F_PEDANTIC;
  const Index size = backend::size_of(type);

  if (items == 1) {
    if (auto* function = blas_function<Gemm>("cublasGemmEx")) {
      set_call(prepared, "cuBLAS gemm", function,
               [=, x = a[0], y = b[0], z = op.c[0]](auto* gemm, cublasHandle_t handle, char*) {
                 return gemm(handle, p.op_a[0], p.op_b[0], p.m[0], p.n[0], p.k[0], alpha.get(), x,
                             data, p.lda[0], y, data, p.ldb[0], beta.get(), z, data, p.ldc[0],
                             compute, CUBLAS_GEMM_DEFAULT);
               });
    }
  } else if (!op.has_lists() && std::min({a.stride, b.stride, op.c.stride}) >= 0) {
    if (auto* function = blas_function<GemmStrided>("cublasGemmStridedBatchedEx")) {
      set_call(prepared, "cuBLAS strided gemm", function,
               [=, x = a, y = b, z = op.c](auto* gemm, cublasHandle_t handle, char*) {
                 return gemm(handle, p.op_a[0], p.op_b[0], p.m[0], p.n[0], p.k[0], alpha.get(),
                             x.base, data, p.lda[0], x.stride / size, y.base, data, p.ldb[0],
                             y.stride / size, beta.get(), z.base, data, p.ldc[0], z.stride / size,
                             p.counts[0], compute, CUBLAS_GEMM_DEFAULT);
               });
    }
  } else if (auto* function = blas_function<void()>(grouped ? "cublasGemmGroupedBatchedEx"
                                                            : "cublasGemmBatchedEx")) {
    const std::array lists{add_pointers(prepared.program, a, items),
                           add_pointers(prepared.program, b, items),
                           add_pointers(prepared.program, op.c, items)};
    set_call(prepared, grouped ? "cuBLAS grouped gemm" : "cuBLAS pointer gemm", function,
             [=](auto* gemm, cublasHandle_t handle, char* tables) {
               const auto list = [&](int which) {
                 return reinterpret_cast<void* const*>(tables + lists[which]);
               };
               return grouped
                          ? reinterpret_cast<GemmGrouped*>(gemm)(
                                handle, p.op_a.data(), p.op_b.data(), p.m.data(), p.n.data(),
                                p.k.data(), alpha.get(), list(0), data, p.lda.data(), list(1), data,
                                p.ldb.data(), beta.get(), list(2), data, p.ldc.data(),
                                static_cast<int>(p.m.size()), p.counts.data(), compute)
                          : reinterpret_cast<GemmPointers*>(gemm)(
                                handle, p.op_a[0], p.op_b[0], p.m[0], p.n[0], p.k[0], alpha.get(),
                                list(0), data, p.lda[0], list(1), data, p.ldb[0], beta.get(),
                                list(2), data, p.ldc[0], p.counts[0], compute, CUBLAS_GEMM_DEFAULT);
             });
  }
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
  if (!a || !b || b->op != CUBLAS_OP_N) {
    return;
  }
  const bool upper = (reversed != right) != (a->op != CUBLAS_OP_N);
  const bool unit = shape.a_structure == backend::Structure::unit_triangular;
  const std::string name = std::string("cublas") + "SDCZ"[static_cast<int>(type)] +
                           (count > 1 ? "trsmBatched" : "trsm_v2");
  auto* const function = blas_function<void()>(name);
  if (function == nullptr) {
    return;
  }

  const HostScalars alpha(op.alpha.constant, shape.conjugate_scalars, type);
  const int items = static_cast<int>(count);
  const Index a_list = items > 1 ? add_pointers(prepared.program, op.a, count, a_offset) : 0;
  const Index x_list = items > 1 ? add_pointers(prepared.program, op.c, count, x_offset) : 0;
  set_call(prepared, items > 1 ? "cuBLAS pointer trsm" : "cuBLAS trsm", function,
           [=, one_a = displaced(op.a[0], a_offset), one_x = displaced(op.c[0], x_offset)](
               auto* trsm, cublasHandle_t handle, char* tables) {
             // The four types differ only in what the pointers point to, and the batch adds a
             // count.
             const auto call = [&]<class... Count>(void* left, void* solved, Count... more) {
               using Trsm = cublasStatus_t(cublasHandle_t, cublasSideMode_t, cublasFillMode_t,
                                           cublasOperation_t, cublasDiagType_t, int, int,
                                           const void*, const void*, int, void*, int, Count...);
               return reinterpret_cast<Trsm*>(trsm)(
                   handle, right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT,
                   upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER, a->op,
                   unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, static_cast<int>(rows),
                   static_cast<int>(cols), alpha.get(), left, a->ld, solved, b->ld, more...);
             };
             return items > 1 ? call(tables + a_list, tables + x_list, items) : call(one_a, one_x);
           });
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

}  // namespace shoal::cuda
