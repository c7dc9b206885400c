#pragma once

#include <blas/util.hh>
#include <shoal/blaspp/memory.hpp>
#include <shoal/blaspp/queue.hpp>

// A program that defines one of these has code of its own for that vendor.
#if defined(BLAS_HAVE_CUBLAS)
#include <cublas_v2.h>
#include <cuda_runtime.h>
#elif defined(BLAS_HAVE_ROCBLAS)
#include <hip/hip_runtime.h>
#include <rocblas/rocblas.h>
#endif

// NOLINTBEGIN(readability-identifier-naming): the names are BLAS++'s
namespace blas {

/// A class of this namespace, so that a program may declare it ahead.
class Queue : public shoal::blaspp::Queue {
 public:
  using shoal::blaspp::Queue::Queue;
};

using device_blas_int = int;

using shoal::blaspp::device_copy_matrix;
using shoal::blaspp::device_copy_vector;
using shoal::blaspp::device_free;
using shoal::blaspp::device_free_pinned;
using shoal::blaspp::device_malloc;
using shoal::blaspp::device_malloc_pinned;
using shoal::blaspp::device_memcpy;
using shoal::blaspp::device_memcpy_2d;
using shoal::blaspp::device_memset;
using shoal::blaspp::get_device_count;
using shoal::blaspp::host_free_pinned;
using shoal::blaspp::host_malloc_pinned;
using shoal::blaspp::internal_set_device;
using shoal::blaspp::is_devptr;
using shoal::blaspp::MaxBatchChunk;
using shoal::blaspp::MaxForkSize;

}  // namespace blas

/// Makes a call of CUDA, HIP or their BLAS, which all return 0 for success, and checks it.
#define blas_dev_call(call)                                                    \
  do {                                                                         \
    [[maybe_unused]] const int blas_status = static_cast<int>(call);           \
    blas_error_if_msg(blas_status != 0, "%s returned %d", #call, blas_status); \
  } while (false)
// NOLINTEND(readability-identifier-naming)
