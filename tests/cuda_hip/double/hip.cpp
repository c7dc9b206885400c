// The doubles of what the HIP plugin loads by name: rocBLAS, rocSPARSE and the profiler's ranges.

#include "blas.hpp"

#include <shoal/error.hpp>

#include <cstdlib>
#include <filesystem>
#include <map>

namespace shoal::hip {
namespace {

Turn turn_of(int operation) {
  if (operation < 111 || operation > 113) {
    broken("rocBLAS was given an operation that it does not have");
  }
  return static_cast<Turn>(operation - 111);
}

void require_kernel_files() {
  const char* const folder = std::getenv("ROCBLAS_TENSILE_LIBPATH");
  const std::string& target = gpu_double::card(gpu_double::current_card()).target;
  if (folder == nullptr || !std::filesystem::exists(std::string(folder) + "/TensileLibrary_lazy_" +
                                                    target.substr(0, target.find(':')) + ".dat")) {
    broken("rocBLAS has no kernels for the card, and aborts");
  }
}

template <ElementType Type>
int gemm_strided(Handle* handle, int op_a, int op_b, int m, int n, int k, const void* alpha,
                 const char* a, int lda, std::int64_t a_step, const char* b, int ldb,
                 std::int64_t b_step, const void* beta, char* c, int ldc, std::int64_t c_step,
                 int count) {
  require_kernel_files();
  return multiply(handle, turn_of(op_a), turn_of(op_b), m, n, k, alpha, lda, ldb, beta, ldc, Type,
                  count, [=, size = math::size_of(Type)](int i) {
                    return std::array<const void*, 3>{a + i * a_step * size, b + i * b_step * size,
                                                      c + i * c_step * size};
                  });
}

template <ElementType Type>
int gemm_plain(Handle* handle, int op_a, int op_b, int m, int n, int k, const void* alpha,
               const char* a, int lda, const char* b, int ldb, const void* beta, char* c, int ldc) {
  return gemm_strided<Type>(handle, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc,
                            0, 1);
}

template <ElementType Type>
int gemm_pointers(Handle* handle, int op_a, int op_b, int m, int n, int k, const void* alpha,
                  List a, int lda, List b, int ldb, const void* beta, List c, int ldc, int count) {
  require_kernel_files();
  return multiply(handle, turn_of(op_a), turn_of(op_b), m, n, k, alpha, lda, ldb, beta, ldc, Type,
                  count, from_lists(a, b, c));
}

template <ElementType Type>
void add_products(std::map<std::string, void*>& symbols, const std::string& name) {
  symbols.insert({entry(name, gemm_plain<Type>),
                  entry(name + "_strided_batched", gemm_strided<Type>),
                  entry(name + "_batched", gemm_pointers<Type>)});
}

int push(const char* name) { return gpu_double::count(std::string("a range named ") + name), 0; }
int pop() { return 0; }

}  // namespace

void* find_symbol(Library library, const char* name) {
  static const auto* const symbols = [] {
    auto* all = new std::map{entry("rocblas_create_handle", create),
                             entry("rocsparse_create_handle", create),
                             entry("rocblas_set_stream", bind_stream),
                             entry("rocsparse_set_stream", bind_stream),
                             entry("rocblas_set_pointer_mode", set_mode),
                             entry("rocsparse_set_pointer_mode", set_mode),
                             entry("rocblas_set_atomics_mode", set_mode),
                             entry("roctxRangePushA", push),
                             entry("roctxRangePop", pop)};
    add_products<ElementType::f32>(*all, "rocblas_sgemm");
    add_products<ElementType::f64>(*all, "rocblas_dgemm");
    add_products<ElementType::c32>(*all, "rocblas_cgemm");
    add_products<ElementType::c64>(*all, "rocblas_zgemm");
    return all;
  }();
  if (std::getenv("GPU_DOUBLE_NO_LIBRARIES") != nullptr) {
    throw Unavailable(file_of(library) + " cannot be used");
  }
  if (library != Library::ranges) {
    gpu_double::require_libraries();
  }
  gpu_double::count(name);
  if (!symbols->contains(name)) {
    throw Unavailable(file_of(library) + " has no " + name);
  }
  return symbols->at(name);
}

}  // namespace shoal::hip
