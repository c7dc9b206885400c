#pragma once

// CUDA's names for the parts of HIP that have the same shape.

#ifdef __HIP_PLATFORM_NVIDIA__
#include "gpu/cuda_hip/hip/nvidia_platform.hpp"
#else
#include <hip/hip_runtime_api.h>
#endif

#include "gpu/cuda_hip/shutdown.hpp"

// NOLINTBEGIN(readability-identifier-naming)
#define cudaDeviceCanAccessPeer SHOAL_GUARDED(hipDeviceCanAccessPeer)
#define cudaDeviceEnablePeerAccess SHOAL_GUARDED(hipDeviceEnablePeerAccess)
#define cudaDeviceGetAttribute SHOAL_GUARDED(hipDeviceGetAttribute)
#define cudaDeviceGetPCIBusId SHOAL_GUARDED(hipDeviceGetPCIBusId)
#define cudaGetDevice SHOAL_GUARDED(hipGetDevice)
#define cudaGetDeviceCount SHOAL_GUARDED(hipGetDeviceCount)
#define cudaGetDeviceProperties SHOAL_GUARDED(hipGetDeviceProperties)
#define cudaSetDevice SHOAL_GUARDED(hipSetDevice)

#define cudaError_t hipError_t
#define cudaSuccess hipSuccess
#define cudaErrorInvalidValue hipErrorInvalidValue
#define cudaErrorNotReady hipErrorNotReady
#define cudaGetErrorName hipGetErrorName
#define cudaGetErrorString hipGetErrorString
#define cudaGetLastError SHOAL_GUARDED(hipGetLastError)

#define cudaEvent_t hipEvent_t
#define cudaEventCreateWithFlags SHOAL_GUARDED(hipEventCreateWithFlags)
#define cudaEventDestroy SHOAL_GUARDED(hipEventDestroy)
#define cudaEventElapsedTime SHOAL_GUARDED(hipEventElapsedTime)
#define cudaEventQuery SHOAL_GUARDED(hipEventQuery)
#define cudaEventRecord SHOAL_GUARDED(hipEventRecord)
#define cudaEventSynchronize SHOAL_GUARDED(hipEventSynchronize)

#define cudaStream_t hipStream_t
#define cudaStreamCreateWithFlags SHOAL_GUARDED(hipStreamCreateWithFlags)
#define cudaStreamDestroy SHOAL_GUARDED(hipStreamDestroy)
#define cudaStreamSynchronize SHOAL_GUARDED(hipStreamSynchronize)
#define cudaStreamWaitEvent SHOAL_GUARDED(hipStreamWaitEvent)

#define cudaErrorStreamCaptureImplicit hipErrorStreamCaptureImplicit
#define cudaStreamBeginCapture SHOAL_GUARDED(hipStreamBeginCapture)
#define cudaStreamEndCapture SHOAL_GUARDED(hipStreamEndCapture)
#define cudaStreamIsCapturing SHOAL_GUARDED(hipStreamIsCapturing)

#define cudaFree SHOAL_GUARDED(hipFree)
#define cudaMalloc SHOAL_GUARDED(hipMalloc)
#define cudaMallocManaged SHOAL_GUARDED(hipMallocManaged)
#define cudaMemGetInfo SHOAL_GUARDED(hipMemGetInfo)
#define cudaMemcpyAsync SHOAL_GUARDED(hipMemcpyAsync)
#define cudaMemcpyDefault hipMemcpyDefault
#define cudaMemcpyKind hipMemcpyKind
#define cudaMemsetAsync SHOAL_GUARDED(hipMemsetAsync)

#define cudaFuncAttributes hipFuncAttributes
#define cudaFuncGetAttributes SHOAL_GUARDED(hipFuncGetAttributes)
#define cudaKernelNodeParams hipKernelNodeParams
#define cudaLaunchKernel SHOAL_GUARDED(hipLaunchKernel)

#define cudaGraph_t hipGraph_t
#define cudaGraphAddKernelNode SHOAL_GUARDED(hipGraphAddKernelNode)
#define cudaGraphAddMemcpyNode1D SHOAL_GUARDED(hipGraphAddMemcpyNode1D)
#define cudaGraphCreate SHOAL_GUARDED(hipGraphCreate)
#define cudaGraphDestroy SHOAL_GUARDED(hipGraphDestroy)
#define cudaGraphExec_t hipGraphExec_t
#define cudaGraphExecDestroy SHOAL_GUARDED(hipGraphExecDestroy)
#define cudaGraphInstantiateWithFlags SHOAL_GUARDED(hipGraphInstantiateWithFlags)
#define cudaGraphLaunch SHOAL_GUARDED(hipGraphLaunch)
#define cudaGraphNode_t hipGraphNode_t

#define cudaDevAttrClockRate hipDeviceAttributeClockRate
#define cudaDevAttrConcurrentManagedAccess hipDeviceAttributeConcurrentManagedAccess
#define cudaDevAttrMultiProcessorCount hipDeviceAttributeMultiprocessorCount
#define cudaDeviceAttr hipDeviceAttribute_t
#define cudaDeviceProp hipDeviceProp_t
#define cudaErrorCudartUnloading hipErrorDeinitialized
#define cudaErrorMemoryAllocation hipErrorOutOfMemory
#define cudaFreeHost SHOAL_GUARDED(hipHostFree)

#ifndef __HIP_PLATFORM_NVIDIA__  // where these are macros of CUDA's, and HIP's stand for them
#define cudaCpuDeviceId hipCpuDeviceId
#define cudaEventDefault hipEventDefault
#define cudaEventDisableTiming hipEventDisableTiming
#define cudaMemAttachGlobal hipMemAttachGlobal
#define cudaMemAttachHost hipMemAttachHost
#define cudaStreamCaptureMode hipStreamCaptureMode
#define cudaStreamCaptureModeGlobal hipStreamCaptureModeGlobal
#define cudaStreamCaptureModeRelaxed hipStreamCaptureModeRelaxed
#define cudaStreamCaptureStatus hipStreamCaptureStatus
#define cudaStreamCaptureStatusNone hipStreamCaptureStatusNone
#define cudaStreamNonBlocking hipStreamNonBlocking
#define cudaStreamPerThread hipStreamPerThread
#endif
#define cudaThreadExchangeStreamCaptureMode SHOAL_GUARDED(hipThreadExchangeStreamCaptureMode)
// NOLINTEND(readability-identifier-naming)
