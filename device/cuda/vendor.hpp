#pragma once

#include <cstddef>

#include <cuda_runtime_api.h>

#include "model/settings/settings.hpp"

// The CUDA runtime under the names that the shared GPU code uses.
namespace cotenant::device::vendor {

constexpr backend_kind kind = backend_kind::cuda;

using status = cudaError_t;
using stream_handle = cudaStream_t;
using event_handle = cudaEvent_t;
using graph_handle = cudaGraph_t;
using executable_handle = cudaGraphExec_t;
using ipc_handle = cudaIpcMemHandle_t;

constexpr status success = cudaSuccess;
constexpr status not_ready = cudaErrorNotReady;
constexpr status peer_access_is_on = cudaErrorPeerAccessAlreadyEnabled;
constexpr unsigned import_from_any_device = cudaIpcMemLazyEnablePeerAccess;
constexpr unsigned register_as_mapped = cudaHostRegisterMapped;
constexpr auto host_to_device = cudaMemcpyHostToDevice;
constexpr auto device_to_host = cudaMemcpyDeviceToHost;
constexpr auto device_to_device = cudaMemcpyDeviceToDevice;
constexpr unsigned non_blocking_stream = cudaStreamNonBlocking;
constexpr unsigned event_without_timing = cudaEventDisableTiming;
constexpr unsigned event_that_blocks = cudaEventBlockingSync;
constexpr unsigned map_host_memory = cudaDeviceMapHost;
constexpr unsigned wait_by_spinning = cudaDeviceScheduleSpin;
constexpr unsigned wait_by_blocking = cudaDeviceScheduleBlockingSync;
constexpr auto capture_this_thread = cudaStreamCaptureModeThreadLocal;

constexpr auto take_last_error = cudaGetLastError;
constexpr auto count_devices = cudaGetDeviceCount;
constexpr auto set_device = cudaSetDevice;
constexpr auto set_device_flags = cudaSetDeviceFlags;
constexpr auto priority_range = cudaDeviceGetStreamPriorityRange;
constexpr auto free_device = cudaFree;
constexpr auto free_host = cudaFreeHost;
constexpr auto create_stream = cudaStreamCreateWithPriority;
constexpr auto destroy_stream = cudaStreamDestroy;
constexpr auto stream_priority = cudaStreamGetPriority;
constexpr auto stream_flags = cudaStreamGetFlags;
constexpr auto synchronize_stream = cudaStreamSynchronize;
constexpr auto query_stream = cudaStreamQuery;
constexpr auto query_event = cudaEventQuery;
constexpr auto copy_async = cudaMemcpyAsync;
constexpr auto copy_rows_async = cudaMemcpy2DAsync;
constexpr auto create_event = cudaEventCreateWithFlags;
constexpr auto destroy_event = cudaEventDestroy;
constexpr auto record_event = cudaEventRecord;
constexpr auto wait_for_event = cudaStreamWaitEvent;
constexpr auto synchronize_event = cudaEventSynchronize;
constexpr auto elapsed_time = cudaEventElapsedTime;
constexpr auto device_address_of = cudaHostGetDevicePointer;
constexpr auto begin_capture = cudaStreamBeginCapture;
constexpr auto end_capture = cudaStreamEndCapture;
constexpr auto instantiate_graph = cudaGraphInstantiateWithFlags;
constexpr auto launch_graph = cudaGraphLaunch;
constexpr auto destroy_graph = cudaGraphDestroy;
constexpr auto destroy_executable = cudaGraphExecDestroy;
constexpr auto get_device = cudaGetDevice;
constexpr auto enable_peer_access = cudaDeviceEnablePeerAccess;
constexpr auto export_memory = cudaIpcGetMemHandle;
constexpr auto import_memory = cudaIpcOpenMemHandle;
constexpr auto close_imported = cudaIpcCloseMemHandle;
constexpr auto register_host = cudaHostRegister;
constexpr auto unregister_host = cudaHostUnregister;

inline status allocate_device(void** memory, std::size_t bytes) {
  return cudaMalloc(memory, bytes);
}

inline status allocate_host(void** memory, std::size_t bytes, bool mapped) {
  return cudaHostAlloc(memory, bytes, mapped ? cudaHostAllocMapped : cudaHostAllocDefault);
}

inline stream_handle null_stream() { return cudaStreamLegacy; }
inline stream_handle per_thread_stream() { return cudaStreamPerThread; }

}  // namespace cotenant::device::vendor

#include "device/gpu/vendor_duties.hpp"
