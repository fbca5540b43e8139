#include "model/scenario/variables.hpp"

#include <fmt/format.h>

#include "model/scenario/site_limits.hpp"
#include "model/support/text.hpp"

namespace cotenant::inline model {

std::map<std::string, std::string> variables_for(const model::settings& settings,
                                                 const device_info& device,
                                                 const environment& inherited) {
  auto variables = variables_of(settings.env);
  if (settings.hw_queues) {
    // The hardware decides the variable, since HIP over CUDA reads CUDA's.
    const char* const gpu_variable =
        device.is_nvidia() ? cuda_queues_variable : hip_queues_variable;
    variables[device.backend == backend_kind::host ? host_queues_variable : gpu_variable] =
        std::to_string(*settings.hw_queues);
  }
  if (settings.under_mps()) {
    const auto priority = inherited.find(mps_priority_variable);
    const bool is_low = settings.mps_priority == mps_level::low ||
                        (priority != inherited.end() && priority->second == "1");
    variables[mps_percent_variable] = fmt::format("{}", mps_percent_in_force(settings, inherited));
    variables[mps_priority_variable] = is_low ? "1" : "0";
  }
  if (settings.memory_limit) {
    // A daemon numbers its devices in its own way, so only its sole device has a known number.
    variables[mps_memory_variable] =
        fmt::format("{}={}M", device.uuid.value_or("0"), *settings.memory_limit >> 20U);
  }
  return variables;
}

std::pair<std::string, std::string> visibility_of(const device_info& device,
                                                  const environment& variables) {
  const bool on_hip = device.backend == backend_kind::hip && !device.is_nvidia();
  const char* const own = on_hip ? hip_visibility_variable : cuda_visibility_variable;
  // HIP falls back on CUDA's list.
  for (const char* name : {own, cuda_visibility_variable}) {
    if (const auto list = variables.find(name); list != variables.end() && !list->second.empty()) {
      return {own, split(list->second, ',').at(static_cast<std::size_t>(device.index))};
    }
  }
  return {own, std::to_string(device.index)};
}

int cus_per_unit(const device_info& device, const environment& variables) {
  const auto paired = variables.find("GPU_ENABLE_WGP_MODE");
  const bool is_turned_off = paired != variables.end() && paired->second == "0";
  return device.architecture.starts_with("gfx1") && !is_turned_off ? 2 : 1;
}

std::string hip_mask_for(const unit_set& units, const device_info& device,
                         const std::string& number, const environment& variables) {
  const int per_unit = cus_per_unit(device, variables);
  unit_set cus;
  for (const int unit : units) {
    cus.merge(unit_range(unit * per_unit, per_unit));
  }
  return number + ':' + unit_set_text(cus);
}

}  // namespace cotenant::inline model
