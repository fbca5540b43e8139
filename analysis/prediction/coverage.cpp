#include "analysis/prediction/coverage.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "model/support/error.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {
namespace {

/// A setting that makes this another program than the profiled one. Null if there is none.
const setting_spec* first_difference(const model::settings& settings, const profile& program) {
  const model::settings profiled{settings, program.settings};
  const bool is_server = workloads::traits_of(settings).overlaps_queries;
  for (const setting_spec& spec : workloads::setting_table()) {
    if (!spec.is_simulated && !spec.only_measures() && !(is_server && spec.name == "inflight") &&
        spec.applies(settings) && spec.get(settings) != spec.get(profiled)) {
      return &spec;
    }
  }
  return nullptr;
}

void check_settings(const model::settings& settings, const profile& program) {
  if (const setting_spec* const spec = first_difference(settings, program)) {
    throw input_error(fmt::format(
        "{0}: the profile {1} was taken with {0} {2}, and says nothing of {3}; take one with that",
        spec->name, printable(settings.profile.value_or("")),
        spec->display({settings, program.settings}), spec->display(settings)));
  }
  for (const latency_target& target : settings.latency_targets()) {
    require(target.kind == latency_kind::whole,
            fmt::format("{}: the times of tokens are not predicted; allowed: targets for the whole "
                        "latency",
                        target.name));
  }
  const auto peak = program.worker.device_memory_bytes.value_or(0);
  require(
      settings.memory_limit.value_or(peak) >= peak,
      fmt::format("memory-limit: by the profile {} a worker needs {}",
                  printable(settings.profile.value_or("")), bytes_text(static_cast<double>(peak))));
  require(!settings.slo_tokens_per_s, "slo-tokens-per-s: tokens are not predicted");
  require(!settings.masked() || settings.backend != backend_kind::host,
          "cus: masks of the host's CPUs are not simulated; allowed: all");
}

void check_memory(const model::job& job, std::span<const profile* const> profiles) {
  const device_info& device = profiles.front()->device();
  std::map<int, double> used;
  for (const placement& worker : job.workers) {
    used[worker.device] += static_cast<double>(
        profiles[static_cast<std::size_t>(worker.tenant)]->worker.device_memory_bytes.value_or(0));
  }
  for (const auto& [index, bytes] : used) {
    require(
        device.backend == backend_kind::host || bytes <= static_cast<double>(device.memory_bytes),
        fmt::format("procs: by their profiles the workers need {} of memory, but device {} has {}",
                    bytes_text(bytes), index,
                    bytes_text(static_cast<double>(device.memory_bytes))));
  }
}

}  // namespace

bool is_profile_of(const model::settings& settings, const device_info& device,
                   const profile& program) {
  return std::ranges::includes(settings.inputs.checksums, program.settings.inputs.checksums) &&
         program.device().is_same_card(device) && first_difference(settings, program) == nullptr;
}

void check_same_card(const tenant_settings& settings, const profile& program,
                     const device_info& device) {
  const device_info& own = program.device();
  require(own.is_same_card(device),
          fmt::format("profile: {} was taken on {} with {} units, and says nothing of {} with {}; "
                      "take one there",
                      printable(settings.profile.value_or("")), printable(own.name), own.units,
                      printable(device.name), device.units));
}

void check_covered(const model::job& job, std::span<const profile* const> profiles) {
  require(job.scenario.common.sharing != sharing_mode::threads || job.workers.size() == 1,
          "sharing: threads share queues and a null stream, which are not simulated; allowed: "
          "processes, mps, mps-existing");
  for (std::size_t tenant = 0; tenant < profiles.size(); ++tenant) {
    check_settings(job.scenario.settings_of(tenant), *profiles[tenant]);
  }
  check_memory(job, profiles);
}

}  // namespace cotenant::analysis
