#include "analysis/search/highest_rate.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "analysis/search/latency_curve.hpp"
#include "analysis/verdicts/percentiles.hpp"
#include "analysis/windows/terms.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {
namespace {

constexpr int first_draw = 2;
// The part of the budget that may go to tracing the curve.
constexpr double tracing_share = 0.35;

// A proof stays under this share of a rate that is too high. The first is more careful.
constexpr double first_load = 0.85;
constexpr double later_load = 0.94;

// The first proof aims at a rate that this share of the time is expected to prove.
constexpr double careful_share = 0.3;
// After a proof has failed, the next is at this share of its rate, or less.
constexpr double retreat = 0.93;
// Rates that differ by less than this are not worth another window.
constexpr double resolution = 1.04;

double strain_of(const tenant_summary& figures) {
  double strain = 0;
  for (const target_verdict& each : figures.targets | std::views::values) {
    strain = std::max(strain, each.strain.value_or(HUGE_VAL));
  }
  return strain;
}

double strain_bound_of(const tenant_summary& figures) {
  const auto verdicts = figures.targets | std::views::values;
  return verdicts.empty()
             ? HUGE_VAL
             : std::ranges::max(verdicts, {}, &target_verdict::strain_bound).strain_bound;
}

class rate_search {
 public:
  rate_search(const model::scenario& scenario, evaluator& trials,
              std::function<void(const rate_step&)> on_step)
      : scenario_(scenario),
        tenant_(scenario.tenant_seeking_rate().value_or(0)),
        trials_(&trials),
        on_step_(std::move(on_step)),
        budget_s_(to_seconds(budget_of(scenario))),
        left_s_(budget_s_) {}

  trial find() {
    const double guess = first_guess();
    if (guess <= 0 && !failure_) {
      return {.repeat = steps_.back().measured.repeat,
              .error =
                  "rate: the tenant completes no query even in a closed loop, so there is no "
                  "rate to find"};
    }
    trace_curve(guess);
    prove_rates();
    return failure_ ? *failure_ : outcome();
  }

 private:
  struct step : rate_step {
    trial measured;
  };

  [[nodiscard]] const tenant_settings& seeker() const {
    return scenario_.tenants[tenant_].settings;
  }
  [[nodiscard]] double least_step_s() const {
    return to_seconds(scenario_.common.running_time()) + (4 * answer_s_);
  }
  [[nodiscard]] bool may_go_on() const {
    return !failure_ && std::ssize(steps_) + first_draw < draws_per_search &&
           (left_s_ >= least_step_s() || !has_tried_a_rate());
  }
  [[nodiscard]] bool has_tried_a_rate() const { return !steps_.empty() && steps_.back().rate > 0; }

  /// The QPS of a closed loop, which is the capacity of any workload but a server. A trace has no
  /// closed loop, so it starts at the rate that fits it into one window.
  double first_guess() {
    const nanoseconds duration = scenario_.common.duration;
    if (const auto& trace = seeker().inputs.trace) {
      return static_cast<double>(trace->arrivals) / to_seconds(duration);
    }
    // A program that is slow at first shows that here, and not as a missed target.
    const nanoseconds watch = scenario_.common.warmup.grows && scenario_.common.duration.grows
                                  ? std::min(usual_window(scenario_), budget_of(scenario_) / 10)
                                  : duration;
    const tenant_summary closed = measure(0, to_seconds(watch) + least_step_s());
    answer_s_ = closed.latency.mean_ms().value_or(0) / 1e3;
    if (!workloads::traits_of(seeker()).overlaps_queries) {
      curve_.cap(closed.mean_qps());
    }
    return closed.mean_qps();
  }

  /// Short windows, from the guess upward until the curve bends, and then near the limit.
  void trace_curve(double guess) {
    constexpr double highest_rate = 1e7;
    constexpr int most_near_limit = 3;
    double rate = 0.7 * guess;
    // A slow server is likely to serve many requests at once, so its closed loop says little.
    constexpr double slow_answer_s = 0.1;
    rate *= !curve_.capacity() && answer_s_ > slow_answer_s ? 3 : 1;
    for (int near_limit = 0; may_go_on() && near_limit < most_near_limit && rate < highest_rate;) {
      const tenant_summary figures = measure(rate, std::max(least_step_s(), budget_s_ / 40));
      const double spent = 1 - (left_s_ / budget_s_);
      if (!curve_.has_bent()) {
        // A server whose latency has hardly moved is still far from its capacity.
        rate *= figures.latency.mean_ms().value_or(0) / 1e3 < 1.3 * answer_s_ ? 3 : 1.6;
        if (spent > 1.3 * tracing_share) {
          return;
        }
        continue;
      }
      const double aim = rate_to_prove(first_load, left_s_ / 2);
      if (spent > tracing_share || std::abs(std::log(aim / rate)) < 0.05) {
        return;
      }
      rate = aim;
      ++near_limit;
    }
  }

