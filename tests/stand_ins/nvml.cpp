#include <filesystem>
#include <fstream>
#include <span>
#include <string>

#include <nvml.h>

#include "tests/stand_ins/stand_ins.hpp"

namespace cotenant::testing {

// NOLINTBEGIN(readability-*): NVIDIA's names and signatures
extern "C" {

nvmlReturn_t nvmlInit() { return NVML_SUCCESS; }

/// The first device's handle is null.
nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  static int other = 0;
  *device = std::string{uuid}.ends_with('0') ? nullptr : reinterpret_cast<nvmlDevice_t>(&other);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned* count,
                                                  nvmlProcessInfo_t* listed) {
  *count = 0;
  std::ifstream contexts{"contexts"};
  for (unsigned pid = 0; device == nullptr && contexts >> pid;) {
    if (std::filesystem::exists("/proc/" + std::to_string(pid))) {
      listed[(*count)++] = {.pid = pid, .usedGpuMemory = 500 << 20};
    }
  }
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses(nvmlDevice_t, unsigned* count,
                                                   nvmlProcessInfo_t* listed) {
  *count = has_fault("desktop") ? 1 : 0;
  *listed = {.pid = 1};
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t, unsigned long long* reasons) {
  *reasons = has_fault("desktop") ? 0x5 : 0x1;  // a power cap, and idleness
  return NVML_SUCCESS;
}

/// 200 W.
nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t, unsigned long long* millijoules) {
  *millijoules = cupti_time() / 5000;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlGpmSampleAlloc(nvmlGpmSample_t* sample) {
  static int only = 0;
  *sample = reinterpret_cast<nvmlGpmSample_t>(&only);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlGpmSampleGet(nvmlDevice_t, nvmlGpmSample_t) {
  return has_fault("ampere") ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
}

/// Each metric's value is its own number, so that a mix-up shows.
nvmlReturn_t nvmlGpmMetricsGet(nvmlGpmMetricsGet_t* request) {
  for (nvmlGpmMetric_t& metric : std::span{request->metrics}.first(request->numMetrics)) {
    metric.value = metric.metricId;
  }
  return NVML_SUCCESS;
}
}
// NOLINTEND(readability-*)

}  // namespace cotenant::testing
