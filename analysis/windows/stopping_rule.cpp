#include "analysis/windows/stopping_rule.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "analysis/lists.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

constexpr std::size_t most_readings = 128;
// Each look is a chance of a wrong verdict, so they become rarer as the window grows.
constexpr double growth_between_looks = 1.15;

// The margin of window_terms, for the verdict on the load.
constexpr double load_margin = 1.5;

// Past a point's planned time the looks are few, and so they need less margin.
constexpr double growth_between_due_looks = 1.4;
constexpr double margin_when_due = 1.5;

double queries_per_holdup(const model::settings& settings) {
  const auto pattern = workloads::query_of(settings).pattern.value_or(workloads::issue_pattern{});
  const int lanes = workloads::traits_of(settings).overlaps_queries ? 1 : pattern.in_flight;
  return settings.fixed_rate().value_or(0) / (workloads::counting_workers(settings) * lanes);
}

/// The workers' counters do not give every figure while they run.
model::scenario without_figure_targets(model::scenario scenario) {
  for (tenant& each : scenario.tenants) {
    each.settings.slo_tokens_per_s.reset();
    std::erase_if(each.settings.slo, [others = each.settings.figure_targets()](const auto& target) {
      return std::ranges::count(others, target.figure, &figure_target::figure) > 0;
    });
  }
  return scenario;
}

bool needs_watching(const model::scenario& scenario) {
  const auto has_verdicts = [](const tenant& each) {
    return each.settings.paced() || each.settings.has_latency_target();
  };
  return !workloads::has_open_ended_window(scenario) &&
         (scenario.common.duration.grows || scenario.common.warmup.grows ||
          std::ranges::any_of(scenario.tenants, has_verdicts));
}

}  // namespace

stopping_rule::stopping_rule(model::scenario scenario, window_terms terms, std::uint64_t seed)
    : scenario_(without_figure_targets(std::move(scenario))),
      terms_(std::move(terms)),
      seed_(seed),
      allowed_s_(terms_.allowed_s.value_or(to_seconds(budget_of(scenario_)))),
      share_s_(allowed_s_ / terms_.trials_left),
      due_s_(terms_.planned_s.value_or(HUGE_VAL) / terms_.trials_left),
      step_s_(std::clamp(to_seconds(scenario_.common.duration) / 32, 0.01, 0.1)),
      settled_s_(scenario_.tenants.size()) {
  if (needs_watching(scenario_)) {
    for (const model::settings& each : scenario_.all_settings()) {
      courses_.emplace_back(queries_per_holdup(each));
    }
  }
  // Workers must hear of the window before it opens.
  constexpr double least_warmup_s = 0.01;
  const window_length warmup = scenario_.common.warmup;
  open_at(std::max({to_seconds(warmup), warmup.grows ? terms_.warmup_s : 0, least_warmup_s}));
}

void stopping_rule::open_at(double time_s) {
  const window_length duration = scenario_.common.duration;
  opens_s_ = time_s;
  if (!duration.grows || courses_.empty()) {
    closes_s_ = time_s + to_seconds(duration);
  }
  for (course& each : courses_) {
    each.reopen(time_s);
  }
}

double stopping_rule::next_reading_s() const {
  if (courses_.empty()) {
    return HUGE_VAL;
  }
  return read_s_ < allowed_s_ ? std::min(read_s_ + step_s_, allowed_s_) : read_s_ + step_s_;
}

/// A server's first answers can take longer than the warm-up, and until then it shows nothing.
bool stopping_rule::awaits_first_answers() const {
  for (std::size_t tenant = 0; tenant < courses_.size(); ++tenant) {
    const tenant_settings& settings = scenario_.tenants[tenant].settings;
    const flow_counts& flow = courses_[tenant].total();
    if (workloads::traits_of(settings).overlaps_queries && !settings.idle() &&
        flow.answered + flow.failed == 0) {
      return true;
    }
  }
  return false;
}

/// Whether some tenant's start has turned out to reach well into the window.
bool stopping_rule::has_just_settled() {
  bool reaches_in = false;
  for (std::size_t tenant = 0; tenant < courses_.size(); ++tenant) {
    if (const auto end_s = courses_[tenant].end_of_transient(); end_s > opens_s_ + step_s_) {
      settled_s_[tenant] = end_s.value_or(0);
      reaches_in = true;
    }
  }
  return reaches_in;
}

