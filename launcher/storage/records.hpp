#pragma once

#include <cstddef>
#include <optional>

#include "model/results/results.hpp"
#include "model/settings/setting_spec.hpp"

// The lines of a results file, which docs/results.md describes. A running command applies each
// record that it writes, so what it prints is what `report` will print.
namespace cotenant::launcher {

json header_record(const run_header& header);
json point_record(std::size_t index, const model::point& planned);
json comparison_record(const comparison_request& request);
json repeats_record(std::size_t point, int repeats, bool piloted);
/// Gives a point the changes that a resumed run has made to its method. Null if there are none.
std::optional<json> method_record(std::size_t point, const model::scenario& from,
                                  const model::scenario& to);
json rate_record(std::size_t point, double qps);
/// What a workload chose for its `auto` settings.
json choices_record(std::size_t point, std::size_t tenant, const setting_changes& chosen);
/// Lifts a point's refusal.
json admission_record(std::size_t point);
json trial_record(std::size_t point, const trial& measured);
json step_record(std::size_t point, const trial& measured);
json probe_record(const device_probe& measured);
json queues_record(std::size_t point, std::size_t tenant, int observed);
json counters_record(std::size_t point, const profiled_counters& alone);
json experiment_record(std::size_t point, const experiment& test);
json untested_record(std::size_t point, const untested_finding& finding);
json observation_record(std::size_t point, const std::vector<tenant_observation>& tenants);
json queries_record(std::size_t point, const std::vector<recorded_query>& queries);
json search_record(const search_account& account);
json placement_record(const fleet_placement& decided);
json snapshot_record(const snapshot& seen);
json outputs_record(const std::vector<std::string>& checksums);
json timeline_record(std::size_t point, const timeline& recorded);

/// Adds the next record of one file. Throws input_error if it is damaged or of a newer schema.
void apply_record(results& file, const json& record);

}  // namespace cotenant::launcher
