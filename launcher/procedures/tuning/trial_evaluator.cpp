#include "launcher/procedures/tuning/trial_evaluator.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/runs/choosing/deployment.hpp"
#include "analysis/statistics/number_text.hpp"
#include "analysis/statistics/slowdown.hpp"
#include "launcher/endings.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {

namespace {

bool has_failed(const trial& each) { return each.error.has_value(); }

}  // namespace

trial_evaluator::trial_evaluator(const run_context& context, time_budget& budget)
    : context_(context), budget_(&budget), runner_(context.launcher) {
  const std::vector<point>& recorded = context.results().points;
  for (std::size_t index = 0; index < recorded.size(); ++index) {
    if (recorded[index].role == point_role::candidate) {
      points_.emplace(workloads::identity_without_window(recorded[index].scenario), index);
      // A failure may have been chance, so a resumed search tries again.
      const std::vector<trial>& trials = recorded[index].trials;
      const auto first_good = std::ranges::find_if_not(trials, has_failed);
      trials_used_[index] = static_cast<std::size_t>(first_good - trials.begin());
    }
  }
}

bool trial_evaluator::admits(const model::scenario& candidate) {
  try {
    model::scenario scenario = candidate;
    context_.launcher.planner().admit(scenario);
    return true;
  } catch (const input_error&) {
    return false;
  }
}

std::size_t trial_evaluator::point_of(const model::scenario& candidate) {
  const auto [entry, is_new] = points_.try_emplace(workloads::identity_without_window(candidate));
  if (is_new) {
    entry->second = context_.journal.add_point({.role = point_role::candidate,
                                                .scenario = budget_->for_searching(candidate),
                                                .repeats = 1});
  }
  return entry->second;
}

void trial_evaluator::end_workers() {
  if (const auto error = runner_.finish().error) {
    complain("after a candidate's last window, {}", *error);
  }
}

trial trial_evaluator::run_trial(std::size_t index, int draw) {
  const point& tried = context_.results().points[index];
  const auto repeat =
      static_cast<int>(std::ssize(tried.trials) - std::ranges::count_if(tried.trials, has_failed));
  if (!runner_.can_serve(tried.scenario)) {
    end_workers();
  }
  try {
    make_open_choices(context_, {index});
  } catch (const trial_failure& failure) {
    return {.repeat = repeat, .error = failure.what()};
  }
  const trial measured =
      runner_.measure({.scenario = workloads::as_run(tried),
                       .repeat = repeat,
                       .seed = trial_seed(tried.scenario.common.seed, repeat, draw),
                       .label = fmt::format("candidate {}, trial {}", index + 1, repeat + 1)});
  return runner_.has_workers() ? measured : runner_.finish(measured);
}

trial trial_evaluator::run(const model::scenario& candidate, int draw) {
  const std::size_t index = point_of(candidate);
  const point& tried = context_.results().points[index];
  const std::size_t number = trials_used_[index]++;
  const bool is_recorded = number < tried.trials.size();
  const ipc::instant began = ipc::now();
  if (!is_recorded) {
    context_.journal.add(trial_record(index, run_trial(index, draw)));
  }
  const nanoseconds windows = std::max(tried.scenario.common.running_time(),
                                       from_seconds(tried.trials[number].running_s()));
  if (workloads::has_open_ended_window(tried.scenario)) {
    budget_->note_run(windows);
  }
  if (is_recorded) {
    budget_->charge_earlier(windows);
    return tried.trials[number];
  }
  const auto rated =
      analysis::rating_of(analysis::summarise(tried, context_.results().machine_of(tried)));
  budget_->charge(candidate, std::max<nanoseconds>(ipc::now() - began - windows, {}),
                  rated ? rated->qps : 0);
  show(candidate, tried.trials[number], rated);
  return tried.trials[number];
}

std::vector<tenant_observation> trial_evaluator::observe(const model::scenario& candidate) {
  const std::size_t index = point_of(candidate);
  const point& tried = context_.results().points[index];
  if (tried.observed.empty() && std::ranges::all_of(tried.scenario.all_settings(), is_observed)) {
    const ipc::instant began = ipc::now();
    const trial_request plan = observed_plan(tried, tried.trials.back());
    observe_point(context_, runner_, index, plan);
    end_workers();
    budget_->exclude(
        std::max<nanoseconds>(ipc::now() - began - plan.scenario.common.running_time(), {}));
  }
  return tried.observed;
}

void trial_evaluator::show(const model::scenario& candidate, const trial& measured,
                           const std::optional<analysis::rating>& rated) const {
  const model::scenario& start = context_.results().points.front().scenario;
  std::vector<std::string> changes = analysis::changes_between(start, candidate);
  if (candidate.tenants.size() < start.tenants.size()) {
    changes.insert(changes.begin(), analysis::baseline_name(candidate));
  }
  const std::string label = changes.empty() ? "the start" : joined(changes, ", ");
  if (!rated) {
    complain("a trial failed at {}: {}", label,
             measured.error.value_or("the program's progress is not known; give it a --score"));
  } else if (!context_.quiet) {
    const double left = candidate.tenants.size() > 1
                            ? analysis::joint_speed(*rated, analysis::beneficiaries_of(candidate))
                            : 0;
    print_message(fmt::format(
        "[{:3.0f} s] {}{} QPS, p99 {} ms{}: {}", to_seconds(budget_->spent()),
        rated->own_score ? "score " + analysis::rounded_text(rated->own_score) + ", " : "",
        analysis::rounded_text(rated->qps), analysis::rounded_text(rated->p99_ms),
        left > 0 ? ", leaving " + analysis::rounded_text(left) : "", label));
  }
}

}  // namespace cotenant::launcher
