#include "launcher/procedures/rate_search.hpp"

#include <fmt/format.h>

#include "analysis/statistics/number_text.hpp"
#include "analysis/statistics/summary.hpp"
#include "launcher/endings.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/supervision/measurement.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/json.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::launcher {
namespace {

class rate_searcher {
 public:
  rate_searcher(const run_context& context, const point& wanted, std::size_t tenant)
      : context_(context), attempt_{.scenario = workloads::as_run(wanted)}, tenant_(tenant) {}

  /// Runs fresh trials at a rate, or in a closed loop. Throws trial_failure.
  analysis::group_summary measure(std::optional<double> rate, int repeats) {
    attempt_.scenario.tenants[tenant_].settings.rate =
        rate ? load_rate{.rule = rate_rule::fixed, .qps = *rate} : load_rate{};
    attempt_.trials.clear();
    if (!context_.quiet) {
      print_message(fmt::format("searching: {}",
                                rate ? analysis::rounded_text(rate) + " QPS" : "closed loop"));
    }
    for (int repeat = 0; repeat < repeats; ++repeat) {
      if (const auto& error =
              attempt_.trials
                  .emplace_back(measure_trial(context_.launcher, attempt_.scenario, repeat))
                  .error) {
        throw trial_failure(*error);
      }
    }
    return analysis::summarise(attempt_, context_.results().runs.front().machine).tenants[tenant_];
  }

  [[nodiscard]] const std::vector<trial>& last_trials() const { return attempt_.trials; }

 private:
  run_context context_;
  point attempt_;
  std::size_t tenant_;
};

/// The search's single trials are lucky as often as not, so its rate is lowered until all the
/// repeats together meet the target.
double confirmed_rate(rate_searcher& search, int repeats) {
  constexpr int most_reductions = 4;
  const double capacity = search.measure(std::nullopt, 1).qps.value_or(analysis::estimate{}).mean;
  // Too few samples to be sure are no miss: a lower rate would only give fewer.
  const auto passes = [&](double tried, int trials) {
    return search.measure(tried, trials).target_met != false;
  };
  double rate = highest_passing_rate(capacity, [&](double tried) { return passes(tried, 1); });
  for (int retreat = 0; !passes(rate, repeats) && retreat < most_reductions; ++retreat) {
    rate *= 0.9;
  }
  return rate;
}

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

void search_rates(const run_context& context, const std::vector<std::size_t>& points) {
  for (const std::size_t index : points) {
    const point& wanted = context.results().points[index];
    const auto tenant = wanted.scenario.tenant_seeking_rate();
    if (!tenant || wanted.refusal || wanted.found_rate) {
      continue;
    }
    rate_searcher search{context, wanted, *tenant};
    try {
      context.journal.add(rate_record(index, confirmed_rate(search, wanted.repeats)));
      for (const trial& each : search.last_trials()) {
        context.journal.add(trial_record(index, each));
      }
    } catch (const trial_failure& failure) {
      print_message(fmt::format("context.launcher: a trial failed: {}", failure.what()));
      context.journal.add(trial_record(index, {.error = failure.what()}));
    }
  }
}

}  // namespace cotenant::launcher
