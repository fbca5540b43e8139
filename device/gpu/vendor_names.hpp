#pragma once

// What CUDA and HIP spell alike but for the prefix, under the names that the shared GPU code uses.
// A vendor.hpp includes this after it has defined COTENANT_RUNTIME, which adds its prefix.

#include <cstddef>

namespace cotenant::device::vendor {

using status = COTENANT_RUNTIME(Error_t);
using stream_handle = COTENANT_RUNTIME(Stream_t);
using event_handle = COTENANT_RUNTIME(Event_t);
using graph_handle = COTENANT_RUNTIME(Graph_t);
using executable_handle = COTENANT_RUNTIME(GraphExec_t);
using ipc_handle = COTENANT_RUNTIME(IpcMemHandle_t);

constexpr status success = COTENANT_RUNTIME(Success);
constexpr status not_ready = COTENANT_RUNTIME(ErrorNotReady);
constexpr status peer_access_is_on = COTENANT_RUNTIME(ErrorPeerAccessAlreadyEnabled);
constexpr unsigned import_from_any_device = COTENANT_RUNTIME(IpcMemLazyEnablePeerAccess);
constexpr unsigned register_as_mapped = COTENANT_RUNTIME(HostRegisterMapped);
constexpr auto host_to_device = COTENANT_RUNTIME(MemcpyHostToDevice);
constexpr auto device_to_host = COTENANT_RUNTIME(MemcpyDeviceToHost);
constexpr auto device_to_device = COTENANT_RUNTIME(MemcpyDeviceToDevice);
constexpr unsigned non_blocking_stream = COTENANT_RUNTIME(StreamNonBlocking);
constexpr unsigned event_without_timing = COTENANT_RUNTIME(EventDisableTiming);
constexpr unsigned event_that_blocks = COTENANT_RUNTIME(EventBlockingSync);
constexpr unsigned map_host_memory = COTENANT_RUNTIME(DeviceMapHost);
constexpr unsigned wait_by_spinning = COTENANT_RUNTIME(DeviceScheduleSpin);
constexpr unsigned wait_by_blocking = COTENANT_RUNTIME(DeviceScheduleBlockingSync);
constexpr auto capture_this_thread = COTENANT_RUNTIME(StreamCaptureModeThreadLocal);

constexpr auto take_last_error = COTENANT_RUNTIME(GetLastError);
constexpr auto count_devices = COTENANT_RUNTIME(GetDeviceCount);
constexpr auto set_device = COTENANT_RUNTIME(SetDevice);
constexpr auto set_device_flags = COTENANT_RUNTIME(SetDeviceFlags);
constexpr auto priority_range = COTENANT_RUNTIME(DeviceGetStreamPriorityRange);
constexpr auto free_device = COTENANT_RUNTIME(Free);
constexpr auto create_stream = COTENANT_RUNTIME(StreamCreateWithPriority);
constexpr auto destroy_stream = COTENANT_RUNTIME(StreamDestroy);
constexpr auto stream_priority = COTENANT_RUNTIME(StreamGetPriority);
constexpr auto stream_flags = COTENANT_RUNTIME(StreamGetFlags);
constexpr auto synchronize_stream = COTENANT_RUNTIME(StreamSynchronize);
constexpr auto query_stream = COTENANT_RUNTIME(StreamQuery);
constexpr auto query_event = COTENANT_RUNTIME(EventQuery);
constexpr auto copy_async = COTENANT_RUNTIME(MemcpyAsync);
constexpr auto copy_rows_async = COTENANT_RUNTIME(Memcpy2DAsync);
constexpr auto create_event = COTENANT_RUNTIME(EventCreateWithFlags);
constexpr auto destroy_event = COTENANT_RUNTIME(EventDestroy);
constexpr auto record_event = COTENANT_RUNTIME(EventRecord);
constexpr auto wait_for_event = COTENANT_RUNTIME(StreamWaitEvent);
constexpr auto synchronize_event = COTENANT_RUNTIME(EventSynchronize);
constexpr auto elapsed_time = COTENANT_RUNTIME(EventElapsedTime);
constexpr auto device_address_of = COTENANT_RUNTIME(HostGetDevicePointer);
constexpr auto begin_capture = COTENANT_RUNTIME(StreamBeginCapture);
constexpr auto end_capture = COTENANT_RUNTIME(StreamEndCapture);
constexpr auto instantiate_graph = COTENANT_RUNTIME(GraphInstantiateWithFlags);
constexpr auto launch_graph = COTENANT_RUNTIME(GraphLaunch);
constexpr auto destroy_graph = COTENANT_RUNTIME(GraphDestroy);
constexpr auto destroy_executable = COTENANT_RUNTIME(GraphExecDestroy);
constexpr auto get_device = COTENANT_RUNTIME(GetDevice);
constexpr auto enable_peer_access = COTENANT_RUNTIME(DeviceEnablePeerAccess);
constexpr auto export_memory = COTENANT_RUNTIME(IpcGetMemHandle);
constexpr auto import_memory = COTENANT_RUNTIME(IpcOpenMemHandle);
constexpr auto close_imported = COTENANT_RUNTIME(IpcCloseMemHandle);
constexpr auto register_host = COTENANT_RUNTIME(HostRegister);
constexpr auto unregister_host = COTENANT_RUNTIME(HostUnregister);

inline status allocate_device(void** memory, std::size_t bytes) {
  return COTENANT_RUNTIME(Malloc)(memory, bytes);
}

inline stream_handle per_thread_stream() { return COTENANT_RUNTIME(StreamPerThread); }

}  // namespace cotenant::device::vendor
