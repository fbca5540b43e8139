#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/statistics/summary.hpp"
#include "model/scenario/variables.hpp"

namespace cotenant::analysis {

/// How to run one tenant of a point without cotenant.
struct tenant_deployment {
  std::string name;
  int replicas = 0;
  environment variables;
  /// For each replica with units of its own: the words to put before its command.
  std::vector<std::vector<std::string>> unit_prefixes;
  /// How many replicas the devices' memory would hold beside the other tenants. Null if it was not
  /// measured.
  std::optional<std::int64_t> replicas_in_memory;
  std::optional<std::int64_t> replica_bytes;
};

/// For a point that was measured. `observer` is the path of the library that applies a mask on
/// CUDA.
std::vector<tenant_deployment> deployment_of(const point_summary& summary,
                                             const std::string& observer);

/// The launcher's command line for a scenario, apart from how it is measured. Empty if a tenant has
/// a value that `--tenant` cannot carry.
std::vector<std::string> command_line_for(const model::scenario& scenario);

/// "sharing mps, serving.cus 24": the settings in which `to` differs, apart from how it is
/// measured.
std::vector<std::string> changes_between(const model::scenario& from, const model::scenario& to);

}  // namespace cotenant::analysis
