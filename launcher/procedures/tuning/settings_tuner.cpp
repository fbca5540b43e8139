#include "analysis/runs/choosing/tuning.hpp"
#include "launcher/procedures/tuning/trial_evaluator.hpp"
#include "launcher/procedures/tuning/tuner.hpp"
#include "launcher/procedures/tuning/winners.hpp"
#include "launcher/storage/records.hpp"
#include "model/support/json.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {

void tune_settings(const run_context& context, const search_space& space, time_budget& budget,
                   const tuning_options& options) {
  trial_evaluator evaluator{context, budget};
  if (options.with_probes) {
    probe_for_points(context, {0}, /*more_may_follow=*/true);
  }
  std::vector<std::size_t> arms = fresh_points(context);
  analysis::search_result found;
  const bool is_finished = context.results().runs.front().search.has_value();
  if (!is_finished || arms.size() < 2) {
    analysis::search engine{evaluator, {.goal = context.results().runs.front().known_goal()}};
    found = found_or_throw(analysis::hill_climb(engine, space.landscape()));
    evaluator.end_workers();
  }
  if (arms.size() < 2) {
    const model::scenario start = single_tenant(space.start());
    const int repeats = budget.confirming_repeats(found.winner);
    if (arms.empty()) {
      arms.push_back(add_fresh_point(context, "start", budget.for_confirming(start), repeats));
    }
    const bool is_start = workloads::identity_of(found.winner) == workloads::identity_of(start);
    arms.push_back(add_fresh_point(context, is_start ? "start again" : "tuned",
                                   budget.for_confirming(found.winner), repeats));
  }
  found.exhaustive &= is_finished || is_winner(found, context.results().points[arms[1]]);
  if (context.results().comparisons.empty()) {
    const bool by_tail =
        context.results().runs.front().known_goal() == tuning_goal::p99 && !space.start().paced();
    context.journal.add(
        comparison_record({.baseline = arms[0],
                           .candidate = arms[1],
                           .by = std::string{by_tuning},
                           .metric = by_tail ? std::optional<std::string>{"p99"} : std::nullopt}));
  }
  measure_afresh(context, arms, budget, options);
  close_search(context, space.searched(), found, budget);
}

}  // namespace cotenant::launcher
