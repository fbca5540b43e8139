#include <fmt/format.h>

#include "analysis/report/sections/compose.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/common/planning.hpp"
#include "launcher/endings.hpp"
#include "launcher/procedures/probing.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {

int probe_command(const launcher::options& options) {
  check_output(options.output);
  worker_launcher launcher;
  results planned = plan_command(launcher, options);
  const model::settings settings = planned.points.front().scenario.settings_of(0);
  if (planned.points.size() > 1 || settings.devices.size() > 1) {
    throw input_error("probe: it measures one device in one way; give each setting one value");
  }
  planned.points.clear();

  launcher::journal journal{planned, options.saving};
  if (!journal.path().empty()) {
    print_message(fmt::format("Saving results to {}", journal.path()));
  }
  const device_probe found = probe_device(launcher, settings, probe_depth::everything, true);
  journal.add(probe_record(found));

  json printed = {{"schema", results_schema}, {"machine", planned.runs.front().machine}};
  printed.update(found);
  print_document(analysis::compose_tables(analysis::analyse(journal.contents())), printed,
                 options.output);
  return exit_done;
}

}  // namespace cotenant::launcher
