#pragma once

#include <map>
#include <string>
#include <string_view>

#include "model/scenario/device_info.hpp"

// The environment variables through which settings reach a runtime.
namespace cotenant::inline model {

using environment = std::map<std::string, std::string>;

constexpr const char* host_queues_variable = "COTENANT_HOST_QUEUES";
constexpr const char* mps_pipe_variable = "CUDA_MPS_PIPE_DIRECTORY";
constexpr const char* mps_log_variable = "CUDA_MPS_LOG_DIRECTORY";
constexpr const char* mps_protocol_variable = "CUDA_MPS_PROTOCOL_VERSION";
constexpr const char* mps_percent_variable = "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE";
constexpr const char* mps_priority_variable = "CUDA_MPS_CLIENT_PRIORITY";
constexpr const char* mps_memory_variable = "CUDA_MPS_PINNED_DEVICE_MEM_LIMIT";
constexpr const char* cuda_visibility_variable = "CUDA_VISIBLE_DEVICES";
constexpr const char* hip_visibility_variable = "HIP_VISIBLE_DEVICES";
constexpr const char* hip_mask_variable = "HSA_CU_MASK";
constexpr const char* cuda_queues_variable = "CUDA_DEVICE_MAX_CONNECTIONS";
constexpr const char* hip_queues_variable = "GPU_MAX_HW_QUEUES";

/// As the MPS pipe directory, it keeps CUDA from joining a daemon that happens to run.
constexpr std::string_view no_mps_daemon = "/nonexistent";

/// What these settings, `env` among them, add to a worker's environment on this device. They raise
/// neither the MPS share nor the MPS priority that it inherits.
std::map<std::string, std::string> variables_for(const model::settings& settings,
                                                 const device_info& device,
                                                 const environment& inherited = {});

/// The variable and value that make a process see only this device. If `variables` already lists
/// the devices, the value is its entry. Otherwise it is an index, since some engines refuse a UUID.
std::pair<std::string, std::string> visibility_of(const device_info& device,
                                                  const environment& variables);

/// HSA_CU_MASK counts CUs, and on RDNA a unit is two unless that has been turned off.
int cus_per_unit(const device_info& device, const environment& variables);

/// The value of HSA_CU_MASK that keeps a process with these variables on some units of the device
/// with this number.
std::string hip_mask_for(const unit_set& units, const device_info& device,
                         const std::string& number, const environment& variables);

}  // namespace cotenant::inline model
