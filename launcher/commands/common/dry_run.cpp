#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>

#include <boost/math/statistics/univariate_statistics.hpp>
#include <fmt/format.h>

#include "analysis/report/sections/sections.hpp"
#include "analysis/statistics/number_text.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/procedures/progress.hpp"
#include "launcher/storage/results_reader.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::launcher {

namespace {

/// The median time that the programs in the file of `--like` took to load. Null if it does not say.
std::optional<nanoseconds> measured_loading(const measuring_options& options) {
  if (!options.like) {
    return std::nullopt;
  }
  const std::vector<results> files = load_all_results({*options.like});
  std::vector<double> seconds;
  for (const point& each : files.front().points) {
    for (const trial& measured : each.trials) {
      if (measured.loading_s > 0.0 &&
          workloads::any_workload(each.scenario, &workloads::workload_traits::takes_command)) {
        seconds.push_back(std::min(measured.loading_s.value_or(0), 86400.0));
      }
    }
  }
  return seconds.empty() ? std::nullopt
                         : std::optional{from_seconds(boost::math::statistics::median(seconds))};
}

/// The words that say what the expected time assumes or leaves out.
std::string time_caveats(const results& planned, const measuring_options& options,
                         std::optional<nanoseconds> loading) {
  const auto first_point = [&](auto holds) {
    return std::ranges::find_if(planned.points, [&](const point& each) {
      return !each.refusal && !each.scenario.common.is_predicted() && holds(each.scenario);
    });
  };
  const auto loads_a_program = [](const model::scenario& each) {
    return expected_start_time(each) > expected_start_time(each, nanoseconds{});
  };
  std::string text;
  if (first_point(workloads::has_open_ended_window) != planned.points.end()) {
    text += " and the runs of the jobs";
  }
  if (options.explain) {
    text += " and the experiments";
  }
  if (const auto loads = first_point(loads_a_program); loads != planned.points.end()) {
    text += fmt::format(", if a program loads in {} s{}",
                        analysis::rounded_text(
                            to_seconds(loading.value_or(usual_loading_time(loads->scenario))), 2),
                        loading ? ", as in " + options.like.value_or("") : "");
  }
  return text;
}

nanoseconds expected_probe_time(const machine_info& machine) {
  nanoseconds time{};
  for (const device_info& device : machine.devices) {
    time += std::chrono::seconds{device.backend == backend_kind::host ? 1 : 5};
  }
  return time;
}

/// The points that can run on the workers which are started for another point.
std::set<std::size_t> points_without_a_start(const std::vector<point>& points, planner& machine) {
  std::vector<std::pair<std::size_t, model::job>> jobs;
  for (std::size_t index = 0; const point& each : points) {
    if (!each.refusal && !each.scenario.common.is_predicted() &&
        reuse_of(each.scenario) != reuse_mode::none) {
      jobs.emplace_back(index, machine.place(workloads::settled(each)));
    }
    ++index;
  }
  // A start can serve fewer workers, and in fewer repeats, but not more.
  std::ranges::stable_sort(jobs, std::greater{}, [&](const auto& each) {
    return std::pair{points[each.first].repeats, each.second.workers.size()};
  });
  std::set<std::size_t> served;
  std::vector<const model::job*> starts;
  for (const auto& each : jobs) {
    if (std::ranges::any_of(starts, [&](const model::job* started) {
          return slots_for(each.second, *started).has_value();
        })) {
      served.insert(each.first);
    } else {
      starts.push_back(&each.second);
    }
  }
  return served;
}

nanoseconds expected_time_of(const point& planned, int trials, nanoseconds start) {
  if (trials == 0 || planned.scenario.common.is_predicted()) {
    return trials * usual_prediction_time;
  }
  const std::chrono::seconds observing{lacks_observation(planned) ? 1 : 0};
  return trials * expected_trial_time(planned, start) + observing +
         expected_choosing_time(planned.scenario);
}

analysis::fact_list plan_facts(const analysis::report& report) {
  analysis::fact_list facts = analysis::setup_facts(report);
  std::erase_if(facts.items, [](const auto& fact) { return fact.first == "Trials"; });
  return facts;
}

json planned_point_json(const point& each, int trials) {
  return {{"case", each.case_name},
          {"settings", workloads::settings_json(each.scenario.settings_of(0))},
          {"trials", trials},
          {"refusal", as_json(each.refusal)}};
}

}  // namespace

