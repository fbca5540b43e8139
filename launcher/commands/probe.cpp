#include <memory>

#include <fmt/format.h>

#include "analysis/report/sections/sections.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/endings.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {

namespace {

int run_probes(measuring_options& options, const invocation& given) {
  options.complete(given);
  check_output(options.output);
  worker_launcher launcher;
  results planned = plan_command(launcher, {}, options);
  const model::settings settings = planned.points.front().scenario.settings_of(0);
  require(planned.points.size() == 1 && settings.devices.size() <= 1,
          "probe: it measures one device in one way; give each setting one value");
  planned.points.clear();

  launcher::journal journal{planned, options.saving};
  if (!journal.path().empty()) {
    print_message(fmt::format("Saving results to {}", journal.path()));
  }
  const device_probe found = probe_device(launcher, settings, probe_depth::everything, true);
  journal.add(probe_record(found));

  json printed = {{"schema", results_schema}, {"machine", planned.runs.front().machine}};
  printed.update(found);
  const analysis::report report = analysis::analyse(journal.contents());
  print_document(analysis::compose({&report, 1}), printed, options.output);
  return exit_done;
}

}  // namespace

subcommand probe_command() {
  const auto options = std::make_shared<measuring_options>();
  options->saving.can_resume = false;
  return {.name = "probe",
          .help = "Measure what the device can do.",
          .options = concatenated({setting_options(options->choices, &setting_spec::sets_up_probes),
                                   printing_options(options->output, false),
                                   results_options(options->saving),
                                   {needless_option("quiet")}}),
          .run = [options](const invocation& given) { return run_probes(*options, given); }};
}

}  // namespace cotenant::launcher
