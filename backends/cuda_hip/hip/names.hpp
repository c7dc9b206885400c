#pragma once

// CUDA's names for the parts of HIP that have the same shape.

#ifdef __HIP_PLATFORM_NVIDIA__
#include "cuda_hip/hip/nvidia_platform.hpp"
#else
#include <hip/hip_runtime_api.h>
#endif

#include "cuda_hip/hip/shutdown.hpp"

// The test double defines these functions, so it takes their plain names.
#ifndef SHOAL_HIP_CALL
#define SHOAL_HIP_CALL(function)                                                       \
  [](auto... given) {                                                                  \
    return ::shoal::hip::runtime_is_up() ? function(given...) : hipErrorDeinitialized; \
  }
#endif

// NOLINTBEGIN(readability-identifier-naming)
#define cudaDeviceCanAccessPeer SHOAL_HIP_CALL(hipDeviceCanAccessPeer)
#define cudaDeviceEnablePeerAccess SHOAL_HIP_CALL(hipDeviceEnablePeerAccess)
#define cudaDeviceGetAttribute SHOAL_HIP_CALL(hipDeviceGetAttribute)
#define cudaDeviceGetPCIBusId SHOAL_HIP_CALL(hipDeviceGetPCIBusId)
#define cudaGetDevice SHOAL_HIP_CALL(hipGetDevice)
#define cudaGetDeviceCount SHOAL_HIP_CALL(hipGetDeviceCount)
#define cudaGetDeviceProperties SHOAL_HIP_CALL(hipGetDeviceProperties)
#define cudaSetDevice SHOAL_HIP_CALL(hipSetDevice)

#define cudaError_t hipError_t
#define cudaSuccess hipSuccess
#define cudaErrorNotReady hipErrorNotReady
#define cudaGetErrorName hipGetErrorName
#define cudaGetErrorString hipGetErrorString
#define cudaGetLastError SHOAL_HIP_CALL(hipGetLastError)

#define cudaEvent_t hipEvent_t
#define cudaEventCreateWithFlags SHOAL_HIP_CALL(hipEventCreateWithFlags)
#define cudaEventDestroy SHOAL_HIP_CALL(hipEventDestroy)
#define cudaEventElapsedTime SHOAL_HIP_CALL(hipEventElapsedTime)
#define cudaEventQuery SHOAL_HIP_CALL(hipEventQuery)
#define cudaEventRecord SHOAL_HIP_CALL(hipEventRecord)
#define cudaEventSynchronize SHOAL_HIP_CALL(hipEventSynchronize)

#define cudaStream_t hipStream_t
#define cudaStreamCreateWithFlags SHOAL_HIP_CALL(hipStreamCreateWithFlags)
#define cudaStreamDestroy SHOAL_HIP_CALL(hipStreamDestroy)
#define cudaStreamSynchronize SHOAL_HIP_CALL(hipStreamSynchronize)
#define cudaStreamWaitEvent SHOAL_HIP_CALL(hipStreamWaitEvent)

#define cudaFree SHOAL_HIP_CALL(hipFree)
#define cudaMalloc SHOAL_HIP_CALL(hipMalloc)
#define cudaMallocManaged SHOAL_HIP_CALL(hipMallocManaged)
#define cudaMemGetInfo SHOAL_HIP_CALL(hipMemGetInfo)
#define cudaMemcpyAsync SHOAL_HIP_CALL(hipMemcpyAsync)
#define cudaMemcpyDefault hipMemcpyDefault
#define cudaMemcpyKind hipMemcpyKind
#define cudaMemsetAsync SHOAL_HIP_CALL(hipMemsetAsync)

#define cudaFuncAttributes hipFuncAttributes
#define cudaFuncGetAttributes SHOAL_HIP_CALL(hipFuncGetAttributes)
#define cudaKernelNodeParams hipKernelNodeParams
#define cudaLaunchKernel SHOAL_HIP_CALL(hipLaunchKernel)

#define cudaGraph_t hipGraph_t
#define cudaGraphAddKernelNode SHOAL_HIP_CALL(hipGraphAddKernelNode)
#define cudaGraphAddMemcpyNode1D SHOAL_HIP_CALL(hipGraphAddMemcpyNode1D)
#define cudaGraphCreate SHOAL_HIP_CALL(hipGraphCreate)
#define cudaGraphDestroy SHOAL_HIP_CALL(hipGraphDestroy)
#define cudaGraphExec_t hipGraphExec_t
#define cudaGraphExecDestroy SHOAL_HIP_CALL(hipGraphExecDestroy)
#define cudaGraphInstantiateWithFlags SHOAL_HIP_CALL(hipGraphInstantiateWithFlags)
#define cudaGraphLaunch SHOAL_HIP_CALL(hipGraphLaunch)
#define cudaGraphNode_t hipGraphNode_t

#define cudaDevAttrClockRate hipDeviceAttributeClockRate
#define cudaDevAttrConcurrentManagedAccess hipDeviceAttributeConcurrentManagedAccess
#define cudaDevAttrMultiProcessorCount hipDeviceAttributeMultiprocessorCount
#define cudaDeviceAttr hipDeviceAttribute_t
#define cudaDeviceProp hipDeviceProp_t
#define cudaErrorCudartUnloading hipErrorDeinitialized
#define cudaErrorMemoryAllocation hipErrorOutOfMemory
#define cudaFreeHost SHOAL_HIP_CALL(hipHostFree)

#ifndef __HIP_PLATFORM_NVIDIA__  // where these are macros of CUDA's, and HIP's stand for them
#define cudaCpuDeviceId hipCpuDeviceId
#define cudaEventDefault hipEventDefault
#define cudaEventDisableTiming hipEventDisableTiming
#define cudaMemAttachGlobal hipMemAttachGlobal
#define cudaMemAttachHost hipMemAttachHost
#define cudaStreamNonBlocking hipStreamNonBlocking
#define cudaStreamPerThread hipStreamPerThread
#endif
// NOLINTEND(readability-identifier-naming)
