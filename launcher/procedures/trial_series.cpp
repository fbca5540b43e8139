#include "launcher/procedures/trial_series.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <random>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "analysis/search/highest_rate.hpp"
#include "analysis/statistics/slowdown.hpp"
#include "launcher/endings.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "launcher/procedures/rate_search.hpp"
#include "launcher/storage/records.hpp"
#include "model/support/json.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {

namespace {

bool spends_the_budget(point planned, const trial& measured) {
  planned.trials.push_back(measured);
  return !analysis::terms_for(planned);
}

}  // namespace

std::vector<pending_trial> missing_trials(const results& so_far,
                                          const std::vector<std::size_t>& points) {
  if (points.empty()) {
    return {};
  }
  std::mt19937_64 random{
      static_cast<std::uint64_t>(so_far.points[points.front()].scenario.common.seed)};
  std::vector<pending_trial> all_pending;
  std::vector<std::size_t> round = points;
  for (int repeat = 0; !round.empty(); ++repeat) {
    std::erase_if(round, [&](std::size_t index) {
      return so_far.points[index].refusal || repeat >= so_far.points[index].repeats;
    });
    std::ranges::shuffle(round, random);
    std::ranges::stable_partition(round,
                                  [&](std::size_t index) { return !so_far.points[index].mirrors; });
    for (const std::size_t index : round) {
      if (!so_far.points[index].has_measured(repeat)) {
        all_pending.push_back({.point = index, .repeat = repeat});
      }
    }
  }
  return all_pending;
}

trial_series::trial_series(const run_context& context)
    : context_(context),
      design_(analysis::design_of(context.results())),
      runner_(context.launcher) {}

bool trial_series::can_run(const pending_trial& pending) const {
  const auto& points = context_.results().points;
  const auto mirrored = points[pending.point].mirrors;
  return !failed(pending.point) && (draw_ != 0 || pending.repeat < points[pending.point].repeats) &&
         (!mirrored || points[*mirrored].has_measured(pending.repeat));
}

std::string trial_series::label_of(std::size_t point) const {
  const model::point& planned = context_.results().points[point];
  if (planned.role == point_role::alone) {
    return analysis::baseline_name(planned.scenario);
  }
  return planned.role == point_role::main ? design_.label(point)
                                          : std::string{name_of(planned.role)};
}

/// The trial whose arrivals a baseline repeats. Null for other points.
const trial* trial_series::mirrored_trial(const pending_trial& pending) const {
  const auto& points = context_.results().points;
  const auto mirrored = points[pending.point].mirrors;
  return mirrored ? points[*mirrored].measured(pending.repeat) : nullptr;
}

trial_request trial_series::plan_of(const pending_trial& pending) const {
  const point& planned = context_.results().points[pending.point];
  const std::string label = label_of(pending.point);
  trial_request plan{.scenario = workloads::settled(planned),
                     .repeat = pending.repeat,
                     .seed = trial_seed(planned.scenario.common.seed, pending.repeat, draw_),
                     .label = fmt::format("{} {}{}{}", noun_, pending.repeat + 1,
                                          label.empty() ? "" : ": ", label)};
  if (const trial* const original = mirrored_trial(pending)) {
    plan.scenario = analysis::as_run_in(std::move(plan.scenario), *original);
    plan.seed = original->seed.value_or(plan.seed);
  }
  return plan;
}

trial_series::pending_list::iterator trial_series::next_served(pending_list round) const {
  return !runner_.has_workers()
             ? round.end()
             : std::ranges::find_if(round, [&](const pending_trial& pending) {
                 return can_run(pending) && runner_.can_serve(plan_of(pending).scenario);
               });
}

/// The trial to start workers for: one whose workers are loaded already, or else the round's first.
/// With `reuse workers` a larger trial comes first, if its workers can serve that one too.
trial_series::pending_list::iterator trial_series::next_to_start(pending_list round) const {
  auto chosen = std::ranges::find_if(round, [&](const pending_trial& pending) {
    return runner_.is_holding_workers() && can_run(pending) &&
           runner_.has_started_ahead(plan_of(pending).scenario);
  });
  if (chosen != round.end()) {
    return chosen;
  }
  chosen = round.begin();
  if (!can_run(*chosen) ||
      reuse_of(context_.results().points[chosen->point].scenario) != reuse_mode::workers) {
    return chosen;
  }
  model::job largest = job_of(*chosen);
  for (auto other = round.begin(); other != round.end(); ++other) {
    if (!can_run(*other)) {
      continue;
    }
    if (model::job job = job_of(*other);
        job.workers.size() > largest.workers.size() && slots_for(largest, job)) {
      chosen = other;
      largest = std::move(job);
    }
  }
  return chosen;
}

model::job trial_series::job_of(const pending_trial& pending) const {
  return context_.launcher.planner().place(plan_of(pending).scenario);
}

/// With `reuse workers`, starts the round's second set of workers, to load while the first does. If
/// only this point is left, it starts those of its next repeats.
void trial_series::start_next_ahead(pending_list round, pending_list later_rounds) {
  constexpr std::size_t most_repeats_ahead = 2;
  const auto reuses_workers = [&](const pending_trial& pending) {
    return reuse_of(context_.results().points[pending.point].scenario) == reuse_mode::workers;
  };
  if (!reuses_workers(round.front())) {
    return;
  }
  const model::job first = job_of(round.front());
  std::vector<pending_trial> unserved;
  std::ranges::copy_if(
      round.subspan(1), std::back_inserter(unserved), [&](const pending_trial& pending) {
        return can_run(pending) && reuses_workers(pending) && !slots_for(job_of(pending), first);
      });
  std::vector<trial_request> later;
  if (!unserved.empty()) {
    later.push_back(plan_of(*next_to_start(unserved)));
  } else if (std::ranges::count(later_rounds, round.front().point, &pending_trial::point) ==
             std::ssize(later_rounds)) {
    for (const pending_trial& each : later_rounds | std::views::take(most_repeats_ahead)) {
      if (can_run(each)) {
        later.push_back(plan_of(each));
      }
    }
  }
  runner_.start_ahead(later, plan_of(round.front()));
}

