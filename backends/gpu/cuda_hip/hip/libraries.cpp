// rocBLAS and rocSPARSE. Their headers are not needed to build, so the calls are declared here.

#include "gpu/cuda_hip/hip/properties.hpp"
#include "gpu/cuda_hip/vendor.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <set>

namespace shoal::hip {
namespace {

namespace fs = std::filesystem;
using cuda_hip::Batching;

constexpr int rocm = 100 * HIP_VERSION_MAJOR + HIP_VERSION_MINOR;

std::string prefix_of(Library library) {
  return library == Library::blas ? "rocblas_" : "rocsparse_";
}

// rocBLAS numbers these as CBLAS does.
int operation_of(cuda_hip::Turn turn) { return 111 + static_cast<int>(turn); }

fs::path folder_of_kernels() {
  if (const char* folder = std::getenv("ROCBLAS_TENSILE_LIBPATH")) {
    return folder;
  }
  Dl_info runtime{};
  return dladdr(reinterpret_cast<void*>(&hipGetDeviceCount), &runtime) != 0
             ? fs::path(runtime.dli_fname).parent_path() / "rocblas"
             : fs::path();
}

/// What can be told of rocBLAS without loading it. It ends the process if it has no kernels for one
/// of the cards, and keeps one generation's gemm kernels for all of them.
struct Installation {
  Installation() {
    for (const std::string& target : targets_of_cards()) {
      uncovered.insert(without_settings(target));
    }
    may_multiply = uncovered.size() == 1;
    std::error_code error;
    for (fs::recursive_directory_iterator file(folder, error), end; !error && file != end;
         file.increment(error)) {
      if (const std::string name = file->path().stem().string();
          name.starts_with("TensileLibrary")) {
        uncovered.erase(name.substr(name.rfind('_') + 1));
      }
    }
    may_multiply &= uncovered.empty();
  }

  static const Installation& find() {
    static const auto* const found = new Installation;
    return *found;
  }

  fs::path folder = folder_of_kernels();
  std::set<std::string> uncovered;
  bool may_multiply = false;
};

}  // namespace

// One of another release would bring a second HIP runtime into the process.
std::string file_of(Library library) {
  if (library == Library::ranges) {
    return rocm >= 700 ? "librocprofiler-sdk-roctx.so.1" : "libroctx64.so.4";
  }
  return library == Library::blas
             ? "librocblas.so." + std::to_string(rocm >= 600   ? HIP_VERSION_MAJOR - 2
                                                 : rocm >= 506 ? 3
                                                               : 0)
             : "librocsparse.so." + std::to_string(rocm >= 600 ? 1 : 0);
}

int out_of_memory_status(Library /*library*/) { return 5; }

bool is_refusal(Library /*library*/, int status) {
  enum Status {
    not_implemented = 2,
    invalid_size = 4,
    memory_error = 5,
    invalid_value = 11,
    excluded_from_build = 14,
    arch_mismatch = 15
  };
  return status == not_implemented || status == invalid_size || status == memory_error ||
         status == invalid_value || status == excluded_from_build || status == arch_mismatch;
}

void* make_handle(Library library) {
  if (const Installation& blas = Installation::find();
      library == Library::blas && !blas.uncovered.empty()) {
    throw Unavailable(file_of(library) + " cannot be used: " + blas.folder.string() +
                      " has no kernels for " + *blas.uncovered.begin() +
                      "; install rocBLAS, or set ROCBLAS_TENSILE_LIBPATH");
  }
  void* handle = nullptr;
  call_library(library, prefix_of(library) + "create_handle", &handle);
  return handle;
}

void set_stream(Library library, void* handle, cudaStream_t stream) {
  call_library(library, prefix_of(library) + "set_stream", handle, stream);
}

void reset_modes(Library library, void* handle) {
  constexpr int scalars_on_host = 0;
  constexpr int no_atomics = 0;
  call_library(library, prefix_of(library) + "set_pointer_mode", handle, scalars_on_host);
  if (library != Library::blas) {
    return;
  }
  call_library(library, "rocblas_set_atomics_mode", handle, no_atomics);
  if (auto* const set_math_mode = try_function<int(void*, int)>(library, "rocblas_set_math_mode")) {
    check_library(library, set_math_mode(handle, 0), "rocblas_set_math_mode");  // since ROCm 5.7
  }
  // Unlike cuBLAS, it keeps a user's workspace when its stream changes.
  if (auto* const has_own = try_function<bool(void*)>(library, "rocblas_is_managing_device_memory");
      has_own != nullptr && !has_own(handle)) {
    call_library(library, "rocblas_set_workspace", handle, static_cast<void*>(nullptr),
                 std::size_t{0});
  }
}

// These are not measured: they hand over only sizes at which a tuned library is all but sure to
// win.
cuda_hip::Thresholds thresholds_for(math::ElementType type) {
  return {type, 128, 96, cuda_hip::never, cuda_hip::never, cuda_hip::never};
}

cuda_hip::LibraryCall library_call(const cuda_hip::Products& p) {
  if (p.batching == Batching::grouped || !Installation::find().may_multiply) {
    return {};
  }
  constexpr std::array forms{"gemm", "gemm_strided_batched", "gemm_batched"};
  auto* const gemm = try_function<void()>(
      Library::blas, std::string("rocblas_") + "sdcz"[static_cast<int>(p.type)] +
                         forms.at(static_cast<std::size_t>(p.batching)));
  if (gemm == nullptr) {
    return {};
  }
  return {
      "rocBLAS", kind_of(p), [p, gemm](void* handle, char* tables) {
        const auto call = [&]<class... Rest>(Rest... rest) {
          return reinterpret_cast<int (*)(void*, int, int, int, int, int, const void*, Rest...)>(
              gemm)(handle, operation_of(p.op_a[0]), operation_of(p.op_b[0]), p.m[0], p.n[0],
                    p.k[0], p.alpha.get(), rest...);
        };
        void* const a = p.a.address(p.batching, tables);
        void* const b = p.b.address(p.batching, tables);
        void* const c = p.c.address(p.batching, tables);
        const void* const beta = p.beta.get();
        return p.batching == Batching::one ? call(a, p.lda[0], b, p.ldb[0], beta, c, p.ldc[0])
               : p.batching == Batching::pointer
                   ? call(a, p.lda[0], b, p.ldb[0], beta, c, p.ldc[0], p.counts[0])
                   : call(a, p.lda[0], p.a.stride, b, p.ldb[0], p.b.stride, beta, c, p.ldc[0],
                          p.c.stride, p.counts[0]);
      }};
}

// Its trsm multiplies by the inverses of diagonal blocks, which is not backward stable, and blocks
// while its scratch memory grows.
cuda_hip::LibraryCall library_call(const cuda_hip::Solves& /*solves*/) { return {}; }

// rocSOLVER is not used.
cuda_hip::Route listed_route(const cuda_hip::Systems& /*systems*/) { return cuda_hip::Route::own; }
cuda_hip::LibraryCall library_call(const cuda_hip::Systems& /*systems*/) { return {}; }

}  // namespace shoal::hip