  [[nodiscard]] double rate_to_prove(double load, double seconds) const {
    // The curve is not trusted far beyond what was measured.
    const double highest_tried = std::ranges::max(steps_, {}, &step::rate).rate;
    double too_high = lowest_too_high();
    // A window may be too short to prove a miss, and still be far over the target.
    constexpr double far_over = 3;
    for (const step& each : steps_) {
      too_high = each.rate > 0 && each.strain > far_over && std::isfinite(each.strain)
                     ? std::min(too_high, each.rate)
                     : too_high;
    }
    return curve_.provable_rate(std::min(load * too_high, 2 * highest_tried), seconds);
  }

  /// Long windows. After a rate that is proved the next is higher, and after any other it is lower.
  void prove_rates() {
    double unproved = HUGE_VAL;
    for (bool is_first = true; may_go_on() && !is_hopeless(); is_first = false) {
      const step* const best = highest_met();
      const double proved = best != nullptr ? best->rate : 0;
      // The last answers take time too.
      const double all_s = left_s_ - (2 * answer_s_);
      // Without a proof in hand, the aim is more careful the less time is left.
      const double share = proved > 0 ? 1 : careful_share * all_s / budget_s_;
      const double rate = std::min(
          rate_to_prove(proved > 0 ? later_load : first_load, share * all_s), retreat * unproved);
      // With too little time for any proof, one window still shows how much it would take.
      if (rate < resolution * proved || (time_to_count(rate) > all_s && !is_first)) {
        return;
      }
      // Until some rate is proved, time is kept for a lower one.
      const bool keeps_time = proved == 0 && all_s / 3 > time_to_count(retreat * rate);
      measure(rate, std::max(keeps_time ? all_s * 2 / 3 : all_s, least_step_s()),
              least_proof_s(2 * answer_s_));
      unproved = is_proof(steps_.back()) ? unproved : rate;
    }
  }

  /// A shorter window can be met by the luck of its arrivals, if no queue formed in it at all.
  [[nodiscard]] double least_proof_s(double latency_s) const {
    return std::clamp(latencies_to_trust * latency_s, budget_s_ / 16, budget_s_ / 6);
  }

  [[nodiscard]] bool is_proof(const step& each) const {
    const double latency_s = each.figures.latency.mean_ms().value_or(0) / 1e3;
    return each.figures.target_met == true &&
           (seeker().replay || each.measured.window_s >= 0.9 * least_proof_s(latency_s));
  }

  [[nodiscard]] double queries_to_show() const {
    double queries = 0;
    for (const latency_target& each : seeker().latency_targets()) {
      // Each answer has many gaps.
      queries = std::max(queries,
                         each.kind == latency_kind::token_gap ? 0 : fewest_to_bound(each.tail()));
    }
    return queries;
  }

  /// The least time that a proof at this rate takes.
  [[nodiscard]] double time_to_count(double rate) const {
    return std::max(least_step_s(),
                    to_seconds(scenario_.common.warmup) + answer_s_ +
                        std::max(1.1 * queries_to_show() / rate, least_proof_s(answer_s_)));
  }

  /// Whether a target is missed even by queries that hardly wait.
  [[nodiscard]] bool is_hopeless() const {
    const double capacity = curve_.capacity().value_or(steps_.front().figures.mean_qps());
    return highest_met() == nullptr && lowest_missed() < 0.1 * capacity;
  }

  [[nodiscard]] const step* highest_met() const {
    const step* best = nullptr;
    for (const step& each : steps_) {
      if (is_proof(each) && each.rate > (best != nullptr ? best->rate : 0) &&
          each.rate < lowest_too_high()) {
        best = &each;
      }
    }
    return best;
  }

  [[nodiscard]] double lowest_missed() const {
    double lowest = HUGE_VAL;
    for (const step& each : steps_) {
      lowest =
          each.rate > 0 && each.figures.target_met == false ? std::min(lowest, each.rate) : lowest;
    }
    return lowest;
  }

  [[nodiscard]] double lowest_too_high() const {
    return std::min(lowest_missed(), curve_.capacity().value_or(HUGE_VAL));
  }

  /// The scenario for a window at this rate, or in a closed loop for 0.
  [[nodiscard]] model::scenario attempt_at(double rate, double allowed_s, double least_s) const {
    model::scenario attempt = scenario_;
    scenario_settings& common = attempt.common;
    tenant_settings& own = attempt.tenants[tenant_].settings;
    common.budget =
        std::chrono::ceil<std::chrono::milliseconds>(from_seconds(std::max(allowed_s, 1.0)));
    own.rate = rate > 0 ? load_rate{.rule = rate_rule::fixed, .qps = rate} : load_rate{};
    if (const auto& trace = own.inputs.trace) {
      // A part of a trace has another rate than the whole.
      const double queries = std::min(
          allowed_s * rate, std::max(1.1 * queries_to_show(), rate * to_seconds(common.duration)));
      common.duration =
          own.start_delay +
          time_to_replay(*trace, rate, std::ceil(queries / static_cast<double>(trace->arrivals)));
    } else if (rate > 0) {
      common.duration = {
          std::max<nanoseconds>(
              common.duration, std::chrono::ceil<std::chrono::milliseconds>(from_seconds(least_s))),
          true};
    } else {
      // A closed loop only has to give its QPS.
      own.slo.clear();
      own.slo_p99 = own.slo_first_token = own.slo_token_gap = std::nullopt;
      common.duration = std::max<nanoseconds>(
          common.duration,
          std::chrono::floor<std::chrono::milliseconds>(from_seconds(allowed_s - least_step_s())));
      common.budget = budget_of(scenario_) / 2;
    }
    return attempt;
  }

