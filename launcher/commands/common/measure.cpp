#include <utility>

#include "launcher/cluster/cluster.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/endings.hpp"
#include "launcher/system/messages.hpp"

namespace cotenant::launcher {
namespace {

/// Whether this is a rank of a job, and nothing names the device that it is to use.
bool takes_any_gpu(const results& planned, const measuring_options& options) {
  const auto& devices = planned.runs.front().machine.devices;
  return options.part && options.part->from_job && devices.size() == 1 &&
         devices.front().index == 0 && options.choices.find("devices") == nullptr;
}

bool measure_plan(const run_context& context, const measuring_options& options) {
  std::vector<std::size_t> points = analysis::design_of(context.results()).points;
  const run_header& header = context.results().runs.front();
  if (points.empty()) {
    complain("the study has fewer groups of points than parts, and none is left for this one");
    return true;
  }
  const auto claims = header.part ? claim_devices(context.launcher, header.machine.devices)
                                  : std::vector<ipc::descriptor>{};
  if (!options.no_probe) {
    probe_for_points(context, points);
  }
  for (std::size_t index = 0; index < context.results().points.size(); ++index) {
    if (context.results().points[index].role == point_role::alone) {
      points.push_back(index);
    }
  }
  measure_points(context, points);
  if (options.explain) {
    explain_points(context);
  }
  return !options.timeline_file || record_timelines(context);
}

}  // namespace

int measure_study(const study& base, const measuring_options& options) {
  check_outputs(options);
  auto launcher = launcher_for(options);
  results planned = plan_command(*launcher, base, options);
  if (!options.like && takes_any_gpu(planned, options) &&
      keep_to_own_gpu(launcher->devices()
                          .status_of(planned.runs.front().machine.devices.front().backend)
                          .devices,
                      options.part.value_or(part_request{}).local_rank)) {
    launcher.reset();  // first, because it holds the signals that the new one needs
    launcher = std::make_unique<worker_launcher>();
    planned = plan_command(*launcher, base, options);
  }
  if (options.timeline_file) {
    check_timelines(planned);
  }
  if (options.dry_run) {
    print_plan(planned, launcher->planner(), options);
    return exit_done;
  }
  return measure_and_report(std::move(launcher), planned, options, [&](const run_context& context) {
    return measure_plan(context, options);
  });
}

}  // namespace cotenant::launcher
