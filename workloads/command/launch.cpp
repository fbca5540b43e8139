#include "workloads/command/launch.hpp"

#include <fmt/format.h>

#include "ipc/system/affinity.hpp"
#include "model/support/error.hpp"
#include "workloads/command/program_settings.hpp"

namespace cotenant::workloads::command {

std::vector<int> assigned_cpus(const model::scenario& scenario, std::size_t tenant, int rank) {
  const std::vector<int> allowed = ipc::allowed_cpus();
  const cpu_request& own = scenario.tenants[tenant].settings.own<program_settings>().cpus;
  if (own.rule != cpu_rule::split) {
    require(
        std::ranges::includes(allowed, own.listed),
        fmt::format("cpus: the launcher may not use all of {}; allowed: {}",
                    unit_set_text(own.listed), unit_set_text({allowed.begin(), allowed.end()})));
    return {own.listed.begin(), own.listed.end()};
  }
  std::vector<int> free = allowed;
  int sharers = 0;
  int place = 0;
  for (std::size_t index = 0; const model::tenant& each : scenario.tenants) {
    const cpu_request& request = each.settings.own<program_settings>().cpus;
    std::erase_if(free, [&](int cpu) { return request.listed.contains(cpu); });
    place = index++ == tenant ? sharers + rank : place;
    sharers += request.rule == cpu_rule::split ? each.settings.procs : 0;
  }
  const std::ptrdiff_t share = std::ssize(free) / std::max(sharers, 1);
  require(share > 0,
          fmt::format("cpus: {} cannot be split among {}; allowed: all, or a list",
                      counted(std::ssize(free), "free CPU"), counted(sharers, "worker")));
  return {free.begin() + (place * share), free.begin() + ((place + 1) * share)};
}

given_launch given_launch_of(const tenant_settings& settings) {
  const auto& own = settings.own<program_settings>();
  return {own.command, own.folder, own.cpus.rule != cpu_rule::all};
}

program_launch launch_of(const driver_site& site, const placeholder_lookup& others) {
  const auto& own = site.settings.own<program_settings>();
  const model::placement& placement = site.job.workers[site.worker];
  const placeholder_lookup values =
      placeholders_of(site.settings, placement.rank, site.variables.at(port_variable), others);
  program_launch launch{
      .variables = site.variables,
      .folder = filled_in(own.folder.value_or(""), values),
      .cpus = site.settings.backend == backend_kind::host && !placement.units.empty()
                  ? ipc::cpus_for(placement.units, ipc::allowed_cpus())
                  : assigned_cpus(site.job.scenario, static_cast<std::size_t>(placement.tenant),
                                  placement.rank),
      .needs_prompt_lines = own.ready.has_value()};
  for (const std::string& word : own.command) {
    launch.arguments.push_back(filled_in(word, values));
  }
  for (const auto& given : variables_of(site.settings.env)) {
    launch.variables[given.first] = filled_in(launch.variables[given.first], values);
  }
  return launch;
}

}  // namespace cotenant::workloads::command