void print_search_plan(results planned, const std::vector<std::string>& searched,
                       nanoseconds budget, int starts, const measuring_options& options) {
  point& start = planned.points.front();
  start.role = point_role::main;
  const auto loading = measured_loading(options);
  const nanoseconds total = budget + starts * (expected_start_time(start.scenario, loading) -
                                               expected_start_time(start.scenario, nanoseconds{}));
  analysis::fact_list facts = plan_facts(analysis::analyse(planned));
  facts.items.emplace_back(
      "Searches", searched.empty() ? "only the values that are listed" : joined(searched, ", "));
  facts.items.emplace_back(
      "Plan", fmt::format("a search and {} fresh trials of its winner, up to about {}{}",
                          start.scenario.common.repeats, rough_time_text(total),
                          time_caveats(planned, options, loading)));
  print_document({.title = planned.runs.front().title, .blocks = {facts}},
                 {{"points", json::array({planned_point_json(start, 1)})},
                  {"searched", searched},
                  {"expected_s", to_seconds(total)}},
                 options.output);
}

void print_plan(const results& planned, planner& machine, const measuring_options& options) {
  announce_inputs(planned);
  const analysis::report report = analysis::analyse(planned);
  const auto loading = measured_loading(options);
  analysis::table points{.columns = {{"point"}}};
  for (const analysis::dimension& each : report.design.varying) {
    points.columns.push_back({each.name, false});
  }
  points.columns.insert(points.columns.end(), {{"trials"}, {"expected time", false}});

  json listed = json::array();
  nanoseconds total = options.no_probe || report.is_all_predicted()
                          ? nanoseconds{}
                          : expected_probe_time(planned.runs.front().machine);
  std::int64_t trials = 0;
  bool piloted = false;
  const std::set<std::size_t> served = points_without_a_start(planned.points, machine);

  for (std::size_t index = 0; const point& each : planned.points) {
    const bool has_pilot = each.scenario.common.target_ci_percent.has_value();
    const int pilots = has_pilot ? pilot_trials : 0;
    const int count = each.refusal ? 0 : each.repeats + pilots;
    const bool has_start = !each.refusal && !served.contains(index);
    const nanoseconds time = expected_time_of(
        each, count, has_start ? expected_start_time(each.scenario, loading) : nanoseconds{});
    auto& cells = points.rows.emplace_back(
        std::vector{each.role == point_role::main ? std::to_string(index)
                                                  : analysis::baseline_name(each.scenario)});
    for (const analysis::dimension& axis : report.design.varying) {
      cells.push_back(each.role == point_role::main ? axis.values[index] : "-");
    }
    cells.insert(cells.end(),
                 {std::to_string(count),
                  each.refusal ? "refused: " + each.refusal.value_or("") : rough_time_text(time)});
    listed.push_back(planned_point_json(each, count));
    total += time;
    trials += count;
    piloted |= has_pilot;

    ++index;
  }
  analysis::fact_list facts = plan_facts(report);
  if (const auto& part = planned.runs.front().part) {
    facts.items.emplace_back(
        "Part", fmt::format("{} of {}{}", part->number, part->count,
                            planned.points.empty() ? ", for which no point is left" : ""));
  }
  facts.items.emplace_back(
      "Plan", fmt::format("{}, {}{}, about {}{}", counted(std::ssize(planned.points), "point"),
                          piloted ? "at least " : "", counted(trials, "trial"),
                          rough_time_text(total), time_caveats(planned, options, loading)));
  if (!served.empty()) {
    facts.items.emplace_back(
        "Starts", "points share them, unless the program reads a setting in which they differ");
  }
  print_document({.title = planned.runs.front().title, .blocks = {facts, points}},
                 {{"points", listed}, {"expected_s", to_seconds(total)}}, options.output);
}

}  // namespace cotenant::launcher
