#pragma once

#include <string>
#include <utility>

#include "launcher/system/environment.hpp"
#include "model/scenario/device_info.hpp"

namespace cotenant::launcher {

/// The variable, and its value, with which a process sees only this one of the GPUs that
/// `variables` show. On HIP the value is the device's number among those that ROCr shows.
std::pair<std::string, std::string> visibility_of(const device_info& device,
                                                  const environment& variables);

}  // namespace cotenant::launcher