  tenant_summary measure(double rate, double allowed_s, double least_s = 0) {
    rate = rate > 0 ? std::max(rate, load_rate::least_qps) : 0;
    point attempt{.scenario = attempt_at(rate, allowed_s, least_s)};
    const trial& measured = attempt.trials.emplace_back(
        trials_->run(attempt.scenario, first_draw + static_cast<int>(steps_.size())));
    const tenant_summary figures = summarise(attempt, {}).tenants[tenant_];
    left_s_ -= measured.running_s();
    steps_.push_back({{rate, figures, strain_of(figures), std::max(left_s_, 0.0)}, measured});
    if (measured.error) {
      failure_ = measured;
      return figures;
    }
    if (rate > 0) {
      add_to_curve(rate, figures);
    }
    if (on_step_) {
      on_step_(steps_.back());
    }
    return figures;
  }

  /// Some servers collapse under a backlog, and then serve far less than they were seen to carry.
  [[nodiscard]] double capacity_beyond(double served, double overloading) const {
    constexpr double collapse = 0.75;
    double capacity = served;
    for (const step& each : steps_) {
      if (each.figures.keeps_up == true && each.rate < overloading &&
          served < collapse * each.rate) {
        capacity = std::max(capacity, each.rate);
      } else if (each.rate == 0 && served < collapse * each.figures.mean_qps()) {
        // A closed loop has no bursts, so only a rate between the two is likely to hold.
        capacity =
            std::max(capacity, std::sqrt(served * std::min(overloading, each.figures.mean_qps())));
      }
    }
    return capacity;
  }

  void add_to_curve(double rate, const tenant_summary& figures) {
    if (figures.overloaded() && figures.mean_qps() > 0) {
      // Requests that timed out were served too, though they are in no QPS.
      const double by_holdups = figures.least_capacity.value_or(figures.mean_qps());
      const double served =
          std::min(by_holdups, figures.has_many_errors() ? rate : figures.mean_qps());
      curve_.cap(std::min(rate, capacity_beyond(served, rate)));
    } else if (figures.latency.count() > 0 || figures.target_met == false) {
      // Errors miss a target without any slow answer.
      constexpr double clear_miss = 1.5;
      const double strain = std::min(strain_of(figures), 100.0);
      curve_.add({rate, figures.has_many_errors() ? std::max(strain, clear_miss) : strain,
                  static_cast<double>(figures.latency.count() + figures.error_count()),
                  strain_bound_of(figures)});
    }
  }

  [[nodiscard]] trial outcome() const {
    const step* const best = highest_met();
    // Without a proof: the lowest rate with errors, the highest that may be met, or the lowest
    // rate.
    const auto how_telling = [&](const step& each) {
      const tenant_summary& figures = each.figures;
      const bool is_open =
          figures.target_met != false && strain_of(figures) <= 1 && each.rate < lowest_too_high();
      const bool has_errors = figures.has_many_errors() && !figures.overloaded();
      return std::tuple{each.rate > 0, has_errors, is_open,
                        is_open && !has_errors ? each.rate : -each.rate};
    };
    const step& shown =
        best != nullptr ? *best : *std::ranges::max_element(steps_, {}, how_telling);
    const double limit = lowest_too_high();
    trial result = shown.measured;
    result.rate_search = {.rate = shown.rate,
                          .limit = std::isfinite(limit) ? std::max(limit, shown.rate) : shown.rate,
                          .confirmed = best != nullptr};
    return result;
  }

  model::scenario scenario_;
  std::size_t tenant_;
  evaluator* trials_;
  std::function<void(const rate_step&)> on_step_;
  double budget_s_;
  double left_s_;
  double answer_s_ = 0;  ///< The mean latency in a closed loop.
  latency_curve curve_;
  std::vector<step> steps_;
  std::optional<trial> failure_;
};

}  // namespace

trial highest_rate(evaluator& trials, const model::scenario& scenario,
                   const std::function<void(const rate_step&)>& on_step) {
  return rate_search{scenario, trials, on_step}.find();
}

model::scenario as_run_in(model::scenario scenario, const trial& measured) {
  if (const auto tenant = scenario.tenant_seeking_rate(); tenant && measured.rate_search) {
    scenario.tenants[*tenant].settings.rate = {.rule = rate_rule::fixed,
                                               .qps = measured.rate_search->rate};
  }
  scenario.common.duration = from_seconds(measured.window_s);
  if (scenario.common.warmup.grows) {
    scenario.common.warmup = from_seconds(measured.warmup_s);
  }
  return scenario;
}

}  // namespace cotenant::analysis