void trial_series::note_for_observing(const pending_trial& pending, const trial& measured) {
  const point& planned = context_.results().points[pending.point];
  if (draw_ == 0 && !measured.error &&
      (pending.repeat + 1 == planned.repeats || spends_the_budget(planned, measured)) &&
      lacks_observation(planned) &&
      std::ranges::any_of(planned.scenario.all_settings(), is_observed)) {
    to_observe_.emplace_back(pending.point, observed_plan(planned, measured));
  }
}

/// Records the last trial of some workers, and ends them.
void trial_series::end_start(const pending_trial& pending, trial measured, const progress& shown,
                             const std::function<void(std::size_t, trial)>& keep) {
  const auto noted = std::exchange(to_observe_, {});
  // A trial fails if its workers do not end cleanly, unless an observed window comes in between.
  if (noted.empty() || measured.error) {
    measured = runner_.finish(measured);
  }
  if (measured.error) {
    record_failure(pending, std::move(measured), shown);
    return;
  }
  keep(pending.point, std::move(measured));

  // Recording can slow a process permanently, so the observed windows come last.
  for (const auto& [index, plan] : noted) {
    if (runner_.can_observe(plan.scenario)) {
      observe_point(context_, runner_, index, plan);
    }
  }
  if (const auto error = runner_.finish().error) {
    shown.remark("launcher: after the observed window, " + *error);
  }
}

trial trial_series::measure(const pending_trial& pending, const progress& shown) {
  trial_request plan = plan_of(pending);
  if (plan.scenario.tenant_seeking_rate()) {
    return search_rate(context_, runner_, {pending.point, plan, draw_}, shown);
  }
  const point& planned = context_.results().points[pending.point];
  const trial* const original = mirrored_trial(pending);
  if (original == nullptr) {
    plan.terms = analysis::terms_for(planned).value_or(analysis::window_terms{});
  }
  if (draw_ != 0) {
    // A pilot's trial is as long as a later one of the point's own.
    plan.terms = {.allowed_s = to_seconds(analysis::budget_of(planned.scenario)) / planned.repeats};
  }
  trial measured = runner_.measure(plan);
  if (original != nullptr && !measured.error && planned.scenario.tenant_seeking_rate()) {
    measured.rate_search = original->rate_search;
  }
  return measured;
}

void trial_series::record_failure(const pending_trial& pending, trial failure,
                                  const progress& shown) {
  const std::string label = label_of(pending.point);
  const std::vector<std::string>& lines = runner_.failure_lines();
  const bool has_output = lines.size() > 1 && failure.error.value_or("").starts_with(lines.front());
  const std::string heading = "launcher: a trial failed" + (label.empty() ? "" : " at " + label);
  if (has_output && outputs_shown_.emplace(lines.begin() + 1, lines.end()).second) {
    shown.remark(fmt::format("{}: {}. Its output ends:", heading, lines.front()));
    for (const std::string& line : std::span{lines}.subspan(1)) {
      shown.remark("    " + line);
    }
  } else {
    shown.remark(fmt::format("{}: {}", heading, failure.error.value_or("")));
  }
  failed_.insert(pending.point);
  if (draw_ != 0) {
    // A pilot's failure is recorded as the first missing repeat, so that a resumed run replaces it.
    const point& planned = context_.results().points[pending.point];
    for (failure.repeat = 0; planned.has_measured(failure.repeat);) {
      ++failure.repeat;
    }
  }
  context_.journal.add(trial_record(pending.point, failure));
}

void trial_series::run(const std::string& noun, std::vector<pending_trial> all_pending, int draw,
                       const std::function<void(std::size_t, trial)>& keep) {
  noun_ = noun;
  draw_ = draw;
  const auto expected_time = [&](const pending_trial& pending) {
    const point& planned = context_.results().points[pending.point];
    return expected_trial_time(planned, expected_start_time(planned.scenario));
  };
  nanoseconds expected{};
  for (const pending_trial& pending : all_pending) {
    expected += expected_time(pending);
  }
  progress shown{noun, all_pending.size(), expected, context_.quiet};

  for (auto next = all_pending.begin(); next != all_pending.end();) {
    const auto round_end =
        std::ranges::upper_bound(next, all_pending.end(), next->repeat, {}, &pending_trial::repeat);
    const pending_list round{next, round_end};
    const auto served = next_served(round);
    const auto chosen = served != round.end() ? served : next_to_start(round);
    std::rotate(round.begin(), chosen, chosen + 1);
    const pending_trial pending = *next++;
    if (!can_run(pending)) {
      continue;
    }

    shown.begin_step(label_of(pending.point), expected_time(pending));
    if (served == round.end()) {
      start_next_ahead(round, {round_end, all_pending.end()});
    }
    trial measured = measure(pending, shown);
    note_for_observing(pending, measured);
    // Workers end unless they can serve another trial of this round. Each repeat has new ones.
    if (const pending_list rest = round.subspan(1);
        measured.error || next_served(rest) == rest.end()) {
      end_start(pending, std::move(measured), shown, keep);
    } else {
      keep(pending.point, std::move(measured));
    }
  }
}

}  // namespace cotenant::launcher
