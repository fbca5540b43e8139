#include <cstdint>
#include <cstring>
#include <fstream>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "tests/stand_ins/stand_ins.hpp"

namespace cotenant::testing {
namespace {

constexpr unsigned device_units = 8;

struct fake_context {
  std::uint32_t id = 1;
  unsigned units = device_units;
};

struct driver_state {
  fake_context primary;
  fake_context green{.id = 2};
  std::vector<unsigned char> memory;
};

driver_state& driver() {
  static driver_state only;
  return only;
}

CUcontext& current_context() {
  thread_local CUcontext current = nullptr;
  return current;
}

CUcontext handle_of(fake_context& context) { return reinterpret_cast<CUcontext>(&context); }

void run_kernel(const char* name, std::uint32_t stream, std::uint32_t correlation,
                std::uint32_t graph) {
  CUpti_ActivityKernel9 kernel{};
  kernel.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  const char* const length_us = secure_getenv("STAND_IN_KERNEL_US");
  // Processes whose kernels have a length of their own take turns on the device.
  const int device =
      length_us != nullptr ? open("device", O_CREAT | O_RDONLY | O_CLOEXEC, 0600) : -1;
  flock(device, LOCK_EX);
  kernel.start = cupti_time();
  usleep(length_us != nullptr ? static_cast<unsigned>(std::stoi(length_us)) : 100);
  kernel.end = cupti_time();
  close(device);
  kernel.contextId = has_fault("escapes") ? 1 : id_of(current_context());
  kernel.streamId = stream;
  kernel.channelID = stream % 2;
  kernel.gridX = kernel.gridY = kernel.gridZ = 1;
  kernel.correlationId = correlation;
  kernel.graphId = graph;
  kernel.name = name;
  add_record(kernel);
}

}  // namespace

std::uint32_t id_of(CUcontext context) { return reinterpret_cast<fake_context*>(context)->id; }

// NOLINTBEGIN(readability-*,misc-use-internal-linkage): NVIDIA's names and signatures
extern "C" {

CUresult cuCtxSetCurrent(CUcontext context) {
  traced_call(CUPTI_DRIVER_TRACE_CBID_cuCtxSetCurrent,
              [&](std::uint32_t) { current_context() = context; });
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = current_context();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice*, int) { return CUDA_SUCCESS; }

CUresult cuDeviceGetCount(int* count) {
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice) {
  const char* const machine = secure_getenv("STAND_IN_MACHINE");
  std::uint64_t digits = machine != nullptr ? std::stoull(machine, nullptr, 16) << 4U : 0;
  for (char& byte : uuid->bytes | std::views::reverse) {
    byte = static_cast<char>(std::exchange(digits, digits >> 8U));
  }
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice, unsigned*, int* is_active) {
  *is_active = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  const int mps_client = has_fault("captured") ? 1 : 0;
  *value = attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? int{device_units} : mps_client;
  return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 12050
CUresult cuDeviceGetDevResource(CUdevice, CUdevResource* whole, CUdevResourceType) {
  whole->sm.smCount = device_units;
  return CUDA_SUCCESS;
}

CUresult cuDevSmResourceSplitByCount(CUdevResource* groups, unsigned* count, const CUdevResource*,
                                     CUdevResource*, unsigned, unsigned) {
  for (CUdevResource& group : std::span{groups, *count}) {
    group.sm.smCount = 1;
  }
  return CUDA_SUCCESS;
}

CUresult cuDevResourceGenerateDesc(CUdevResourceDesc*, CUdevResource*, unsigned groups) {
  driver().green.units = groups;
  return CUDA_SUCCESS;
}

CUresult cuGreenCtxCreate(CUgreenCtx*, CUdevResourceDesc, CUdevice, unsigned) {
  return CUDA_SUCCESS;
}

CUresult cuGreenCtxGetDevResource(CUgreenCtx, CUdevResource* granted, CUdevResourceType) {
  granted->sm.smCount = driver().green.units;
  return CUDA_SUCCESS;
}

CUresult cuCtxFromGreenCtx(CUcontext* context, CUgreenCtx) {
  *context = handle_of(driver().green);
  return CUDA_SUCCESS;
}
#endif

// The only kernel that is launched through these is the observer's census.
CUresult cuModuleLoadData(CUmodule*, const void*) { return CUDA_SUCCESS; }
CUresult cuModuleGetFunction(CUfunction*, CUmodule, const char*) { return CUDA_SUCCESS; }
CUresult cuModuleUnload(CUmodule) { return CUDA_SUCCESS; }
CUresult cuMemAlloc(CUdeviceptr*, std::size_t) { return CUDA_SUCCESS; }
CUresult cuMemFree(CUdeviceptr) { return CUDA_SUCCESS; }

CUresult cuMemsetD8(CUdeviceptr, unsigned char value, std::size_t bytes) {
  driver().memory.assign(bytes, value);
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, CUstream, void**, void**) {
  std::fill_n(
      driver().memory.begin(),
      has_fault("leaks") ? device_units : reinterpret_cast<fake_context*>(current_context())->units,
      1);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr, std::size_t bytes) {
  std::memcpy(to, driver().memory.data(), bytes);
  return CUDA_SUCCESS;
}

/// What the CUDA runtime does on its first call. The stand-in for NVML lists those who have.
void stand_in_open() {
  if (const char* const tool = secure_getenv("CUDA_INJECTION64_PATH")) {
    reinterpret_cast<int (*)()>(dlsym(dlopen(tool, RTLD_NOW), "InitializeInjection"))();
  }
  std::ofstream{"contexts", std::ios::app} << getpid() << '\n';
  cuCtxSetCurrent(handle_of(driver().primary));
}

unsigned stand_in_units() { return reinterpret_cast<fake_context*>(current_context())->units; }

void stand_in_create_context() {
  traced_call(CUPTI_DRIVER_TRACE_CBID_cuCtxCreate_v2, [](std::uint32_t) {});
}

/// Streams share two hardware queues: the even ones, and the odd ones.
void stand_in_launch(std::uint32_t stream) {
  traced_call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
              [&](std::uint32_t id) { run_kernel("_Z5scalePfi", stream, id, 0); });
}

void stand_in_launch_graph(std::uint32_t stream, int kernels) {
  traced_call(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, [&](std::uint32_t id) {
    for (int kernel = 0; kernel < kernels; ++kernel) {
      run_kernel("node", stream, id, 1);
    }
  });
}

void stand_in_upload(int bytes, int pinned) {
  traced_call(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2, [&](std::uint32_t id) {
    CUpti_ActivityMemcpy5 copy{};
    copy.kind = CUPTI_ACTIVITY_KIND_MEMCPY;
    copy.start = copy.end = cupti_time();
    copy.srcKind =
        pinned != 0 ? CUPTI_ACTIVITY_MEMORY_KIND_PINNED : CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
    copy.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    copy.bytes = static_cast<std::uint64_t>(bytes);
    copy.correlationId = id;
    add_record(copy);
  });
}

void stand_in_wait() {
  traced_call(CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize, [](std::uint32_t) {});
}
}
// NOLINTEND(readability-*,misc-use-internal-linkage)

}  // namespace cotenant::testing
