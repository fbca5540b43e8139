#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "model/scenario/job.hpp"
#include "model/scenario/variables.hpp"

namespace cotenant::launcher {

std::filesystem::path observer_library();

/// Why the observer cannot be put into workers with these settings. Null if it can.
std::optional<std::string> obstacle_to_injection(const model::settings& settings);

/// Whether workers with these settings get the observer, and an observed window.
bool is_observed(const model::settings& settings);

/// Has the driver load the observer into a worker, if it is to be observed, has its launches
/// counted, or needs `mask` applied from outside. Throws input_error if such a mask cannot be
/// applied.
void inject_observer(environment& variables, const model::settings& settings, const unit_set& mask);

}  // namespace cotenant::launcher
