#include <algorithm>
#include <chrono>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "launcher/built_in.hpp"
#include "launcher/commands/common/shared_options.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/supervision/worker_launcher.hpp"
#include "launcher/system/messages.hpp"
#include "model/scenario/site_limits.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

struct check_result {
  std::string name;
  std::string outcome;  ///< "passed", "failed" or "skipped".
  std::string detail;
  std::string output;  ///< Of a part that failed.
};

/// The conformance suite of a device's back end, which sees only that device.
command conformance_suite(const device_info& device) {
  const std::string name = fmt::format("cotenant-conformance-{}", name_of(device.backend));
  command suite = helper_command(
      name, fmt::format("selftest: {} is missing from the libexec folder; "
                        "`scripts/run selftest` builds it, unless COTENANT_TESTS is off",
                        name));
  environment& variables = suite.variables;
  require((device.backend != backend_kind::cuda || !site_mps_percent(variables)) &&
              site_units(device, variables).empty(),
          "selftest: it needs the whole GPU, and this job has only a share of it");
  if (device.backend == backend_kind::host) {
    variables[host_queues_variable] = "2";  // the suite needs two, even on one CPU
  } else {
    const auto [variable, value] = visibility_of(device, variables);
    variables[variable] = value;
    variables[mps_pipe_variable] = no_mps_daemon;
  }
  return suite;
}

/// Runs the checks that a filter of Catch2's selects.
check_result run_checks(const worker_launcher& launcher, command suite, const std::string& name,
                        const std::string& filter) {
  suite.arguments.push_back(filter);
  const scratch_file log;
  const child_process process{suite, {.output = log.get(), .errors = log.get()}};
  const ipc::instant deadline = ipc::now() + std::chrono::minutes{10};
  while (!process.ended() && ipc::now() < deadline) {
    launcher.pause(std::chrono::milliseconds{100});
  }
  const std::string output{trimmed(log.read())};
  const auto ending =
      process.check().value_or(child_process::state{.description = "did not end in 10 minutes"});
  if (ending.succeeded) {
    return {name, "passed", split(output, '\n').back()};
  }
  if (output.find("library blas needs") != std::string::npos) {
    return {name, "skipped", "the library is not installed"};
  }
  return {name, "failed", "the suite " + ending.description, output};
}

void print_checks(const device_info& device, const std::vector<check_result>& results,
                  const output_options& output) {
  analysis::table grid{.columns = {{"checks", false}, {"outcome", false}, {"detail", false}}};
  json listed = json::array();
  for (const check_result& each : results) {
    grid.rows.push_back({each.name, each.outcome, each.detail});
    listed.push_back({{"name", each.name},
                      {"outcome", each.outcome},
                      {"detail", each.detail},
                      {"output", each.output}});
  }
  analysis::document content{
      .blocks = {analysis::fact_list{
                     {{"cotenant", version_text()},
                      {"Device", fmt::format("{} ({}), {}, {} units", device.name, device.label(),
                                             device.architecture, device.units)},
                      {"Driver", device.driver},
                      {"Runtime", device.runtime}}},
                 grid}};
  for (const check_result& each : results) {
    if (!each.output.empty()) {
      std::vector<std::string> lines = split(each.output, '\n');
      std::erase_if(lines, [](const std::string& line) {
        return line.find_first_not_of("-=.~") == std::string::npos;
      });
      content.blocks.emplace_back(analysis::heading{"What failed in " + each.name});
      content.blocks.emplace_back(analysis::bullet_list{lines});
    }
  }
  print_document(content, {{"version", version_text()}, {"device", device}, {"checks", listed}},
                 output);
}

int run_selftest(const model::settings& settings, const output_options& output) {
  check_output(output);
  require(settings.devices.size() == 1, "devices: selftest checks one device at a time");
  worker_launcher launcher;
  const device_info& device = launcher.devices().device(
      launcher.devices().resolve(settings.backend), settings.devices.front());
  const command suite = conformance_suite(device);
  print_message(fmt::format("Checking {}, which takes a few minutes at most.", device.label()));
  const std::vector<check_result> results{
      run_checks(launcher, suite, "streams, pipelines and groups", "~[masks]~[blas]"),
      device.mask_granularity && device.units > 1
          ? run_checks(launcher, suite, "CU masks", "[masks]")
          : check_result{"CU masks", "skipped", "this device has none"},
      run_checks(launcher, suite, "the vendor's BLAS", "[blas]")};
  print_checks(device, results, output);
  return std::ranges::count(results, "failed", &check_result::outcome) == 0 ? exit_done
                                                                            : exit_failed;
}

}  // namespace

subcommand selftest_command() {
  const auto output = std::make_shared<output_options>();
  const auto settings = std::make_shared<model::settings>(workloads::default_settings());
  option_list all = printing_options(*output, false);
  for (const auto& [name, help] :
       {std::pair{"backend", "The back end to check: auto, cuda, hip or host."},
        {"devices", "The index of the device to check."}}) {
    const setting_spec& spec = workloads::setting_named(name);
    all.push_back({.name = name,
                   .value = fmt::format("[{}]", spec.default_text),
                   .help = help,
                   .store = [settings, &spec](const setting_text& text) {
                     spec.set(*settings, {text.front()});
                   }});
  }
  all.push_back(needless_option("quiet"));
  return {
      .name = "selftest",
      .help = "Check that cotenant works correctly on a device.",
      .options = all,
      .run = [settings, output](const invocation&) { return run_selftest(*settings, *output); }};
}

}  // namespace cotenant::launcher