void stopping_rule::read(double time_s, std::span<const worker_reading> workers,
                         const std::function<double()>& earliest_s) {
  read_s_ = time_s;
  std::size_t first = 0;
  for (std::size_t tenant = 0; tenant < courses_.size(); ++tenant) {
    const auto count = static_cast<std::size_t>(scenario_.tenants[tenant].settings.procs);
    courses_[tenant].add(time_s, workers.subspan(first, count));
    first += count;
  }
  if (courses_.front().readings() > most_readings) {
    std::ranges::for_each(courses_, &course::thin_out);
    step_s_ *= 2;
  }
  if (earliest_s() >= closes_s_.value_or(HUGE_VAL)) {
    return;
  }

  const double least_s = to_seconds(scenario_.common.duration);
  const bool may_reopen =
      scenario_.common.warmup.grows && time_s + least_s < allowed_s_ &&
      time_s < terms_.settling_share * (terms_.earlier.empty() ? allowed_s_ : share_s_);
  if (scenario_.common.warmup.grows && time_s < allowed_s_ / 2 &&
      earliest_s() + step_s_ > opens_s_ && awaits_first_answers()) {
    open_at(earliest_s() + step_s_);
    return;
  }
  const bool is_over = time_s >= allowed_s_ && !closes_s_;
  const bool is_last_look = time_s + (2 * step_s_) >= closes_s_.value_or(HUGE_VAL);
  if (time_s <= opens_s_ || (time_s < next_look_s_ && !is_over && !is_last_look)) {
    return;
  }
  const double least_close_s = std::max(opens_s_ + least_s, terms_.watch_s);
  next_look_s_ = opens_s_ + (growth_between_looks * (time_s - opens_s_));
  for (const double mark_s : {least_close_s, due_s_}) {
    if (time_s < mark_s) {
      next_look_s_ = std::min(next_look_s_, mark_s);
    }
  }
  if (may_reopen && has_just_settled()) {
    open_at(earliest_s());
    next_look_s_ = opens_s_;
  } else if (!closes_s_ && time_s >= opens_s_ + least_s &&
             (is_over ||
              (time_s >= least_close_s && may_close(point_until(time_s, workers), time_s)))) {
    closes_s_ = earliest_s();
  }
}

point stopping_rule::point_until(double time_s, std::span<const worker_reading> workers) const {
  point so_far{.scenario = scenario_, .trials = terms_.earlier};
  trial& running = so_far.trials.emplace_back(
      trial{.window_s = time_s - opens_s_, .courses = courses(), .seed = seed_});
  for (std::size_t index = 0; index < scenario_.tenants.size(); ++index) {
    for (int rank = 0; rank < scenario_.tenants[index].settings.procs; ++rank) {
      running.workers.emplace_back(workers[running.workers.size()].counted).tenant =
          static_cast<int>(index);
    }
  }
  return so_far;
}

bool stopping_rule::may_close(point so_far, double time_s) {
  const machine_info anywhere;
  if (terms_.gives_up && is_futile(summarise(so_far, anywhere), time_s)) {
    return true;
  }
  bool needs_evidence = true;
  double margin = terms_.margin;
  if (time_s >= due_s_ && terms_.trials_left > 1) {
    // The last trial can make up for it, but must not outweigh a start that misses a target.
    const point own{.scenario = scenario_, .trials = {so_far.trials.back()}};
    needs_evidence = summarise(own, anywhere).is_over_a_target();
  } else if (time_s >= due_s_) {
    needs_evidence = !is_futile(summarise(so_far, anywhere), time_s);
    margin = margin_when_due;
    due_s_ = time_s + ((growth_between_due_looks - 1) * sum_of(so_far.trials, &trial::window_s));
  }
  for (trial& each : so_far.trials) {
    for (course_record& course : each.courses) {
      course.holdup_clustering *= load_margin;
      for (double& clustering : course.clustering) {
        clustering *= margin;
      }
    }
  }
  const point_summary figures = summarise(so_far, anywhere);
  return std::ranges::all_of(
      std::views::iota(std::size_t{0}, courses_.size()),
      [&](std::size_t tenant) { return has_enough(tenant, figures, time_s, needs_evidence); });
}

