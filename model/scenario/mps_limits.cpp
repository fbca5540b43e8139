#include "model/scenario/mps_limits.hpp"

#include <algorithm>
#include <charconv>
#include <string>

namespace cotenant::inline model {

int mps_queues_of(const tenant_settings& settings, const environment& inherited) {
  environment variables = variables_of(settings.env);
  variables.insert(inherited.begin(), inherited.end());
  const std::string& text = variables[cuda_queues_variable];
  int queues = 2;
  std::from_chars(text.data(), text.data() + text.size(), queues);
  return settings.hw_queues.value_or(std::clamp(queues, 1, 32));
}

int most_mps_clients(const device_info& device) {
  // CUDA 13.1 raised the limit, and came with driver 590.
  int release = 0;
  std::from_chars(device.driver.data(), device.driver.data() + device.driver.size(), release);
  return release >= 590 ? 60 : 48;
}

}  // namespace cotenant::inline model
