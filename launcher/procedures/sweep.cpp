#include "launcher/procedures/sweep.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "analysis/runs/dimensions.hpp"
#include "analysis/statistics/summary.hpp"
#include "launcher/procedures/probing.hpp"
#include "launcher/procedures/progress.hpp"
#include "launcher/procedures/rate_search.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/supervision/measurement.hpp"
#include "launcher/supervision/time_estimates.hpp"
#include "model/support/json.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {
namespace {

constexpr int most_piloted_repeats = 50;

class trial_series {
 public:
  explicit trial_series(const run_context& context)
      : context_(context), design_(analysis::design_of(context.results())) {}

  /// Failures are recorded; each success goes to `keep`.
  void run(const std::string& noun, const std::vector<trial_slot>& slots,
           const std::function<void(std::size_t, trial)>& keep) {
    const auto& points = context_.results().points;
    nanoseconds expected{};
    for (const trial_slot& slot : slots) {
      expected += expected_trial_time(points[slot.point].scenario);
    }
    progress shown{noun, slots.size(), expected, context_.quiet};
    for (const trial_slot& slot : slots) {
      const model::point& planned = points[slot.point];
      const std::string label = planned.role == point_role::main
                                    ? design_.label(slot.point)
                                    : std::string{name_of(planned.role)};
      if (planned.scenario.tenant_seeking_rate() && !planned.found_rate) {
        failed_.insert(slot.point);  // its search did
      }
      if (failed_.contains(slot.point)) {
        continue;
      }
      shown.begin_step(label, expected_trial_time(planned.scenario));
      trial measured = measure_trial(context_.launcher, workloads::as_run(planned), slot.repeat);
      if (!measured.error) {
        keep(slot.point, std::move(measured));
        continue;
      }
      shown.remark("launcher: a trial failed" + (label.empty() ? "" : " at " + label) + ": " +
                   *measured.error);
      failed_.insert(slot.point);
      context_.journal.add(trial_record(slot.point, measured));
    }
  }

  [[nodiscard]] bool failed(std::size_t point) const { return failed_.contains(point); }

 private:
  run_context context_;
  analysis::design design_;

  std::set<std::size_t> failed_;
};

int repeats_from_pilot(const model::point& pilot, const machine_info& machine) {
  const scenario_settings& common = pilot.scenario.common;
  int repeats = common.repeats;
  for (const analysis::group_summary& group : analysis::summarise(pilot, machine).tenants) {
    if (group.qps) {
      repeats = std::max(repeats, analysis::repeats_for_precision(
                                      *group.qps, common.target_ci_percent.value_or(0) / 100,
                                      most_piloted_repeats));
    }
  }
  return repeats;
}

/// The pilot's trials are discarded: stopping when the counted ones look good would bias them.
void run_pilots(trial_series& series, launcher::journal& journal, std::vector<std::size_t> points) {
  const results& planned = journal.contents();
  std::erase_if(points, [&](std::size_t index) {
    const model::point& each = planned.points[index];
    return each.refusal || each.piloted || !each.scenario.common.target_ci_percent;
  });
  results pilots{.points = std::vector<model::point>(planned.points.size())};
  for (const std::size_t index : points) {
    pilots.points[index] = {.scenario = planned.points[index].scenario, .repeats = pilot_trials};
  }
  series.run("pilot", missing_trials(pilots, points), [&](std::size_t index, trial measured) {
    pilots.points[index].trials.push_back(std::move(measured));
  });
  for (const std::size_t index : points) {
    if (!series.failed(index)) {
      journal.add(repeats_record(
          index, repeats_from_pilot(pilots.points[index], planned.runs.front().machine), true));
    }
  }
}

}  // namespace

std::vector<trial_slot> missing_trials(const results& so_far,
                                       const std::vector<std::size_t>& points) {
  if (points.empty()) {
    return {};
  }
  std::mt19937_64 random{
      static_cast<std::uint64_t>(so_far.points[points.front()].scenario.common.seed)};
  std::vector<trial_slot> slots;
  std::vector<std::size_t> round = points;
  for (int repeat = 0; !round.empty(); ++repeat) {
    std::erase_if(round, [&](std::size_t index) {
      return so_far.points[index].refusal || repeat >= so_far.points[index].repeats;
    });
    std::ranges::shuffle(round, random);
    for (const std::size_t index : round) {
      if (!so_far.points[index].has_measured(repeat)) {
        slots.push_back({.point = index, .repeat = repeat});
      }
    }
  }
  return slots;
}

void measure_points(const run_context& context, const std::vector<std::size_t>& points) {
  make_open_choices(context, points);
  search_rates(context, points);
  trial_series series{context};
  run_pilots(series, context.journal, points);
  series.run("trial", missing_trials(context.results(), points),
             [&](std::size_t index, const trial& measured) {
               context.journal.add(trial_record(index, measured));
             });
}

}  // namespace cotenant::launcher
