#include "launcher/procedures/tracing.hpp"

#include <fmt/format.h>

#include "analysis/statistics/occupancy.hpp"
#include "analysis/statistics/summary.hpp"
#include "launcher/supervision/measurement.hpp"
#include "launcher/system/messages.hpp"
#include "model/results/records.hpp"
#include "model/support/json.hpp"

namespace cotenant {
namespace {

using namespace std::chrono_literals;

/// Long enough for some dozens of the slowest tenant's queries.
scenario shortened(const point_summary& summary) {
  double slowest_ms = 0;
  for (const group_summary& each : summary.tenants) {
    const double gap_ms = each.offered_qps > 0.0 ? 1e3 / each.offered_qps.value_or(1) : 0;
    slowest_ms = std::max({slowest_ms, each.latency.mean_ms().value_or(1e3), gap_ms});
  }
  scenario whole = summary.source->as_run();
  for (tenant& each : whole.tenants) {
    each.values.duration = std::clamp<nanoseconds>(from_seconds(40 * slowest_ms / 1e3), 5ms, 5s);
    each.values.warmup = std::min<nanoseconds>(each.values.warmup, 100ms);
  }
  return whole;
}

timeline trace_trial(rig& machine, const scenario& whole) {
  const job order = machine.job_for(whole, 0);
  std::vector<std::vector<activity>> recorded;
  bool exact = true;
  machine.run(order, worker_role::trace, [&](crew& workers) {
    close_window(workers, open_window(workers, whole.common()));
    for (std::size_t index = 0; index < order.workers.size(); ++index) {
      timeline own;
      workers.read_report(index, [&](const json& report) { report.get_to(own); });
      exact &= own.exact;
      recorded.push_back(std::move(own.activities));
    }
  });
  return common_stretch(recorded, exact);
}

}  // namespace

void check_traceable(const results& planned) {
  // More timelines than this are of no use in one viewer.
  constexpr std::ptrdiff_t most_points = 16;
  if (const auto count = std::ranges::count(planned.points, point_role::main, &point::role);
      count > most_points) {
    throw input_error(
        fmt::format("trace: this command has {} points; allowed: up to {}", count, most_points));
  }
  if (std::ranges::any_of(planned.points,
                          [](const point& each) { return each.whole.has_program(); })) {
    throw input_error(
        "trace: cotenant cannot see inside a program of your own; use the vendor's profiler");
  }
  for (const point& each : planned.points) {
    for (const tenant& one : each.whole.tenants) {
      if (one.values.submit != submit_mode::streams) {
        throw input_error(
            fmt::format("trace: submit {} hides a query's operations from the timeline; allowed "
                        "with submit streams",
                        name_of(one.values.submit)));
      }
    }
  }
}

bool trace_points(rig& machine, journal& record) {
  const results& so_far = record.contents();
  bool all_traced = true;
  for (std::size_t index = 0; index < so_far.points.size(); ++index) {
    const point& each = so_far.points[index];
    const point_summary summary = summarise(each, so_far.machine_of(each));
    if (each.role != point_role::main || each.trace || !summary.measured()) {
      continue;
    }
    std::optional<timeline> traced;
    try {
      traced = trace_trial(machine, shortened(summary));
    } catch (const std::runtime_error& error) {
      tell(fmt::format("launcher: the traced trial failed: {}", error.what()));
      all_traced = false;
    }
    if (traced) {
      record.add(trace_record(index, *traced));
    }
  }
  return all_traced;
}

}  // namespace cotenant
