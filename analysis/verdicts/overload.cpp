#include "analysis/verdicts/overload.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "analysis/lists.hpp"
#include "analysis/statistics/statistics.hpp"
#include "analysis/verdicts/percentiles.hpp"

namespace cotenant::analysis {
namespace {

/// What some of a tenant's workers were given and did, summed over the trials.
struct queue_totals {
  service_record holdup;
  service_record service;
  double rate = 0;
  double servers = 0;
  double seconds = 0;
  double clustering = 1;

  /// With fewer queries there is no spread to go by.
  [[nodiscard]] bool is_known() const { return holdup.count >= 3 && holdup.sum_s > 0; }
  [[nodiscard]] double load() const { return rate * holdup.mean_s() / servers; }

  /// The share of the time with some query out, if that is clearly less than all of it. A server's
  /// stall counts in the holdup of every request behind it, but here only once.
  [[nodiscard]] std::optional<double> low_busy_share() const {
    constexpr std::uint64_t fewest_queries = 200;
    constexpr double most_share = 0.7;
    const double share = service.sum_s / seconds / servers;
    return holdup.count >= fewest_queries && share > 0 && share < most_share ? std::optional{share}
                                                                             : std::nullopt;
  }

  /// The variance of the holdups over their squared mean.
  [[nodiscard]] double relative_variance() const {
    return std::max((holdup.sum_of_squares / holdup.sum_s / holdup.mean_s()) - 1, 0.0);
  }

