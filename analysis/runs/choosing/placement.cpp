#include "analysis/runs/choosing/placement.hpp"

#include <algorithm>

#include "analysis/runs/checks.hpp"
#include "analysis/runs/choosing/rating.hpp"

namespace cotenant::analysis {
namespace {

/// How much a point counts against a GPU. Of several parts' measurements the worst stands.
int weight_of(const point_summary& summary) {
  if (!summary.measured()) {
    return summary.status == point_status::failed ? 4 : 0;
  }
  const auto holds = meets_needs(summary);
  return holds ? 3 - (2 * static_cast<int>(*holds)) : 2;
}

gpu_outcome outcome_of(std::size_t place, const model::results& results,
                       std::span<const point_summary> points) {
  std::optional<gpu_outcome> gpu;
  for (const run_header& run : results.runs) {
    if (!run.placement || place >= run.placement->gpus.size()) {
      continue;
    }
    const placed_gpu& own = run.placement->gpus[place];
    gpu = gpu.value_or(gpu_outcome{own, own.point});
    const auto known = gpu->measured_point;
    if (own.measured_point &&
        twin_key(points[own.point].scenario()) == twin_key(points[gpu->point].scenario()) &&
        (!known || weight_of(points[*own.measured_point]) > weight_of(points[*known]))) {
      gpu->measured_point = own.measured_point;
    }
  }
  gpu_outcome found = gpu.value_or(gpu_outcome{});
  const std::size_t last = found.measured_point.value_or(found.point);
  found.shown_point = points[last].measured() ? last : found.point;
  if (points[last].measured() || points[last].status == point_status::failed) {
    found.holds = meets_needs(points[last]);
  }
  return found;
}

}  // namespace

std::optional<double> placement_outcome::cost_of(const std::vector<int>& by_kind) const {
  double cost = 0;
  for (std::size_t kind = 0; kind < by_kind.size(); ++kind) {
    const auto price = decided->kinds[kind].price;
    if (!price) {
      return std::nullopt;
    }
    cost += by_kind[kind] * *price;
  }
  return cost;
}

std::optional<double> placement_outcome::usual_rate(std::span<const point_summary> points,
                                                    const gpu_outcome& gpu,
                                                    std::size_t tenant) const {
  const auto whole = gpu.tenants[tenant].whole_rate;
  const int among = shares.at(points[gpu.point].scenario().tenants[tenant].name);
  return whole ? std::optional{*whole / among} : std::nullopt;
}

std::optional<placement_outcome> placement_outcome_of(const model::results& results,
                                                      std::span<const point_summary> points) {
  const auto placing = std::ranges::find_if(
      results.runs, [](const run_header& run) { return run.placement.has_value(); });
  const auto is_same_run = [&](const run_header& run) {
    return &run == &*placing ||
           (run.part && placing->part && run.part->belongs_with(*placing->part));
  };
  if (placing == results.runs.end() || results.paired ||
      !std::ranges::all_of(results.runs, is_same_run)) {
    return std::nullopt;
  }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the run was found by it
  const fleet_placement& decided = *placing->placement;
  placement_outcome outcome{.decided = &decided, .holds = decided.unplaced.empty()};
  for (std::size_t place = 0; place < decided.gpus.size(); ++place) {
    const gpu_outcome& gpu = outcome.gpus.emplace_back(outcome_of(place, results, points));
    outcome.holds = both_hold(outcome.holds, gpu.holds);
    for (const tenant& each : points[gpu.point].scenario().tenants) {
      ++outcome.shares[each.name];
    }
  }
  for (const gpu_kind& kind : decided.kinds) {
    outcome.counts.push_back(
        static_cast<int>(std::ranges::count(decided.gpus, kind.name, &placed_gpu::kind)));
  }
  return outcome;
}

}  // namespace cotenant::analysis
