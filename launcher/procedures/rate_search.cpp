#include "launcher/procedures/rate_search.hpp"

#include "analysis/statistics/summary.hpp"
#include "analysis/statistics/target.hpp"

namespace cotenant::launcher {

namespace {

// All steps of a bisection have the same arrivals, so that a lower rate is never the unluckier.
constexpr int bisection_draw = 2;
constexpr std::array confirming_shares{0.97, 0.92, 0.86, 0.78, 0.68, 0.5, 0.3};
static_assert(1 + confirming_shares.size() == draws_per_search);

// A confirming window is lengthened, up to this, until it very likely holds enough queries.
constexpr std::chrono::seconds longest_lengthened_window{60};
constexpr double queries_to_confirm = 1.16 * analysis::fewest_to_show_target;

class rate_search {
 public:
  rate_search(const model::scenario& scenario, const window_runner& run)
      : scenario_(scenario), tenant_(scenario.tenant_seeking_rate().value_or(0)), run_(&run) {}

  trial find() {
    const double capacity = measure(std::nullopt, scenario_.common.duration, bisection_draw)
                                .qps.value_or(analysis::estimate{})
                                .mean;
    if (last_.error) {
      return last_;
    }
    if (capacity <= 0) {
      return {.repeat = last_.repeat,
              .error =
                  "rate: the tenant completes no query even in a closed loop, so there is no rate "
                  "to find"};
    }
    bool any_met = false;
    const double limit = highest_passing_rate(capacity, [&](double rate) {
      const bool met =
          !last_.error && may_meet_target(measure(rate, scenario_.common.duration, bisection_draw));
      any_met |= met;
      return met;
    });
    return outcome(limit, any_met && !last_.error && confirm(limit));
  }

 private:
  analysis::group_summary measure(std::optional<double> rate, nanoseconds duration, int draw) {
    point attempt{.scenario = scenario_};
    attempt.scenario.common.duration = duration;
    attempt.scenario.tenants[tenant_].settings.rate =
        rate ? load_rate{.rule = rate_rule::fixed, .qps = *rate} : load_rate{};
    last_rate_ = rate.value_or(0);
    last_ = attempt.trials.emplace_back((*run_)(attempt.scenario, draw));
    return analysis::summarise(attempt, {}).tenants[tenant_];
  }

  /// Too few samples for a p99 are no miss, since a lower rate would only give fewer, unless even
  /// their median misses.
  [[nodiscard]] bool may_meet_target(const analysis::group_summary& figures) const {
    const double target_ms =
        to_seconds(scenario_.tenants[tenant_].settings.slo_p99.value_or(nanoseconds{})) * 1e3;
    return figures.target_met.value_or(figures.latency.quantile_ms(0.5).value_or(0) <= target_ms);
  }

  bool confirm(double limit) {
    for (int draw = bisection_draw; const double share : confirming_shares) {
      const double rate = share * limit;
      const auto time_for = [&](double queries) -> nanoseconds {
        return std::chrono::ceil<std::chrono::milliseconds>(from_seconds(queries / rate));
      };
      const nanoseconds asked = scenario_.common.duration;
      const nanoseconds longest = std::max<nanoseconds>(asked, longest_lengthened_window);
      const bool can_show = time_for(queries_to_confirm) <= longest;
      if (!can_show && draw > bisection_draw) {
        return false;
      }
      // Each attempt is longer, since the shortest window is failed by a single slow query.
      const int attempt = ++draw - bisection_draw;
      const analysis::group_summary figures = measure(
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
    if (!last_.error) {
      last_.rate_search = {.rate = last_rate_, .limit = limit, .confirmed = confirmed};
    }
    return last_;
  }

  model::scenario scenario_;
  std::size_t tenant_;
  const window_runner* run_;
  trial last_;
  double last_rate_ = 0;
};

}  // namespace

double highest_passing_rate(double capacity, const std::function<bool(double rate)>& meets) {
  constexpr double resolution = 0.03;
  constexpr double lowest_share = 1.0 / 64;
  double passing = 0;
  double failing = capacity;
  while (failing - passing > resolution * failing && failing > lowest_share * capacity) {
    const double middle = (passing + failing) / 2;
    (meets(middle) ? passing : failing) = middle;
  }
  return passing > 0 ? passing : failing;
}

trial search_rate(const model::scenario& scenario, const window_runner& run) {
  return rate_search{scenario, run}.find();
}

model::scenario as_run_in(model::scenario scenario, const trial& measured) {
  if (const auto tenant = scenario.tenant_seeking_rate(); tenant && measured.rate_search) {
    scenario.tenants[*tenant].settings.rate = {.rule = rate_rule::fixed,
                                               .qps = measured.rate_search->rate};
  }
  scenario.common.duration = from_seconds(measured.window_s);
  return scenario;
}

}  // namespace cotenant::launcher
