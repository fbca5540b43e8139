#include "analysis/statistics/occupancy.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "workloads/catalog.hpp"

namespace cotenant::analysis {

occupancy occupancy_of(const timeline& recorded, const model::scenario& scenario) {
  occupancy result;
  if (recorded.length_ns <= 0) {
    return result;
  }
  std::vector<std::tuple<std::int64_t, std::size_t, int>> edges{{recorded.length_ns, 0, 0}};
  for (const activity& each : recorded.activities) {
    edges.emplace_back(each.start_ns, static_cast<std::size_t>(each.engine), 1);
    edges.emplace_back(each.end_ns, static_cast<std::size_t>(each.engine), -1);
  }
  std::ranges::sort(edges);
  std::array<int, 3> running{};
  std::int64_t previous = 0;
  for (const auto& [time, on, change] : edges) {
    const double share = static_cast<double>(time - std::exchange(previous, time)) /
                         static_cast<double>(recorded.length_ns);
    std::size_t count = 0;
    for (std::size_t each = 0; each < running.size(); ++each) {
      if (running.at(each) > 0) {
        result.busy.at(each) += share;
        ++count;
      }
    }
    result.engines_busy.at(count) += share;
    running.at(on) += change;
  }

  const model::settings settings = scenario.settings_of(0);
  const auto pattern = workloads::query_of(settings).pattern;
  if (!pattern) {
    return result;
  }
  result.in_flight = pattern->in_flight;
  const auto kernels = static_cast<double>(
      std::ranges::count(recorded.activities, engine::kernel, &activity::engine));
  const double queries = kernels / pattern->kernels_per_query();
  // With fewer queries, the unfinished ones at both ends would distort the count.
  constexpr double fewest_queries = 4;
  if (scenario.tenants.size() == 1 && queries >= fewest_queries) {
    result.measured_us = static_cast<double>(recorded.length_ns) / 1e3 / queries;
    result.ideal_us = *result.measured_us * std::ranges::max(result.busy);
  }
  return result;
}

timeline common_stretch(const std::vector<std::vector<activity>>& workers, bool exact) {
  std::int64_t from = 0;
  std::int64_t to = std::numeric_limits<std::int64_t>::max();
  for (const auto& own : workers) {
    if (own.empty()) {
      return {.exact = exact};
    }
    from = std::max(from, std::ranges::min(own, {}, &activity::start_ns).start_ns);
    to = std::min(to, std::ranges::max(own, {}, &activity::start_ns).start_ns);
  }
  timeline common{.exact = exact, .length_ns = std::max<std::int64_t>(to - from, 0)};
  for (int worker = 0; const auto& own : workers) {
    for (const activity& each : own) {
      if (each.end_ns <= from || each.start_ns >= to) {
        continue;
      }
      activity& kept = common.activities.emplace_back(each);
      kept.worker = worker;
      kept.start_ns = std::max(each.start_ns, from) - from;
      kept.end_ns = std::min(each.end_ns, to) - from;
    }
    ++worker;
  }
  return common;
}

}  // namespace cotenant::analysis
