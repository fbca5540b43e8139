#include "workloads/command/command_spec.hpp"

#include <fmt/format.h>

#include "ipc/system/affinity.hpp"
#include "workloads/command/cpu_assignment.hpp"
#include "workloads/command/declarations.hpp"
#include "workloads/command/launch.hpp"
#include "workloads/command/placeholders.hpp"

namespace cotenant::workloads::command {

workload_traits command_spec::traits() const {
  return {.verified = false,
          .reports_device_use = false,
          .slow_to_load = true,
          .takes_command = true,
          .unmodified = true,
          .least_timeout = std::chrono::minutes{10},
          .warmup = std::chrono::seconds{2},
          .duration = std::chrono::seconds{10}};
}

bool command_spec::fills(const tenant_settings& settings, std::string_view placeholder) const {
  const auto& own = settings.own<program_settings>();
  const auto has_it = [&](const std::string& text) { return has_placeholder(text, placeholder); };
  return std::ranges::any_of(own.command, has_it) || std::ranges::any_of(settings.env, has_it) ||
         has_it(own.folder.value_or(""));
}

void command_spec::check(const model::scenario& scenario, std::size_t tenant) const {
  const tenant_settings& settings = scenario.tenants[tenant].settings;
  const auto& own = settings.own<program_settings>();
  require(!own.command.empty() || is_external(settings),
          fmt::format("workload: {} needs a command; put it last, after --", name()));
  require(scenario.common.sharing != sharing_mode::threads,
          "sharing: a program of your own cannot be made a thread; allowed: processes, mps, "
          "mps-existing");
  for (const auto& param : variables_of(own.params)) {
    require(fills(settings, param.first),
            fmt::format("param: the command has no {{{}}} to fill", param.first));
  }
  require(own.cpus.rule == cpu_rule::all || settings.backend != backend_kind::host ||
              !settings.masked(),
          "cpus: on the host, cus and cu-mask choose the CPUs too; give only one of them");
  static_cast<void>(assigned_cpus(scenario, tenant, 0, ipc::allowed_cpus()));
  require(!is_url(own.ready.value_or("")) || traits().overlaps_queries,
          "ready: only a server is asked at a URL; allowed: a regular expression for a line of its "
          "output");
}

std::optional<std::string> command_spec::obstacle_to_tracing(
    const model::settings& /*settings*/) const {
  return "only the observer sees inside a program of your own";
}

relief command_spec::relieve(bottleneck limit, const model::settings& /*settings*/) const {
  switch (limit) {
    case bottleneck::link:
      return {.advice =
                  "Move fewer bytes: keep data on the device, or send it in a narrower type."};
    case bottleneck::pageable_copies:
      return {.advice = "Copy from pinned host memory, as PyTorch's pin_memory() gives."};
    case bottleneck::serial_stages:
      return {.advice =
                  "Make the copies on a second stream, so that they overlap another query's "
                  "kernels."};
    case bottleneck::dependency_chain:
      return {.advice =
                  "The device has room: use larger batches, or more replicas with --sharing mps."};
    case bottleneck::blocked_copies:
      return {.advice =
                  "A copy cannot overtake one that has begun: have the other tenant copy in "
                  "shorter pieces."};
    case bottleneck::unknown:
      return {.advice = "Compare --procs and --sharing."};
    default:
      return {};
  }
}

std::optional<score_direction> command_spec::better_score(const tenant_settings& settings) const {
  const auto& own = settings.own<program_settings>();
  return own.score && groups_in(*own.score) == 1 ? std::optional{own.score_better} : std::nullopt;
}

std::vector<std::string> command_spec::command_line(const model::settings& settings) const {
  std::vector<std::string> words = settings.own<program_settings>().command;
  for (std::string& word : words) {
    word = filled_in(word, placeholders_of(settings, 0, "0"));
  }
  return words;
}

std::optional<reuse_mode> command_spec::reuse(const tenant_settings& settings) const {
  return settings.own<program_settings>().reuse;
}

bool command_spec::divides_the_host(const tenant_settings& settings) const {
  return settings.own<program_settings>().cpus.rule == cpu_rule::split;
}

void command_spec::adjust_environment(environment& variables, const model::settings& /*settings*/,
                                      const launch_site& site) const {
  place_program(variables, site);
}

}  // namespace cotenant::workloads::command
