#pragma once

#include <string>
#include <vector>

#include "analysis/report/document.hpp"
#include "launcher/commands/common/shared_options.hpp"
#include "model/results/results.hpp"

// Settings and results for tests, from as few words as possible.
#include "workloads/catalog.hpp"
#include "workloads/sliced/sliced_settings.hpp"

namespace cotenant::testing {

std::vector<std::string> words_of(const std::string& line);

/// From "size=16Ki streams=4".
model::settings settings_from(const std::string& assignments);

/// The same, as the sliced pipeline reads them.
workloads::pipeline_settings pipeline_of(const model::settings& settings);

/// What `compare` makes of these arguments. Throws input_error.
launcher::measuring_options options_from(const std::vector<std::string>& arguments);

/// The plan of a command line, such as "compare --procs 1,2", before any device is asked.
results plan_from(const std::string& command_line);

/// Adds each tenant of the first point alone.
void add_baselines(results& planned);

/// A device with 132 units in pairs and 80 GiB.
device_info gpu_like_h100();

/// A trial of one second, in which the workers share `qps` equally.
trial trial_of(const model::scenario& scenario, int repeat, double qps);

/// Gives a point one trial for each figure.
void add_trials(point& to, const std::vector<double>& qps);

/// Makes a tenant at a rate fall behind in every trial.
void overload(point& measured, std::size_t tenant = 0);

}  // namespace cotenant::testing
