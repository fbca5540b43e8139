#pragma once

#include <cstddef>

#ifdef __HIP_PLATFORM_NVIDIA__
#include "device/hip/hip5_on_cuda13.hpp"
#endif
#include <hip/hip_runtime_api.h>

#include "model/settings/settings.hpp"

// The HIP runtime under the names that the shared GPU code uses.
namespace cotenant::device::vendor {

constexpr backend_kind kind = backend_kind::hip;

using status = hipError_t;
using stream_handle = hipStream_t;
using event_handle = hipEvent_t;
using graph_handle = hipGraph_t;
using executable_handle = hipGraphExec_t;
using ipc_handle = hipIpcMemHandle_t;

constexpr status success = hipSuccess;
constexpr status not_ready = hipErrorNotReady;
constexpr status peer_access_is_on = hipErrorPeerAccessAlreadyEnabled;
constexpr unsigned import_from_any_device = hipIpcMemLazyEnablePeerAccess;
constexpr unsigned register_as_mapped = hipHostRegisterMapped;
constexpr auto host_to_device = hipMemcpyHostToDevice;
constexpr auto device_to_host = hipMemcpyDeviceToHost;
constexpr auto device_to_device = hipMemcpyDeviceToDevice;
constexpr unsigned non_blocking_stream = hipStreamNonBlocking;
constexpr unsigned event_without_timing = hipEventDisableTiming;
constexpr unsigned event_that_blocks = hipEventBlockingSync;
constexpr unsigned map_host_memory = hipDeviceMapHost;
constexpr unsigned wait_by_spinning = hipDeviceScheduleSpin;
constexpr unsigned wait_by_blocking = hipDeviceScheduleBlockingSync;
constexpr auto capture_this_thread = hipStreamCaptureModeThreadLocal;

constexpr auto take_last_error = hipGetLastError;
constexpr auto count_devices = hipGetDeviceCount;
constexpr auto set_device = hipSetDevice;
constexpr auto set_device_flags = hipSetDeviceFlags;
constexpr auto priority_range = hipDeviceGetStreamPriorityRange;
constexpr auto free_device = hipFree;
constexpr auto free_host = hipHostFree;
constexpr auto create_stream = hipStreamCreateWithPriority;
constexpr auto destroy_stream = hipStreamDestroy;
constexpr auto stream_priority = hipStreamGetPriority;
constexpr auto stream_flags = hipStreamGetFlags;
constexpr auto synchronize_stream = hipStreamSynchronize;
constexpr auto query_stream = hipStreamQuery;
constexpr auto query_event = hipEventQuery;
constexpr auto copy_async = hipMemcpyAsync;
constexpr auto copy_rows_async = hipMemcpy2DAsync;
constexpr auto create_event = hipEventCreateWithFlags;
constexpr auto destroy_event = hipEventDestroy;
constexpr auto record_event = hipEventRecord;
constexpr auto wait_for_event = hipStreamWaitEvent;
constexpr auto synchronize_event = hipEventSynchronize;
constexpr auto elapsed_time = hipEventElapsedTime;
constexpr auto device_address_of = hipHostGetDevicePointer;
constexpr auto begin_capture = hipStreamBeginCapture;
constexpr auto end_capture = hipStreamEndCapture;
constexpr auto instantiate_graph = hipGraphInstantiateWithFlags;
constexpr auto launch_graph = hipGraphLaunch;
constexpr auto destroy_graph = hipGraphDestroy;
constexpr auto destroy_executable = hipGraphExecDestroy;
constexpr auto get_device = hipGetDevice;
constexpr auto enable_peer_access = hipDeviceEnablePeerAccess;
constexpr auto export_memory = hipIpcGetMemHandle;
constexpr auto import_memory = hipIpcOpenMemHandle;
constexpr auto close_imported = hipIpcCloseMemHandle;
constexpr auto register_host = hipHostRegister;
constexpr auto unregister_host = hipHostUnregister;

inline status allocate_device(void** memory, std::size_t bytes) { return hipMalloc(memory, bytes); }

/// Mapped memory is coherent, since the probes talk to running kernels through it.
inline status allocate_host(void** memory, std::size_t bytes, bool mapped) {
  return hipHostMalloc(memory, bytes,
                       mapped ? hipHostMallocMapped | hipHostMallocCoherent : hipHostMallocDefault);
}

inline stream_handle null_stream() { return nullptr; }
inline stream_handle per_thread_stream() { return hipStreamPerThread; }

}  // namespace cotenant::device::vendor

#include "device/gpu/vendor_duties.hpp"
