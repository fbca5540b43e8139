#include "analysis/search/highest_rate.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/search/bisection.hpp"
#include "analysis/statistics/summary.hpp"
#include "analysis/verdicts/target.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {

namespace {

// All steps of a bisection have the same arrivals, so that a lower rate is never the unluckier.
constexpr int bisection_draw = 2;
constexpr std::array confirming_shares{0.97, 0.92, 0.86, 0.78, 0.68, 0.5, 0.3};
static_assert(1 + confirming_shares.size() == draws_per_search);

// A confirming window is lengthened, up to this, until it very likely holds enough queries.
constexpr std::chrono::seconds longest_lengthened_window{60};
constexpr double queries_to_confirm = 1.16 * fewest_to_show_target;

class rate_search {
 public:
  rate_search(const model::scenario& scenario, evaluator& trials)
      : scenario_(scenario),
        tenant_(scenario.tenant_seeking_rate().value_or(0)),
        trials_(&trials) {}

  trial find() {
    const double capacity = first_guess();
    if (last_.error) {
      return last_;
    }
    if (capacity <= 0) {
      return {.repeat = last_.repeat,
              .error =
                  "rate: the tenant completes no query even in a closed loop, so there is no rate "
                  "to find"};
    }
    const bool is_only_a_guess = seeker().replay || workloads::traits_of(seeker()).overlaps_queries;
    const double limit = limit_below(is_only_a_guess ? failing_rate_near(capacity) : capacity);
    return outcome(limit, any_met() && !last_.error && confirm(limit));
  }

 private:
  [[nodiscard]] const tenant_settings& seeker() const {
    return scenario_.tenants[tenant_].settings;
  }
  [[nodiscard]] bool any_met() const {
    return std::ranges::any_of(verdicts_, [](const auto& each) { return each.second; });
  }

  /// The QPS of a closed loop. A trace has none, so it starts at the rate that fits it into one
  /// window.
  double first_guess() {
    if (const auto& trace = seeker().inputs.trace) {
      return static_cast<double>(trace->arrivals) / to_seconds(scenario_.common.duration);
    }
    return measure(std::nullopt, scenario_.common.duration, bisection_draw).mean_qps();
  }

  /// The highest rate that meets the target, to within 3%. If none does, the lowest that was tried.
  double limit_below(double capacity) {
    const auto is_narrow = [&](bracket range) {
      return range.failing - range.passing <= 0.03 * range.failing ||
             range.failing <= capacity / 64;
    };
    const bracket found = bisect({.passing = 0, .failing = capacity},
                                 [&](double rate) { return meets(rate); }, {is_narrow});
    return found.passing > 0 ? found.passing : found.failing;
  }

  bool meets(double rate) {
    if (!verdicts_.contains(rate) && !last_.error) {
      const tenant_summary figures = measure(rate, window_at(rate), bisection_draw);
      verdicts_[rate] = may_meet_target(figures);
      was_overloaded_ = figures.overloaded;
    }
    return !last_.error && verdicts_[rate];
  }

  /// The window for a rate. Once requests have failed, it must hold enough of them to show that
  /// again. Otherwise a low rate would pass for lack of requests, and then take minutes to confirm.
  [[nodiscard]] nanoseconds window_at(double rate) const {
    constexpr double expected_errors = 6;
    constexpr double longest_s = 10;
    const double needed_s =
        error_share_ > 0 ? std::min(expected_errors / error_share_ / rate, longest_s) : 0;
    return std::max(scenario_.common.duration, window_with(needed_s));
  }

  /// The window in which the tenant takes part for so long. measure() adds a trace's delay.
  [[nodiscard]] nanoseconds window_with(double seconds) const {
    return std::chrono::ceil<std::chrono::milliseconds>(from_seconds(seconds)) +
           (seeker().replay ? nanoseconds{} : seeker().start_delay);
  }

  /// A rate that fails, from a guess. A server may serve far more than the closed loop sent, and
  /// the guess for a trace may be far too high or too low.
  double failing_rate_near(double rate) {
    constexpr double highest_rate = 1e7;
    while (rate < highest_rate && meets(rate)) {
      rate *= 2;
    }
    while (seeker().replay && !any_met() && !last_.error && was_overloaded_ && !meets(rate / 2)) {
      rate /= 2;
    }
    return rate;
  }

