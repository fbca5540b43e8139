#include "launcher/system/visibility.hpp"

#include "model/scenario/variables.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {

std::pair<std::string, std::string> visibility_of(const device_info& device,
                                                  const environment& variables) {
  if (device.backend != backend_kind::hip) {
    return {cuda_visibility_variable, device.uuid.value_or(std::to_string(device.index))};
  }
  // HIP falls back on CUDA's list.
  for (const char* name : {hip_visibility_variable, cuda_visibility_variable}) {
    if (const auto list = variables.find(name); list != variables.end() && !list->second.empty()) {
      return {hip_visibility_variable,
              split(list->second, ',').at(static_cast<std::size_t>(device.index))};
    }
  }
  return {hip_visibility_variable, std::to_string(device.index)};
}

}  // namespace cotenant::launcher