/// Whether some target is unlikely to be shown met, even with all the time that is allowed.
bool stopping_rule::is_futile(const point_summary& figures, double time_s) const {
  constexpr double most_windows_allowed = 8;
  const double windows_allowed = 1 + ((allowed_s_ - time_s) / figures.measured_s());
  // An interval narrows with the root of the time, around a value that may still move.
  const double may_move = 0.3 * (1 - (1 / windows_allowed));
  const double least_room = (1 / std::sqrt(windows_allowed)) - may_move;
  const auto is_out_of_reach = [&](const target_verdict& each) {
    // The room is in widths of the interval. Below a gap in the tail, only the counts show it.
    // Those also weigh the load, which a step of `rate max` has to wait for.
    const auto spread = each.spread();
    return spread && (-std::log(each.strain.value_or(1)) < least_room * *spread ||
                      (terms_.planned_s && 1 / std::sqrt(each.evidence_needed) < least_room));
  };
  return windows_allowed < most_windows_allowed &&
         std::ranges::any_of(
             figures.tenants,
             [&](const tenant_summary& each) {
               return std::ranges::any_of(each.targets | std::views::values, is_out_of_reach);
             });
}

bool stopping_rule::has_enough(std::size_t tenant, const point_summary& figures, double time_s,
                               bool needs_evidence) const {
  const model::settings settings = scenario_.settings_of(tenant);
  const tenant_summary& stats = figures.tenants[tenant];
  const flow_counts window = courses_[tenant].in_window();
  const double window_s = time_s - opens_s_;
  const latency_trend trend = figures.trials.back()->course_of(tenant).trend;

  constexpr double fewest_queries = 10;
  if (window.answered == 0) {
    // It is idle, starved or slow, or its progress is not counted in queries.
    const bool expects_answers =
        settings.fixed_rate().value_or(HUGE_VAL) * window_s < fewest_queries ||
        (workloads::traits_of(settings).overlaps_queries && stats.error_count() == 0);
    return settings.idle() || stats.overloaded() ||
           (!expects_answers && window_s >= to_seconds(usual_window(scenario_)));
  }
  const double mean_latency_s = window.latency_s / window.answered;
  if (window_s < fewest_waves * stats.latency.quantile_ms(0).value_or(1e3 * mean_latency_s) / 1e3) {
    return false;
  }
  if (stats.overloaded() && trend != latency_trend::drifting) {
    // A backlog makes a cold start last longer.
    constexpr double longer_watch = 1.4;
    return time_s >= longer_watch * terms_.watch_s;
  }
  // A slow system gains more from one long window than from several that each have to settle.
  if (settings.paced() && !stats.keeps_up.has_value() && stats.target_met != false) {
    return false;
  }
  if (time_s >= share_s_) {
    return true;
  }
  constexpr double plenty_of_queries = 50;
  // Queries that are in flight together meet the same queue, however many they are.
  const double latencies =
      settings.paced() && stats.target_met != false && settings.has_target()
          ? latencies_to_trust / (static_cast<double>(terms_.earlier.size()) + terms_.trials_left)
          : 2;
  const bool is_representative =
      trend != latency_trend::drifting && window_s >= latencies * mean_latency_s &&
      window.answered >= fewest_queries * workloads::counting_workers(settings) &&
      (window.answered >= plenty_of_queries || window_s >= to_seconds(usual_window(scenario_)));
  // The trials that follow bring their share of the evidence.
  const auto done = static_cast<double>(terms_.earlier.size() + 1);
  return is_representative &&
         (!needs_evidence || stats.evidence_needed() <= (done + terms_.trials_left - 1) / done);
}

std::vector<course_record> stopping_rule::courses() const {
  std::vector<course_record> all;
  for (const course& each : courses_) {
    const double settled_s = settled_s_[all.size()];
    all.emplace_back(each.record()).settled_s = settled_s;
  }
  return all;
}

}  // namespace cotenant::analysis
