#include "launcher/procedures/rate_search.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/search/highest_rate.hpp"
#include "analysis/statistics/number_text.hpp"
#include "launcher/endings.hpp"
#include "launcher/storage/records.hpp"

namespace cotenant::launcher {
namespace {

std::string outcome_text(const analysis::rate_step& step) {
  const analysis::tenant_summary& figures = step.figures;
  if (step.rate == 0) {
    return fmt::format("a closed loop gives {} QPS", analysis::rounded_text(figures.mean_qps()));
  }
  const std::string rate = analysis::rounded_text(step.rate);
  if (figures.overloaded()) {
    return fmt::format("{} QPS: overload, with {} served", rate,
                       analysis::rounded_text(figures.mean_qps()));
  }
  if (figures.has_many_errors() || figures.latency.count() == 0) {
    return fmt::format("{} QPS: {}, with {} errors", rate,
                       analysis::verdict_name(figures.target_met),
                       analysis::percent_text(figures.error_share()));
  }
  return fmt::format("{} QPS: {}, at {} times the target", rate,
                     analysis::verdict_name(figures.target_met),
                     analysis::rounded_text(step.strain, 2));
}

}  // namespace

trial search_rate(const run_context& context, trial_runner& runner,
                  const rate_search_request& request, const progress& shown) {
  const std::size_t seeker = request.trial.scenario.tenant_seeking_rate().value_or(0);
  std::optional<double> cold_s;
  analysis::function_evaluator windows{[&](const model::scenario& scenario, int draw) {
    const double rate = scenario.tenants[seeker].settings.fixed_rate().value_or(0);
    const std::uint64_t seed = trial_seed(scenario.common.seed, request.trial.repeat,
                                          draw + (analysis::draws_per_search * request.draw));
    const std::vector<trial>& recorded = context.results().points[request.point].rate_steps;
    const auto known = std::ranges::find_if(recorded, [&](const trial& each) {
      return each.seed == seed && each.rate_search && each.rate_search->rate == rate;
    });
    const bool is_new = known == recorded.end();
    trial step =
        is_new
            ? runner.measure({.scenario = scenario,
                              .repeat = request.trial.repeat,
                              .seed = seed,
                              .label = fmt::format("{}, at {:.4g} QPS", request.trial.label, rate),
                              .terms = analysis::step_terms(
                                  runner.can_serve(scenario) ? 0 : cold_s.value_or(0))})
            : *known;
    step.rate_search = {.rate = rate};
    if (is_new && !step.error) {
      context.journal.add(step_record(request.point, step));
    }
    step.rate_search.reset();
    // The first step shows how long new workers take to warm up.
    cold_s = cold_s.value_or(1.1 * step.course_of(seeker).settled_s);
    return step;
  }};
  try {
    return analysis::highest_rate(
        windows, request.trial.scenario, [&](const analysis::rate_step& step) {
          if (!context.quiet) {
            shown.remark(fmt::format("searching, at most {} left: {}",
                                     rough_time_text(from_seconds(step.left_s)),
                                     outcome_text(step)));
          }
        });
  } catch (const input_error& error) {
    throw trial_failure(error.what());
  }
}

}  // namespace cotenant::launcher
