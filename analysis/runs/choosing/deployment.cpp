#include "analysis/runs/choosing/deployment.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "ipc/observer_messages.hpp"
#include "ipc/system/affinity.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

/// On the host a mask counts among the CPUs allowed, and taskset takes the system's numbers.
std::string cpus_of_mask(const std::string& mask, const machine_info& machine) {
  if (!machine.cpu_list) {
    return mask;
  }
  const unit_set allowed = parse_unit_set(*machine.cpu_list);
  const auto cpus = ipc::cpus_for(parse_unit_set(mask), {allowed.begin(), allowed.end()});
  return unit_set_text({cpus.begin(), cpus.end()});
}

std::vector<std::string> unit_prefix(const std::string& mask, const machine_info& machine,
                                     const device_info& device, const std::string& observer) {
  if (device.backend == backend_kind::host) {
    return {"taskset", "-c", cpus_of_mask(mask, machine)};
  }
  if (device.backend == backend_kind::hip) {
    return {"env", hip_mask_variable + ('=' + hip_mask_for(parse_unit_set(mask), device,
                                                           std::to_string(device.index), {}))};
  }
  return {"env",
          fmt::format("{}={}", ipc::injection_variable,
                      observer.empty() ? "libcotenant-observer.so" : observer),
          fmt::format("{}={}", ipc::observer_mask_variable, mask)};
}

void add_memory(tenant_deployment& to, const point_summary& summary, std::size_t tenant) {
  const tenant_summary& own = summary.tenants[tenant];
  if (own.device_memory_bytes.value_or(0) <= 0 ||
      std::ranges::any_of(summary.tenants,
                          [](const tenant_summary& each) { return !each.device_memory_bytes; })) {
    return;
  }
  const std::int64_t each =
      std::max<std::int64_t>(own.device_memory_bytes.value_or(0) / to.replicas, 1);
  std::int64_t replicas = 0;
  for (const device_info& device : summary.machine->devices) {
    std::int64_t free = own.qps_by_device.contains(device.label()) ? device.memory_bytes : 0;
    for (const worker_summary& worker : summary.workers) {
      const bool is_neighbour = std::cmp_not_equal(worker.sample->tenant, tenant) &&
                                worker.sample->device == device.label();
      free -= is_neighbour ? worker.sample->device_memory_bytes.value_or(0) : 0;
    }
    replicas += std::max<std::int64_t>(free, 0) / each;
  }
  to.replica_bytes = each;
  to.replicas_in_memory = replicas;
}

bool needs_flag(const setting_spec& spec, const model::settings& settings) {
  const bool implied = spec.follows.empty()
                           ? spec.get(settings) == spec.get(workloads::default_settings())
                           : workloads::is_following(spec, settings);
  return !implied && spec.applies(settings) && !spec.only_measures();
}

/// Empty if the flag would be read back as something else.
std::string tenant_flag(const std::string& name, const model::settings& settings) {
  std::string flag = "name=" + name;
  bool is_safe = name.find_first_of(",=") == std::string::npos;
  for (const setting_spec& spec : workloads::setting_table()) {
    if (spec.scope != setting_scope::tenant || !needs_flag(spec, settings)) {
      continue;
    }
    const bool are_words = spec.shape == setting_shape::words;
    for (bool is_first = true; const std::string& piece : spec.get(settings)) {
      const bool is_named = std::exchange(is_first, false) || !are_words;
      flag += ',' + (is_named ? spec.name + '=' : "") + piece;
      is_safe &= trimmed(piece) == piece &&
                 (spec.shape == setting_shape::list || piece.find(',') == std::string::npos) &&
                 (is_named || piece.starts_with('-') || piece.find('=') == std::string::npos);
    }
  }
  return is_safe ? flag : "";
}

/// A window's length chooses the part of a trace, and a given warm-up covers a program's slow
/// start.
bool shapes_the_load(const setting_spec& spec, const model::scenario& scenario) {
  if (spec.name == "duration") {
    return std::ranges::any_of(scenario.tenants,
                               [](const tenant& each) { return each.settings.replay.has_value(); });
  }
  return spec.name == "warmup" && !scenario.common.warmup.grows &&
         scenario.common.warmup > nanoseconds{} &&
         workloads::any_workload(scenario, &workloads::workload_traits::takes_command);
}

}  // namespace

std::vector<tenant_deployment> deployment_of(const point_summary& summary,
                                             const std::string& observer) {
  const model::scenario scenario = workloads::as_run(*summary.source);
  std::vector<tenant_deployment> all;
  for (std::size_t tenant = 0; tenant < scenario.tenants.size(); ++tenant) {
    const model::settings settings = scenario.settings_of(tenant);
    const auto device_at = [&](std::size_t rank) {
      const device_info* const device = summary.machine->device_of(settings, rank);
      return device != nullptr ? *device : device_info{};
    };
    tenant_deployment& added =
        all.emplace_back(tenant_deployment{.name = scenario.tenants[tenant].name,
                                           .replicas = settings.procs,
                                           .variables = variables_for(settings, device_at(0))});
    for (const worker_summary& worker : summary.workers) {
      if (const auto& mask = worker.sample->cus.mask;
          mask && std::cmp_equal(worker.sample->tenant, tenant)) {
        added.unit_prefixes.push_back(
            unit_prefix(*mask, *summary.machine, device_at(added.unit_prefixes.size()), observer));
      }
    }
    add_memory(added, summary, tenant);
  }
  return all;
}

std::vector<std::string> command_line_for(const model::scenario& scenario) {
  const model::settings settings = scenario.settings_of(0);
  const bool has_tenants = scenario.tenants.size() > 1;
  std::vector<std::string> words{"launcher"};
  std::vector<std::string> operands;
  for (const setting_spec& spec : workloads::setting_table()) {
    if (!(needs_flag(spec, settings) || shapes_the_load(spec, scenario)) ||
        (has_tenants && spec.scope == setting_scope::tenant)) {
      continue;
    }
    if (spec.shape == setting_shape::words) {
      operands = spec.get(settings);
      operands.insert(operands.begin(), "--");
      continue;
    }
    for (const auto& piece : spec.get(settings)) {
      words.insert(words.end(), {"--" + spec.name, piece});
    }
  }
  for (std::size_t tenant = 0; has_tenants && tenant < scenario.tenants.size(); ++tenant) {
    words.insert(words.end(), {"--tenant", tenant_flag(scenario.tenants[tenant].name,
                                                       scenario.settings_of(tenant))});
    if (words.back().empty()) {
      return {};
    }
  }
  words.insert(words.end(), operands.begin(), operands.end());
  return words;
}

std::vector<std::string> changes_between(const model::scenario& from, const model::scenario& to) {
  std::vector<std::string> common;
  std::vector<std::string> own;
  for (std::size_t tenant = 0; tenant < to.tenants.size(); ++tenant) {
    const std::string& name = to.tenants[tenant].name;
    const model::settings before = from.settings_of(from.tenant_named(name).value_or(0));
    const model::settings after = to.settings_of(tenant);
    for (const setting_spec& spec : workloads::setting_table()) {
      if (spec.only_measures() || !spec.applies(after) || spec.get(before) == spec.get(after)) {
        continue;
      }
      const std::string change = fmt::format("{} {}", spec.name, spec.display(after));
      if (spec.scope == setting_scope::tenant) {
        own.push_back(to.tenants.size() > 1 ? fmt::format("{}.{}", name, change) : change);
      } else if (tenant == 0) {
        common.push_back(change);
      }
    }
  }
  common.insert(common.end(), own.begin(), own.end());
  return common;
}

}  // namespace cotenant::analysis
