#include "workloads/command/command_spec.hpp"

#include <fmt/format.h>

#include "model/support/checksum.hpp"
#include "workloads/command/declarations.hpp"
#include "workloads/command/launch.hpp"
#include "workloads/command/placeholders.hpp"
#include "workloads/command/scripts.hpp"

namespace cotenant::workloads::command {

workload_traits command_spec::traits(const tenant_settings& settings) const {
  const auto& own = settings.own<program_settings>();
  return {.takes_command = true,
          .unmodified = true,
          .divides_the_host = own.cpus.rule == cpu_rule::split,
          .reuse = own.reuse,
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
  require(!own.command.empty() || traits(settings).is_external,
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
  static_cast<void>(assigned_cpus(scenario, tenant, 0));
  require(!is_url(own.ready.value_or("")) || traits(settings).overlaps_queries,
          "ready: only a server is asked at a URL; allowed: a regular expression for a line of its "
          "output");
}

query_profile command_spec::query(const model::settings& settings) const {
  const auto& own = settings.own<program_settings>();
  const bool has_score = own.score && groups_in(*own.score) == 1;
  return {.better_score = has_score ? std::optional{own.score_better} : std::nullopt,
          .obstacle_to_timeline = "only the observer sees inside a program of your own"};
}

relief command_spec::relieve(bottleneck limit, const model::settings& /*settings*/) const {
  switch (limit) {
    case bottleneck::link:
      return {.advice = {{advice_kind::move_fewer_bytes}}};
    case bottleneck::pageable_copies:
      return {.advice = {{advice_kind::pin_memory}}};
    case bottleneck::serial_stages:
      return {.advice = {{advice_kind::copy_on_second_stream}}};
    case bottleneck::dependency_chain:
      return {.advice = {proposing(advice_kind::room_for_batches, "sharing", "mps")}};
    case bottleneck::blocked_copies:
      return {.advice = {{advice_kind::shorter_copies}}};
    case bottleneck::unknown:
      return {.advice = {{advice_kind::compare_sharing,
                          {setting_changes{{"procs", ""}, {"sharing", ""}}}}}};
    default:
      return {};
  }
}

std::vector<std::string> command_spec::command_line(const model::settings& settings) const {
  std::vector<std::string> words = settings.own<program_settings>().command;
  for (std::string& word : words) {
    word = filled_in(word, placeholders_of(settings, 0, "0"));
  }
  return words;
}

input_facts command_spec::check_files(const tenant_settings& settings) const {
  const std::string folder = filled_in(settings.own<program_settings>().folder.value_or(""),
                                       placeholders_of(settings, 0, "0"));
  std::vector<std::string> checksums;
  for (const std::string& script : scripts_of(command_line({{}, settings}), folder)) {
    checksums.push_back(checksum_of_file(script) + ' ' + script);
  }
  input_facts facts;
  if (!checksums.empty()) {
    facts.checksums["command"] = joined(checksums, "\n");
  }
  return facts;
}

trace_use command_spec::use_of_trace(const tenant_settings& settings,
                                     const std::vector<std::string>& columns) const {
  const auto& own = settings.own<program_settings>();
  trace_use use{
      .columns = columns_filling(
          joined(own.command, " ") + joined(settings.env, " ") + own.folder.value_or(""), columns)};
  // A program that uses the client library may ask for any column.
  for (std::size_t column = 0; !traits(settings).unmodified && column < columns.size(); ++column) {
    if (!columns[column].empty()) {
      use.columns.insert(column);
    }
  }
  return use;
}

void command_spec::adjust_environment(environment& variables, const launch_site& site) const {
  const auto& [placement, device, visible_devices, library_folder, sharing] = site;
  std::string& modules = variables["PYTHONPATH"];
  modules = library_folder + "/python" + (modules.empty() ? "" : ":" + modules);
  variables.emplace("PYTHONUNBUFFERED", "1");  // or the log would lack a crash's last words
  variables["COTENANT_RANK"] = std::to_string(placement.rank);

  const auto [visibility, number] = visibility_of(device, variables);
  if (visible_devices > 1) {
    // A private MPS daemon has applied the inherited list already.
    variables[visibility] = sharing == sharing_mode::mps && device.backend == backend_kind::cuda
                                ? std::to_string(placement.visible_as)
                                : number;
  }
  if (device.backend != backend_kind::hip || placement.units.empty()) {
    return;
  }
  // The runtime drops a mask that it cannot parse, in silence.
  if (number.find_first_not_of("0123456789") != std::string::npos) {
    throw input_error("cus: to mask a program, HIP_VISIBLE_DEVICES must list devices by number");
  }
  variables[hip_mask_variable] = hip_mask_for(placement.units, device, number, variables);
}

}  // namespace cotenant::workloads::command
