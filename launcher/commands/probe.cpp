#include <fmt/format.h>

#include "analysis/report/sections/compose.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/common/planning.hpp"
#include "launcher/endings.hpp"
#include "launcher/procedures/probing.hpp"
#include "launcher/system/messages.hpp"
#include "model/results/records.hpp"
#include "model/support/json.hpp"

namespace cotenant {

int probe_command(const options& given) {
  check_output(given.output);
  rig machine;
  results planned = plan_command(machine, given);
  const settings values = planned.points.front().whole.common();
  if (planned.points.size() > 1 || values.devices.size() > 1) {
    throw input_error("probe: it measures one device in one way; give each setting one value");
  }
  planned.points.clear();

  journal record{planned, given.saving};
  if (!record.path().empty()) {
    tell(fmt::format("Saving results to {}", record.path()));
  }
  const device_probe found = probe_device(machine, values, probe_depth::everything, true);
  record.add(probe_record(found));

  json printed = {{"schema", results_schema}, {"machine", planned.runs.front().machine}};
  printed.update(found);
  print_document(compose_tables(analyse(record.contents())), printed, given.output);
  return exit_done;
}

}  // namespace cotenant
