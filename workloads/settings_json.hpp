#pragma once

// Settings, scenarios and jobs as JSON. The readers throw input_error or json::exception.

#include <string>

#include "model/scenario/job.hpp"
#include "model/settings/setting_spec.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::workloads {

json value_json(const setting_spec& spec, const model::settings& settings);

/// Every setting by name. Those that do not apply are null.
json settings_json(const model::settings& settings);

/// What a tenant's files held. Null if it has none.
json inputs_json(const input_facts& inputs);

/// An array of tenants, each with its name and all its settings.
json scenario_json(const model::scenario& scenario);
model::scenario read_scenario(const json& array);

json job_json(const model::job& job);
model::job read_job(const json& object);

/// A string's own text, or any other value as JSON.
std::string scalar_text(const json& value);

}  // namespace cotenant::workloads
