#pragma once

// The rules from which a launch plan is made.

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ipc/contract.hpp"
#include "launcher/planning/launching/launch_plan.hpp"
#include "launcher/system/child_process.hpp"
#include "model/results/results.hpp"
#include "model/scenario/device_info.hpp"
#include "model/scenario/job.hpp"
#include "model/scenario/scenario.hpp"
#include "model/scenario/variables.hpp"

namespace cotenant::launcher {

// Commands.

/// The command that starts a program of the libexec folder. Throws input_error if it is missing.
command helper_command(const std::string& name, const std::string& if_missing);

/// The command that starts cotenant's own worker in a role. Throws input_error if it was not built.
command built_in_worker(backend_kind backend, worker_role role);

/// The command that starts one worker of a job: cotenant's own, or a supervisor of the user's
/// program. Throws input_error if it is missing, or cannot be given its device and units.
command worker_command(const model::settings& settings, worker_role role,
                       const model::placement& placement, const device_info& device,
                       std::size_t visible_devices);

/// Throws input_error if the settings name a program that cannot be found.
void check_program(const model::settings& settings);

// Contracts.

/// The job text with which the workers that were started for one plan serve another. Workers that
/// the new plan does not need sit the round out.
std::string next_round_text(const launch_plan& started, const launch_plan& wanted);

/// The contract of one tenant's workers.
ipc::contract contract_for(const model::scenario& scenario, std::size_t tenant, std::uint64_t seed);

// The observer.

std::filesystem::path observer_library();

/// Why the observer cannot be put into workers with these settings. Null if it can.
std::optional<std::string> obstacle_to_injection(const model::settings& settings);

/// Whether workers with these settings get the observer, and an observed window.
bool is_observed(const model::settings& settings);

/// Has the driver load the observer into a worker, if it is to be observed, has its launches
/// counted, or needs `mask` applied from outside. Throws input_error if such a mask cannot be
/// applied.
void inject_observer(environment& variables, const model::settings& settings, const unit_set& mask);

// Reuse: when the workers that were started for one job can serve another.

/// The most reuse that all of its workloads allow. It is `none` if none of them asks for reuse.
reuse_mode reuse_of(const model::scenario& scenario);

/// For each worker of `wanted`, the slot of the worker of `started` that can take its place. Null
/// if new processes are needed. `asked` names, by tenant, the settings that its program has read.
/// `least` raises the scenarios' reuse mode.
std::optional<std::vector<std::size_t>> slots_for(
    const model::job& wanted, const model::job& started,
    const std::map<std::string, std::set<std::string>>& asked = {},
    reuse_mode least = reuse_mode::none);

// Estimates of time.

/// How long a worker may take over one phase or one query before it counts as hung.
nanoseconds hang_timeout_for(const model::scenario& scenario);

/// The assumed time for a user's program to load and to exit, if that has not been measured.
nanoseconds usual_loading_time(const model::scenario& scenario);

/// Roughly how long it takes to start a scenario's workers and to end them.
nanoseconds expected_start_time(const model::scenario& scenario,
                                std::optional<nanoseconds> loading = std::nullopt);

/// Roughly how long one trial takes, for plans and progress, if a start of its workers takes
/// `start`.
nanoseconds expected_trial_time(const model::point& planned, nanoseconds start);

}  // namespace cotenant::launcher
