#include "launcher/procedures/tuning/winners.hpp"

#include <algorithm>

#include "analysis/runs/dimensions.hpp"
#include "launcher/endings.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/storage/records.hpp"
#include "model/support/json.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {

analysis::search_result found_or_throw(std::optional<analysis::search_result> found) {
  if (!found) {
    throw trial_failure("the starting point cannot be measured, so there is nothing to tune");
  }
  return std::move(*found);
}

std::vector<std::size_t> fresh_points(const run_context& context) {
  return analysis::design_of(context.results()).points;
}

std::size_t add_fresh_point(const run_context& context, const std::string& name,
                            model::scenario scenario, int repeats,
                            std::optional<double> planned_s) {
  scenario.common.repeats = repeats;
  return context.journal.add_point({.case_name = name,
                                    .scenario = std::move(scenario),
                                    .repeats = repeats,
                                    .planned_s = planned_s});
}

void measure_afresh(const run_context& context, const std::vector<std::size_t>& points,
                    time_budget& budget, const tuning_options& options) {
  const auto running_time = [&] {
    nanoseconds sum{};
    for (const std::size_t index : points) {
      for (const trial& each : context.results().points[index].trials) {
        sum += from_seconds(each.running_s());
      }
    }
    return sum;
  };
  if (options.with_probes) {
    probe_for_points(context, points);
  }
  const nanoseconds earlier = running_time();
  const ipc::instant began = ipc::now();
  measure_points(context, points);
  budget.exclude(std::max<nanoseconds>(ipc::now() - began - (running_time() - earlier), {}));
  budget.charge_earlier(earlier);
}

bool is_winner(const analysis::search_result& found, const point& fresh) {
  return workloads::differ_only_in_window(fresh.scenario, found.winner);
}

void close_search(const run_context& context, std::vector<std::string> searched,
                  const analysis::search_result& found, const time_budget& budget) {
  if (!context.results().runs.front().search) {
    context.journal.add(search_record({.settings = std::move(searched),
                                       .budget_s = to_seconds(budget.whole()),
                                       .spent_s = to_seconds(budget.spent()),
                                       .exhaustive = found.exhaustive,
                                       .skipped_steps = found.skipped,
                                       .observer = observer_library()}));
  }
}

}  // namespace cotenant::launcher
