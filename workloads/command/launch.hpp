#pragma once

#include "workloads/command/placeholders.hpp"
#include "workloads/program_driver.hpp"

namespace cotenant::workloads::command {

/// The CPUs that `cpus` gives one worker, out of those allowed. Empty for all. `split` divides
/// those that no tenant lists. Throws input_error if they are not to be had.
std::vector<int> assigned_cpus(const model::scenario& scenario, std::size_t tenant, int rank);

/// What a tenant's settings say of starting its program, before placeholders are filled in.
struct given_launch {
  std::vector<std::string> command;
  std::optional<std::string> folder;
  bool has_cpus = false;
};
given_launch given_launch_of(const tenant_settings& settings);

/// How a driver starts its program, with the placeholders filled in. `others` fills any further
/// ones.
program_launch launch_of(const driver_site& site, const placeholder_lookup& others = nullptr);

}  // namespace cotenant::workloads::command
