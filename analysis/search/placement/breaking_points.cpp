#include "analysis/search/placement/breaking_points.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace cotenant::analysis {

std::map<std::size_t, breaking_point> breaking_points(plan_judge& judge, const gpu_plan& plan,
                                                      double effort_s) {
  constexpr double most_growth = 100;
  constexpr double most_served_in_overload = 0.98;
  std::map<std::size_t, breaking_point> found;
  std::map<std::size_t, double> holding;  // with the inverse of their last strain
  const gpu_figures planned = judge.figures_of(plan);
  for (std::size_t index = 0; index < planned.seats.size(); ++index) {
    if (judge.asked().services[plan.seats[index].service].rate > 0.0 &&
        planned.seats[index].meets) {
      holding[index] = 1 / planned.seats[index].likely_strain;
      found[index] = {};
    }
  }
  double last_effort_s = 0;
  for (double growth = 1; !holding.empty() && growth < most_growth &&
                          (holding.size() == found.size() || effort_s > 2 * last_effort_s);) {
    const double least_room = std::ranges::min(holding | std::views::values);
    const double next = growth * std::clamp(std::pow(least_room, 0.4), 1.2, 2.0);
    const gpu_figures grown = judge.figures_of(plan, next);
    if (grown.seats.empty()) {
      break;
    }
    effort_s -= last_effort_s = grown.effort_s;
    for (auto& [index, room] : holding) {
      // In a queue the inverse of a latency falls in proportion to the rate.
      const double before = std::exchange(room, 1 / grown.seats[index].likely_strain);
      const double part = room < 1 ? std::max(before - 1, 0.0) / std::max(before - room, 1e-9) : 1;
      found[index] = {std::lerp(growth, next, part), room < 1};
      // A step may go far past what the service can serve, where its latency has no bound.
      if (const double served = grown.seats[index].served_share;
          room < 1 && served < most_served_in_overload) {
        const double capacity = std::max(growth, next * served);
        found[index].growth = std::min(
            found[index].growth, std::lerp(growth, capacity, std::max(1 - (1 / before), 0.0)));
      }
    }
    std::erase_if(holding, [](const auto& each) { return each.second < 1; });
    growth = next;
  }
  return found;
}

}  // namespace cotenant::analysis
