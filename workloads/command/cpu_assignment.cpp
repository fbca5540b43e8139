#include "workloads/command/cpu_assignment.hpp"

#include <fmt/format.h>

#include "model/support/error.hpp"
#include "workloads/command/program_settings.hpp"

namespace cotenant::workloads::command {

std::vector<int> assigned_cpus(const model::scenario& scenario, std::size_t tenant, int rank,
                               const std::vector<int>& allowed) {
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

}  // namespace cotenant::workloads::command
