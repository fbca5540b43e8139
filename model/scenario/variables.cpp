#include "model/scenario/variables.hpp"

#include "model/support/text.hpp"

namespace cotenant::inline model {

std::map<std::string, std::string> variables_for(const model::settings& settings,
                                                 const device_info& device) {
  auto variables = variables_of(settings.env);
  if (settings.hw_queues) {
    // By the hardware, since HIP over CUDA listens to CUDA's variable.
    const char* const gpu_variable =
        device.is_nvidia() ? cuda_queues_variable : hip_queues_variable;
    variables[device.backend == backend_kind::host ? host_queues_variable : gpu_variable] =
        std::to_string(*settings.hw_queues);
  }
  if (settings.under_mps()) {
    variables[mps_percent_variable] = std::to_string(settings.mps_percent);
    variables[mps_priority_variable] = settings.mps_priority == mps_level::low ? "1" : "0";
  }
  return variables;
}

}  // namespace cotenant::inline model
