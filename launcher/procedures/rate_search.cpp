#include "launcher/procedures/rate_search.hpp"

#include <fmt/format.h>

#include "analysis/statistics/number_text.hpp"
#include "analysis/statistics/summary.hpp"
#include "launcher/endings.hpp"
#include "launcher/supervision/measurement.hpp"
#include "launcher/system/messages.hpp"
#include "model/results/records.hpp"
#include "model/support/json.hpp"

namespace cotenant {
namespace {

class rate_searcher {
 public:
  rate_searcher(rig& machine, const point& wanted, const machine_info& host, std::size_t tenant,
                bool quiet)
      : machine_(&machine),
        host_(&host),
        attempt_{.whole = wanted.as_run()},
        tenant_(tenant),
        quiet_(quiet) {}

  /// Runs fresh trials at a rate, or in a closed loop. Throws trial_failure.
  group_summary measure(std::optional<double> rate, int repeats) {
    attempt_.whole.tenants[tenant_].values.rate =
        rate ? load_rate{.rule = rate_rule::fixed, .qps = *rate} : load_rate{};
    attempt_.trials.clear();
    if (!quiet_) {
      tell(fmt::format("searching: {}", rate ? rounded_text(rate) + " QPS" : "closed loop"));
    }
    for (int repeat = 0; repeat < repeats; ++repeat) {
      if (const auto& error =
              attempt_.trials.emplace_back(measure_trial(*machine_, attempt_.whole, repeat))
                  .error) {
        throw trial_failure(*error);
      }
    }
    return summarise(attempt_, *host_).tenants[tenant_];
  }

  [[nodiscard]] const std::vector<trial>& last_trials() const { return attempt_.trials; }

 private:
  rig* machine_;
  const machine_info* host_;
  point attempt_;
  std::size_t tenant_;
  bool quiet_;
};

/// The search's single trials are lucky as often as not, so its rate is lowered until all the
/// repeats together meet the target.
double confirmed_rate(rate_searcher& search, int repeats) {
  constexpr int most_retreats = 4;
  const double capacity = search.measure(std::nullopt, 1).qps.value_or(estimate{}).mean;
  // Too few samples to be sure are no miss: a lower rate would only give fewer.
  const auto passes = [&](double tried, int trials) {
    return search.measure(tried, trials).target_met != false;
  };
  double rate = highest_passing_rate(capacity, [&](double tried) { return passes(tried, 1); });
  for (int retreat = 0; !passes(rate, repeats) && retreat < most_retreats; ++retreat) {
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

void search_rates(rig& machine, journal& record, const std::vector<std::size_t>& points,
                  bool quiet) {
  for (const std::size_t index : points) {
    const point& wanted = record.contents().points[index];
    const auto tenant = wanted.whole.tenant_seeking_rate();
    if (!tenant || wanted.refusal || wanted.found_rate) {
      continue;
    }
    rate_searcher search{machine, wanted, record.contents().machine_of(wanted), *tenant, quiet};
    try {
      record.add(rate_record(index, confirmed_rate(search, wanted.repeats)));
      for (const trial& each : search.last_trials()) {
        record.add(trial_record(index, each));
      }
    } catch (const trial_failure& failure) {
      tell(fmt::format("launcher: a trial failed: {}", failure.what()));
      record.add(trial_record(index, {.error = failure.what()}));
    }
  }
}

}  // namespace cotenant
