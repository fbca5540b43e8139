#include "analysis/verdicts/overload.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/statistics.hpp"

namespace cotenant::analysis {

namespace {

/// What some of a tenant's workers were given and did, summed over the trials.
struct queue_totals {
  service_record service;
  double expected_arrivals = 0;
  double seconds = 0;
  double shortfall = 0;  ///< Arrivals less completions.
  double servers = 0;

  [[nodiscard]] double mean_service_s() const {
    return service.sum_s / static_cast<double>(service.count);
  }
  [[nodiscard]] double utilisation() const {
    return expected_arrivals / seconds * mean_service_s() / servers;
  }
  /// The variance of the service times over their squared mean.
  [[nodiscard]] double relative_variance() const {
    return std::max((service.sum_of_squares / service.sum_s / mean_service_s()) - 1, 0.0);
  }
  /// With fewer queries, their spread is unknown.
  [[nodiscard]] bool knows_service() const {
    return servers > 0 && service.count >= 10 && service.sum_s > 0;
  }
};

queue_totals totals_of(std::span<const loaded_trial> trials, std::size_t first, std::size_t count,
                       std::optional<int> in_flight) {
  queue_totals totals{.servers = static_cast<double>(count) * in_flight.value_or(0)};
  for (const loaded_trial& each : trials) {
    totals.seconds += each.window_s;
    for (const worker_result& worker : each.workers.subspan(first, count)) {
      totals.service.count += worker.service.count;
      totals.service.sum_s += worker.service.sum_s;
      totals.service.sum_of_squares += worker.service.sum_of_squares;
      totals.expected_arrivals +=
          each.rate * each.window_s / static_cast<double>(each.workers.size());
      totals.shortfall += static_cast<double>(worker.latency.count() +
                                              (worker.errors ? worker.errors->timed_out : 0)) -
                          worker.queries;
    }
  }
  return totals;
}

/// Whether the workers fell behind, and their queries take too long for the rate by more than
/// noise.
bool lacks_capacity(const queue_totals& queue, std::size_t tests) {
  if (!queue.knows_service() || queue.shortfall <= 0) {
    return false;
  }
  const auto count = static_cast<double>(queue.service.count);
  const double error = t_factor(count - 1, 0.1 / static_cast<double>(tests)) *
                       std::sqrt(queue.relative_variance() / count);
  return queue.utilisation() * (1 - error) > 1;
}

/// Whether the backlog grew by more than a stable queue's would. This test needs no service times,
/// and finds what they miss, such as time lost between queries.
bool backlog_grew(const queue_totals& all, double trials, double queues) {
  // A queue at 90% load holds about 10 queries, give or take 13 between two moments. Over a short
  // window it cannot wander that far. More trials reduce the noise, but not that first backlog.
  const double wander = 0.6 * std::sqrt(2 * all.expected_arrivals / trials / queues);
  const double noise = 2 * std::min(wander, 13.0) * std::sqrt(queues / trials);
  return all.shortfall / trials > (queues * std::min(wander, 10.0)) + noise;
}

}  // namespace

load_judgement judge_load(std::span<const loaded_trial> trials, const tenant_settings& settings,
                          std::optional<int> in_flight) {
  const std::size_t workers = trials.front().workers.size();
  const bool shared = settings.dispatch == dispatch_mode::shared;
  const std::size_t queues = shared ? 1 : workers;
  const queue_totals all = totals_of(trials, 0, workers, in_flight);
  // A stall leaves a backlog too, but only overload leaves one all the time.
  const bool backlogged = std::ranges::any_of(trials, [&](const loaded_trial& each) {
    return shared && in_flight ? std::ranges::all_of(each.workers, &worker_result::backlogged)
                               : std::ranges::any_of(each.workers, &worker_result::backlogged);
  });

  load_judgement judged{.overloaded =
                            lacks_capacity(all, 1) ||
                            (backlogged && backlog_grew(all, static_cast<double>(trials.size()),
                                                        static_cast<double>(queues)))};
  if (queues > 1) {
    for (std::size_t worker = 0; worker < workers; ++worker) {
      judged.overloaded |= lacks_capacity(totals_of(trials, worker, 1, in_flight), 2 * queues);
    }
  }

  if (all.knows_service()) {
    const double load = all.utilisation();
    judged.utilisation = load;
    judged.service_ms = 1e3 * all.mean_service_s();
    if (load < 1) {
      // The relaxation time of a queue in heavy traffic.
      const double variability = (settings.has_random_arrivals() ? 1 : 0) + all.relative_variance();
      judged.settling_s = load * variability * all.mean_service_s() * static_cast<double>(queues) /
                          all.servers / ((1 - load) * (1 - load));
    }
  }
  return judged;
}

}  // namespace cotenant::analysis
