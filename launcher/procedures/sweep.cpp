#include <algorithm>
#include <set>

#include "analysis/lists.hpp"
#include "analysis/prediction/coverage.hpp"
#include "analysis/statistics/summary.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/procedures/trial_series.hpp"
#include "launcher/storage/records.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {
namespace {

constexpr int most_piloted_repeats = 50;

constexpr int pilot_draw = 1;

int repeats_from_pilot(const model::point& pilot, const machine_info& machine) {
  const scenario_settings& common = pilot.scenario.common;
  int repeats = common.repeats;
  for (const analysis::tenant_summary& stats : analysis::summarise(pilot, machine).tenants) {
    if (stats.qps) {
      repeats = std::max(repeats, analysis::repeats_for_precision(
                                      *stats.qps, common.target_ci_percent.value_or(0) / 100,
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
    return each.role == point_role::alone || each.refusal || each.piloted ||
           !each.scenario.common.target_ci_percent;
  });
  results pilots{.points = std::vector<model::point>(planned.points.size())};
  for (const std::size_t index : points) {
    pilots.points[index] = {.scenario = planned.points[index].scenario, .repeats = pilot_trials};
  }
  series.run("pilot", missing_trials(pilots, points), pilot_draw,
             [&](std::size_t index, trial measured) {
               pilots.points[index].trials.push_back(std::move(measured));
             });
  for (const std::size_t index : points) {
    if (!series.failed(index)) {
      const int repeats = repeats_from_pilot(pilots.points[index], planned.runs.front().machine);
      journal.add(repeats_record(index, std::max(repeats, planned.points[index].repeats), true));
    }
  }
}

/// Gives baselines as many repeats as the shared points, because their trials are paired.
void match_baselines(journal& journal, const std::vector<std::size_t>& points) {
  const std::vector<point>& planned = journal.contents().points;
  int most = 0;
  for (const std::size_t index : points) {
    most = std::max(most, planned[index].repeats);
  }
  for (const std::size_t index : points) {
    const point& each = planned[index];
    const int wanted = each.mirrors ? planned[*each.mirrors].repeats : most;
    if (each.role == point_role::alone && each.scenario.common.target_ci_percent &&
        wanted > each.repeats) {
      journal.add(repeats_record(index, wanted, true));
    }
  }
}

/// Drops the repeats for which a point's budget has no time left.
void keep_to_budget(journal& journal, std::size_t index) {
  const point& own = journal.contents().points[index];
  int measured = 0;
  while (own.has_measured(measured)) {
    ++measured;
  }
  if (measured > 0 && measured < own.repeats && !analysis::terms_for(own)) {
    journal.add(repeats_record(index, measured, own.piloted));
  }
}

/// The mean of the rates that a point's repeats found. Null if it sought none.
std::optional<double> mean_found_rate(const point& measured) {
  std::vector<double> rates;
  for (const trial& each : measured.trials) {
    if (each.rate_search && !measured.mirrors) {
      rates.push_back(each.rate_search->rate);
    }
  }
  const auto mean = analysis::estimate_of(rates);
  return mean ? std::optional{mean->mean} : std::nullopt;
}

/// A device's counters cannot tell tenants apart, so findings need those of their profiles.
void record_profiled_counters(const run_context& context, std::size_t index) {
  const point& planned = context.results().points[index];
  const std::size_t tenants = planned.scenario.tenants.size();
  if (tenants < 2 || planned.refusal) {
    return;
  }
  for (std::size_t tenant = 0; tenant < tenants; ++tenant) {
    const model::settings settings = planned.scenario.settings_of(tenant);
    if (!settings.profile || planned.counters_alone.contains(tenant)) {
      continue;
    }
    const analysis::profile& program = context.launcher.planner().inputs().profile_of(settings);
    const auto is_covered = [&](int device) {
      return analysis::is_profile_of(
          settings, context.launcher.devices().device(settings.backend, device), program);
    };
    if (program.activity && !program.had_strangers &&
        std::ranges::all_of(settings.devices, is_covered)) {
      context.journal.add(
          counters_record(index, {tenant, program.runs.front().qps, *program.activity}));
    }
  }
}

}  // namespace

void measure_points(const run_context& context, std::vector<std::size_t> points) {
  const auto is_predicted = [&](std::size_t index) {
    return context.results().points[index].scenario.common.is_predicted();
  };
  predict_points(context, analysis::filtered(points, is_predicted));
  std::erase_if(points, is_predicted);
  make_open_choices(context, points);

  // A resumed run tries failed observations again, since the cause may have been mended.
  std::set<std::size_t> to_retry;
  std::ranges::copy_if(points, std::inserter(to_retry, to_retry.end()), [&](std::size_t index) {
    return observation_problem(context.results().points[index]).has_value();
  });
  trial_series series{context};
  run_pilots(series, context.journal, points);
  match_baselines(context.journal, points);
  for (const std::size_t index : points) {
    keep_to_budget(context.journal, index);
    record_profiled_counters(context, index);
  }
  series.run("trial", missing_trials(context.results(), points), 0,
             [&](std::size_t index, const trial& measured) {
               context.journal.add(trial_record(index, measured));
               if (const auto rate = mean_found_rate(context.results().points[index])) {
                 context.journal.add(rate_record(index, *rate));
               }
               keep_to_budget(context.journal, index);
             });
  // Most points have been observed by the workers of their last trial.
  for (const std::size_t index : points) {
    if (to_retry.contains(index) || lacks_observation(context.results().points[index])) {
      observe_afresh(context, index);
    }
  }
}

}  // namespace cotenant::launcher
