#pragma once

// Lets HIP 5's headers for NVIDIA compile against CUDA 13, by supplying what CUDA 12 and 13 removed
// or changed. It serves only to test the HIP back end on an NVIDIA card.

#include <cstddef>

#include <cuda.h>

#include <cuda_runtime.h>
#include <hip/hip_version.h>

#if HIP_VERSION_MAJOR < 6 && CUDA_VERSION >= 13000

#include <cstring>

// Texture references and multi-device launches are gone; HIP's headers name them but we never call.
#define COTENANT_REMOVED_CALL(name)  \
  template <class... Arguments>      \
  cudaError_t name(Arguments&&...) { \
    return cudaErrorNotSupported;    \
  }
COTENANT_REMOVED_CALL(cudaBindTexture)
COTENANT_REMOVED_CALL(cudaBindTexture2D)
COTENANT_REMOVED_CALL(cudaBindTextureToArray)
COTENANT_REMOVED_CALL(cudaUnbindTexture)
COTENANT_REMOVED_CALL(cudaGetTextureAlignmentOffset)
COTENANT_REMOVED_CALL(cudaLaunchCooperativeKernelMultiDevice)
#undef COTENANT_REMOVED_CALL

template <class T, int Dimensions, cudaTextureReadMode Mode>
struct texture;

constexpr cudaDeviceAttr cudaDevAttrCooperativeMultiDeviceLaunch = cudaDevAttrReserved96;

// Old signatures, forwarded to the new ones.
inline cudaMemLocation location_of_device(int device) {
  return {device < 0 ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

inline cudaError_t cudaMemAdvise(const void* memory, size_t bytes, cudaMemoryAdvise advice,
                                 int device) {
  return cudaMemAdvise(memory, bytes, advice, location_of_device(device));
}

inline cudaError_t cudaMemPrefetchAsync(const void* memory, size_t bytes, int device,
                                        cudaStream_t stream) {
  return cudaMemPrefetchAsync(memory, bytes, location_of_device(device), 0, stream);
}

inline CUresult cuCtxCreate(CUcontext* context, unsigned flags, CUdevice device) {
  return cuCtxCreate(context, nullptr, flags, device);
}

inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}

inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                               const cudaGraphNode_t* to, size_t count) {
  return cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}

inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                     size_t* count) {
  return cudaGraphGetEdges(graph, from, to, nullptr, count);
}

inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* found,
                                                size_t* count) {
  return cudaGraphNodeGetDependencies(node, found, nullptr, count);
}

inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* found,
                                                  size_t* count) {
  return cudaGraphNodeGetDependentNodes(node, found, nullptr, count);
}

inline cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                               unsigned long long* id, cudaGraph_t* graph,
                                               const cudaGraphNode_t** dependencies,
                                               size_t* count) {
  return cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, nullptr, count);
}

inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream,
                                                       cudaGraphNode_t* dependencies, size_t count,
                                                       unsigned flags) {
  return cudaStreamUpdateCaptureDependencies(stream, dependencies, nullptr, count, flags);
}

// Fields that left cudaDeviceProp. HIP copies them, and cotenant reads none of them.
struct cuda12_device_properties : cudaDeviceProp {
  int clockRate = 0;
  int memoryClockRate = 0;
  int computeMode = 0;
  int cooperativeMultiDeviceLaunch = 0;
  int kernelExecTimeoutEnabled = 0;
};

#define cudaDeviceProp cuda12_device_properties
#include <hip/hip_runtime_api.h>
#undef cudaDeviceProp

// HIP 5 shows these to nvcc only, and the back end's host code is compiled without it.
#ifndef __CUDACC__
#define COTENANT_FORWARDED_CALL(name, parameters, arguments) \
  inline hipError_t hip##name parameters { return hipCUDAErrorTohipError(cuda##name arguments); }
COTENANT_FORWARDED_CALL(StreamBeginCapture, (hipStream_t stream, hipStreamCaptureMode mode),
                        (stream, mode))
COTENANT_FORWARDED_CALL(StreamEndCapture, (hipStream_t stream, hipGraph_t* graph), (stream, graph))
COTENANT_FORWARDED_CALL(GraphInstantiateWithFlags,
                        (hipGraphExec_t * made, hipGraph_t graph, unsigned long long flags),
                        (made, graph, flags))
COTENANT_FORWARDED_CALL(GraphLaunch, (hipGraphExec_t graph, hipStream_t stream), (graph, stream))
COTENANT_FORWARDED_CALL(GraphDestroy, (hipGraph_t graph), (graph))
COTENANT_FORWARDED_CALL(GraphExecDestroy, (hipGraphExec_t graph), (graph))
#undef COTENANT_FORWARDED_CALL
#endif

#endif
