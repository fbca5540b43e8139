#include <algorithm>

#include "analysis/search/highest_predicted_rate.hpp"
#include "analysis/search/highest_rate.hpp"
#include "analysis/statistics/summary.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/procedures/progress.hpp"
#include "launcher/storage/records.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {
namespace {

/// Findings rest on the ceilings that were measured with the profiles.
void adopt_probes(const run_context& context, const model::scenario& scenario) {
  const run_header& header = context.results().runs.front();
  for (const tenant& each : scenario.tenants) {
    device_probe probe = context.launcher.planner().inputs().profile_of(each.settings).probe;
    for (std::size_t rank = 0; !probe.device.empty() && rank < each.settings.devices.size();
         ++rank) {
      if (const device_info* const device = header.machine.device_of(each.settings, rank);
          device != nullptr && header.probe_of(*device).device.empty()) {
        probe.device = device->label();
        context.journal.add(probe_record(probe));
      }
    }
  }
}

bool has_open_verdict(const model::scenario& scenario, const trial& predicted) {
  const point tried{.scenario = scenario, .repeats = 1, .trials = {predicted}};
  const machine_info anywhere;
  return std::ranges::any_of(analysis::summarise(tried, anywhere).tenants,
                             [](const analysis::tenant_summary& each) {
                               return !each.targets.empty() && !each.target_met;
                             });
}

void predict_point(const run_context& context, std::size_t index) {
  const point& planned = context.results().points[index];
  model::scenario scenario = planned.scenario;
  std::optional<rate_search_record> search;
  if (planned.mirrors) {
    const trial* const original = context.results().points[*planned.mirrors].measured(0);
    scenario = analysis::as_run_in(scenario, *original);
    search = original->rate_search;
  } else if (scenario.tenant_seeking_rate()) {
    analysis::function_evaluator predictions{[&](const model::scenario& each, int /*draw*/) {
      return predict(context.launcher, each).trial;
    }};
    const trial found = analysis::highest_predicted_rate(predictions, scenario);
    scenario = analysis::as_run_in(scenario, found);
    search = found.rate_search;
  }
  if (planned.scenario.common.duration.grows) {
    scenario.common = planned.scenario.common;  // the predictor chooses the window, as it did then
  }
  analysis::prediction made =
      predict(context.launcher, scenario, {.observes = lacks_observation(planned)});
  if (!search && scenario.common.duration.grows && has_open_verdict(scenario, made.trial)) {
    made.trial = predict(context.launcher, scenario, {.effort = thorough_effort}).trial;
  }
  made.trial.rate_search = search;
  context.journal.add(trial_record(index, made.trial));
  if (search && !planned.mirrors) {
    context.journal.add(rate_record(index, search->rate));
  }
  if (!made.observed.empty()) {
    context.journal.add(observation_record(index, made.observed));
  }
  if (context.keeps_timelines && planned.role == point_role::main && !made.observed.empty()) {
    context.journal.add(timeline_record(index, made.timeline));
  }
}

}  // namespace

analysis::prediction predict(worker_launcher& launcher, const model::scenario& scenario,
                             analysis::prediction_options options) {
  launcher.pause({});  // a chance for Ctrl-C
  options.keep_going = [&] { launcher.pause({}); };
  return launcher.planner().predict(scenario, options);
}

void predict_points(const run_context& context, std::vector<std::size_t> points) {
  const std::vector<point>& planned = context.results().points;
  std::erase_if(points, [&](std::size_t index) {
    return planned[index].refusal || planned[index].has_measured(0);
  });
  // A baseline that repeats a point's arrivals needs that point first.
  std::ranges::stable_partition(points, [&](std::size_t index) { return !planned[index].mirrors; });
  progress shown{"prediction", points.size(), usual_prediction_time * std::ssize(points),
                 context.quiet || points.size() < 10};
  for (const std::size_t index : points) {
    shown.begin_step("", usual_prediction_time);
    adopt_probes(context, planned[index].scenario);
    predict_point(context, index);
  }
}

}  // namespace cotenant::launcher
