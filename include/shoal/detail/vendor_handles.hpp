#pragma once

// What the vendors' handles point to, declared as their own headers declare it.
// NOLINTBEGIN(readability-identifier-naming, bugprone-forward-declaration-namespace)
struct CUstream_st;
struct cublasContext;
struct cusparseContext;
struct ihipStream_t;
struct _rocblas_handle;
struct _rocsparse_handle;
namespace MTL {
class Buffer;
class CommandBuffer;
class CommandQueue;
class ComputeCommandEncoder;
class Device;
}  // namespace MTL
// NOLINTEND(readability-identifier-naming, bugprone-forward-declaration-namespace)