  tenant_summary measure(std::optional<double> rate, nanoseconds duration, int draw) {
    rate = rate ? std::optional{std::max(*rate, load_rate::least_qps)} : std::nullopt;
    // A part of a trace has another rate than the whole.
    if (const auto& trace = seeker().inputs.trace; trace && rate) {
      duration = time_to_replay(*trace, *rate,
                                std::max(std::round(to_seconds(duration) * *rate /
                                                    static_cast<double>(trace->arrivals)),
                                         1.0)) +
                 seeker().start_delay;
    }
    point attempt{.scenario = scenario_};
    attempt.scenario.common.duration = duration;
    attempt.scenario.tenants[tenant_].settings.rate =
        rate ? load_rate{.rule = rate_rule::fixed, .qps = *rate} : load_rate{};
    last_rate_ = rate.value_or(0);
    last_ = attempt.trials.emplace_back(trials_->run(attempt.scenario, draw));
    tenant_summary figures = summarise(attempt, {}).tenants[tenant_];
    fastest_ms_ = std::min(fastest_ms_, figures.latency.quantile_ms(0).value_or(HUGE_VAL));
    if (rate && figures.has_many_errors() && (!with_errors_ || *rate < with_errors_->first)) {
      with_errors_.emplace(*rate, last_);
      const auto errors = static_cast<double>(figures.error_count());
      error_share_ = errors / (errors + static_cast<double>(figures.latency.count()));
    }
    return figures;
  }

  /// Whether a rate may meet the target. Too few samples for a p99 count as a pass, since a lower
  /// rate would give even fewer. But their median must be within the target.
  [[nodiscard]] bool may_meet_target(const tenant_summary& figures) const {
    const auto median_is_within = [](const latency_histogram& latency,
                                     std::optional<nanoseconds> target) {
      return !target || latency.quantile_ms(0.5).value_or(0) <= to_seconds(*target) * 1e3;
    };
    // No rate can pass if even the fastest query so far missed the target. This keeps a hopeless
    // search out of long windows.
    if (const auto target = seeker().slo_p99;
        target && std::isfinite(fastest_ms_) && fastest_ms_ > to_seconds(*target) * 1e3) {
      return false;
    }
    return figures.target_met.value_or(
        median_is_within(figures.latency, seeker().slo_p99) &&
        (!figures.tokens ||
         median_is_within(figures.tokens->first_token, seeker().slo_first_token)));
  }

  bool confirm(double limit) {
    for (int draw = bisection_draw; const double share : confirming_shares) {
      const double rate = share * limit;
      const auto time_for = [&](double queries) { return window_with(queries / rate); };
      const nanoseconds asked = scenario_.common.duration;
      const nanoseconds longest = std::max<nanoseconds>(asked, longest_lengthened_window);
      const bool can_show = time_for(queries_to_confirm) <= longest;
      if (!can_show && draw > bisection_draw) {
        return false;
      }
      // Each attempt is longer, since the shortest window is failed by a single slow query.
      const int attempt = ++draw - bisection_draw;
      const tenant_summary figures = measure(
          rate,
          can_show ? std::clamp(time_for(attempt * queries_to_confirm), asked, longest) : asked,
          draw);
      if (figures.target_shown || last_.error || !can_show) {
        return figures.target_shown;
      }
    }
    return false;
  }

  trial outcome(double limit, bool confirmed) {
    // The lowest rate with errors is reported. A window at a still lower rate may hold too few
    // requests to show why the search failed.
    if (!confirmed && !last_.error && with_errors_) {
      std::tie(last_rate_, last_) = *with_errors_;
    }
    if (!last_.error) {
      last_.rate_search = {.rate = last_rate_, .limit = limit, .confirmed = confirmed};
    }
    return last_;
  }

  model::scenario scenario_;
  std::size_t tenant_;
  evaluator* trials_;
  trial last_;
  double last_rate_ = 0;
  double fastest_ms_ = HUGE_VAL;  ///< The lowest latency so far.
  double error_share_ = 0;        ///< In the window of `with_errors_`.
  bool was_overloaded_ = false;
  std::optional<std::pair<double, trial>> with_errors_;  ///< The lowest rate with many errors.
  std::map<double, bool> verdicts_;  ///< Whether each rate that was tried met the target.
};

}  // namespace

trial highest_rate(evaluator& trials, const model::scenario& scenario) {
  return rate_search{scenario, trials}.find();
}

model::scenario as_run_in(model::scenario scenario, const trial& measured) {
  if (const auto tenant = scenario.tenant_seeking_rate(); tenant && measured.rate_search) {
    scenario.tenants[*tenant].settings.rate = {.rule = rate_rule::fixed,
                                               .qps = measured.rate_search->rate};
  }
  scenario.common.duration = from_seconds(measured.window_s);
  return scenario;
}

}  // namespace cotenant::analysis
