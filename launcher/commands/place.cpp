#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/procedures/placing/placer.hpp"
#include "launcher/storage/results_reader.hpp"
#include "model/support/checksum.hpp"
#include "model/support/json.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::launcher {
namespace {

struct place_options : measuring_options {
  std::optional<export_target> target;
  std::vector<std::string> earlier;
  bool verify = false;
};

/// Under mpirun or Slurm each rank keeps to a GPU of its own.
std::unique_ptr<worker_launcher> launcher_of_rank(const place_options& options) {
  auto launcher = std::make_unique<worker_launcher>();
  if (options.part && options.part->from_job &&
      keep_to_own_gpu(launcher->devices().status_of(backend_kind::cuda).devices,
                      options.part->local_rank)) {
    launcher.reset();  // first, because it holds the signals that the new one needs
    launcher = std::make_unique<worker_launcher>();
  }
  return launcher;
}

std::vector<results> earlier_placements(const std::vector<std::string>& paths) {
  std::vector<results> files = load_all_results(paths);
  for (const results& each : files) {
    require(each.runs.front().placement.has_value(),
            fmt::format("from: {} holds no placement; give a results file of `launcher place`",
                        in_quotes(each.runs.front().source)));
  }
  return files;
}

/// Equal if a run asks the same question, on whichever node.
std::string fingerprint_of_fleet(const fleet_planner& fleet, const std::vector<results>& earlier) {
  json question = {fingerprint_of(fleet.tenants_alone()), fleet.empty_placement()};
  for (const analysis::service& each : fleet.asked().services) {
    question.push_back({each.spread, each.alone, each.apart_from});
  }
  for (const results& each : earlier) {
    question.push_back(each.runs.front().id);
  }
  return split(checksum_of(dump_json(question)), ':').back();
}

int run_placement(place_options& options, const invocation& given) {
  options.complete(given);
  check_outputs(options);
  require(given.operands.size() == 1, "place: give one fleet file");
  require(options.verify || !options.part, "part: it divides the measuring, so it needs --verify");
  fleet_file file = read_fleet(given.operands.front());
  for (const setting_choice& each : options.choices) {
    require(each.values.size() == 1, each.label() + ": a fleet has no axes; give one value");
    file.measuring.set(each);
  }
  const std::vector<results> earlier = earlier_placements(options.earlier);
  auto launcher = launcher_of_rank(options);
  fleet_planner fleet{std::move(file), options.target.value_or(export_target::shell), *launcher,
                      options.verify};
  std::vector<std::string> inputs = inputs_of(fleet.tenants_alone());
  analysis::append(inputs, options.earlier);
  options.check_kept(inputs);
  if (!options.quiet) {
    announce_inputs(fleet.tenants_alone());
  }

  results planned{.runs = fleet.tenants_alone().runs};
  run_header& header = planned.runs.front();
  stamp_header(header, options, launcher->planner().inputs());
  const std::string fingerprint = fingerprint_of_fleet(fleet, earlier);
  header.fleet = fingerprint;
  if (options.part) {
    header.part = options.part->part;
    header.part->plan = fingerprint;
  }
  return measure_and_report(std::move(launcher), planned, options, [&](const run_context& context) {
    const auto claims = header.part ? claim_devices(context.launcher, header.machine.devices)
                                    : std::vector<ipc::descriptor>{};
    place_fleet(context, fleet, earlier);
    return true;
  });
}

}  // namespace

subcommand place_command() {
  const auto options = std::make_shared<place_options>();
  const option_list own{
      flag_option("verify",
                  "Measure each distinct GPU's mix here, and place again after a miss. "
                  "This runs the profiles' programs.",
                  options->verify),
      target_option("for", "Search only the ways of sharing that this target can express.",
                    options->target),
      {.name = "from",
       .value = "RESULTS",
       .help = "Move as few replicas as possible from this placement, and learn from what it "
               "measured. Takes several files, the latest first.",
       .arity = option_arity::several,
       .store = [options](const std::vector<std::string>& paths) { options->earlier = paths; }},
      flag_option("resume", "Measure only what the results file lacks.", options->saving.resume),
      part_option(*options),
      flag_option("quiet", "Show no progress.", options->quiet),
      needless_option("no-probe"),
      needless_option("backend", option_arity::one)};
  const option_list measuring = analysis::filtered(
      setting_options(options->choices),
      [](const option_spec& each) { return workloads::setting_named(each.name).only_measures(); });
  return {.name = "place",
          .help = "Find the cheapest GPUs that carry a fleet of services within their targets.",
          .operands = "fleet-file",
          .operands_help = "A TOML file with the services, their profiles and the kinds of GPU.",
          .needs_operands = true,
          .options = concatenated({own, measuring, printing_options(options->output, true),
                                   results_options(options->saving)}),
          .run = [options](const invocation& given) { return run_placement(*options, given); }};
}

}  // namespace cotenant::launcher