  /// Bounds on the load, from `weight` times the queries, which hold for all of so many tests.
  [[nodiscard]] interval load_bounds(double weight = 1, std::size_t tests = 1) const {
    if (!is_known()) {
      return {.low = 0, .high = HUGE_VAL};
    }
    const double count = weight * static_cast<double>(holdup.count);
    // A few holdups may agree by chance.
    const double variance = std::max(relative_variance() * clustering, 1 / std::sqrt(count));
    const double error = t_factor(count - 1, error_of_a_look / static_cast<double>(tests)) *
                         std::sqrt(variance / count);
    return {.low = load() / std::exp(error), .high = load() * std::exp(error)};
  }
};

queue_totals totals_of(std::span<const loaded_trial> trials, std::size_t first, std::size_t count,
                       int in_flight) {
  const double seconds = sum_of(trials, [](const loaded_trial& each) { return each.window_s; });
  queue_totals totals{
      .servers = static_cast<double>(count) * in_flight, .seconds = seconds, .clustering = 0};
  for (const loaded_trial& each : trials) {
    const double weight = each.window_s / seconds;
    totals.clustering += weight * each.course.holdup_clustering;
    for (const worker_result& worker : each.workers.subspan(first, count)) {
      totals.holdup.merge(worker.holdup);
      totals.service.merge(worker.service);
      totals.rate += weight * each.rate / static_cast<double>(each.workers.size());
    }
  }
  return totals;
}

latency_histogram merged(std::span<const loaded_trial> trials, latency_kind kind) {
  latency_histogram all;
  for (const loaded_trial& each : trials) {
    for (const worker_result& worker : each.workers) {
      if (const latency_histogram* const own = worker.latencies(kind)) {
        all.merge(*own);
      }
    }
  }
  return all;
}

/// The number of requests that a server has in flight, by Little's law. Null unless it serves
/// several at once.
std::optional<estimate> crowd_of(std::span<const loaded_trial> trials, double rate) {
  constexpr int parts = 100;
  const latency_histogram latency = merged(trials, latency_kind::whole);
  const auto crowds = mapped(std::views::iota(0, parts), [&](int part) {
    return rate * latency.quantile_ms((part + 0.5) / parts).value_or(0) / 1e3;
  });
  // Even its quickest answers overlap.
  return crowds.front() >= 2 ? estimate_of(crowds) : std::nullopt;
}

std::ptrdiff_t count_with(std::span<const loaded_trial> trials, latency_trend trend) {
  return std::ranges::count(trials, trend,
                            [](const loaded_trial& each) { return each.course.trend; });
}

/// A batching server's batches grow as needed, so its load is near 1 at any rate.
bool has_room_in_batches(std::span<const loaded_trial> trials, const queue_totals& all,
                         bool has_crowd) {
  constexpr double most_batching_load = 1.08;
  if (!all.is_known() ||
      std::ranges::none_of(trials, &course_record::gains_from_crowding, &loaded_trial::course)) {
    return false;
  }
  const bool is_steady =
      count_with(trials, latency_trend::rising) == 0 &&
      (all.load_bounds().low <= 1 || count_with(trials, latency_trend::level) > 0);
  return all.load() < (has_crowd && is_steady ? most_batching_load : 1);
}

/// Whether tokens come as promptly as ever, so that only longer answers can have raised the
/// latency.
bool tokens_keep_pace(std::span<const loaded_trial> trials) {
  constexpr double most_ratio = 3;
  const auto is_even = [&](latency_kind kind) {
    const latency_histogram all = merged(trials, kind);
    return all.quantile_ms(0.9).value_or(HUGE_VAL) < most_ratio * all.quantile_ms(0.1).value_or(0);
  };
  return is_even(latency_kind::first_token) && is_even(latency_kind::token_gap);
}

}  // namespace

load_judgement judge_load(std::span<const loaded_trial> trials, const tenant_settings& settings,
                          std::optional<int> in_flight) {
  const std::size_t workers = trials.front().workers.size();
  const std::size_t queues = settings.dispatch == dispatch_mode::shared ? 1 : workers;
  const queue_totals all = totals_of(trials, 0, workers, in_flight.value_or(1));
  const auto crowd =
      in_flight ? std::nullopt : crowd_of(trials, all.rate / static_cast<double>(queues));

  bool lacks_capacity = all.load_bounds().low > 1;
  bool has_capacity = all.load_bounds().high < 1 || all.low_busy_share() ||
                      has_room_in_batches(trials, all, crowd.has_value());
  for (std::size_t worker = 0; queues > 1 && worker < workers; ++worker) {
    const queue_totals own = totals_of(trials, worker, 1, in_flight.value_or(1));
    lacks_capacity = lacks_capacity || own.load_bounds(1, queues).low > 1;
    has_capacity = has_capacity && (!own.is_known() || own.load() < 1);
  }

  load_judgement judged;
  // A server that is still filling also has a load over 1, but its throughput goes on rising.
  const bool has_backlog = count_with(trials, latency_trend::rising) > 0 &&
                           (!settings.replay || !tokens_keep_pace(trials));
  if (count_with(trials, latency_trend::swamped) > 0 ||
      (lacks_capacity && (in_flight || has_backlog))) {
    judged.keeps_up = false;
  } else if (has_capacity || settings.replay ||
             count_with(trials, latency_trend::level) == std::ssize(trials)) {
    judged.keeps_up = true;
  } else {
    judged.load_evidence_needed =
        std::max(2.0, factor_to_decide([&](double factor) {
                   const interval load = all.load_bounds(factor);
                   return !all.is_known() || load.high < 1 || load.low > 1;
                 }));
  }
  if (!all.is_known()) {
    return judged;
  }
  const double load =
      in_flight ? all.load() : std::min(all.load(), all.low_busy_share().value_or(HUGE_VAL));
  judged.least_capacity = all.rate / load;
  if (in_flight && all.service.count > 0) {
    judged.utilisation = load;
    judged.service_ms = 1e3 * all.service.mean_s();
  }
  // Near full load, a queue takes this many queries to forget its length.
  const double variability = (settings.has_random_arrivals() ? 1 : 0) + all.relative_variance();
  judged.queue_clustering = 1 + (load * variability / std::pow(std::max(1 - load, 0.02), 2));
  if (crowd) {
    // Batches are forgotten sooner: in about twice as many queries as the crowd's variance.
    judged.queue_clustering =
        std::min(judged.queue_clustering, 1 + (2 * (crowd->mean + crowd->variance)));
  }
  return judged;
}

}  // namespace cotenant::analysis
