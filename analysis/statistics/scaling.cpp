#include "analysis/statistics/scaling.hpp"

#include <algorithm>
#include <array>

namespace cotenant {
namespace {

// In the order in which they make the better main axis.
constexpr auto resources =
    names("procs", "cus", "streams", "hw-queues", "slices", "inflight", "mps-percent");

std::optional<double> amount_of(const dimension& axis, const point_summary& summary,
                                std::size_t index) {
  if (!summary.total.qps) {
    return std::nullopt;
  }
  if (axis.name == "cus") {
    return summary.workers.front().sample->cus.granted;
  }
  const std::string& text = axis.values[index];
  return text.find_first_not_of("0123456789") == std::string::npos
             ? std::optional{parse_number(text)}
             : std::nullopt;
}

struct rung {
  double amount;
  double qps;
  std::size_t point;
  bool rough;
};

void scale_series(std::vector<scaling_step>& steps, std::vector<rung> series,
                  bool with_efficiency) {
  std::ranges::stable_sort(series, {}, &rung::amount);
  if (series.size() < 2 || series.front().qps <= 0) {
    return;
  }
  for (const rung& each : series) {
    const double speed_up = each.qps / series.front().qps;
    steps[each.point].speed_up = speed_up;
    if (with_efficiency) {
      steps[each.point].efficiency = speed_up * series.front().amount / each.amount;
    }
  }
  if (std::ranges::any_of(series, &rung::rough)) {
    return;
  }
  steps[series.back().point].still_rising = true;
  for (auto each = series.begin(); each->amount < series.back().amount; ++each) {
    if (std::none_of(each + 1, series.end(), [&](const rung& later) {
          return later.qps > each->qps * (1 + worthwhile_gain);
        })) {
      steps[each->point].levels_off = true;
      steps[series.back().point].still_rising = false;
      const rung& worst = *std::ranges::min_element(each, series.end(), {}, &rung::qps);
      if (worst.qps < each->qps * (1 - (2 * worthwhile_gain))) {
        steps[each->point].falls_to = worst.point;
      }
      return;
    }
  }
}

}  // namespace

bool is_resource(std::string_view dimension_name) {
  return std::ranges::find(resources, dimension_name) != resources.end();
}

const dimension* main_axis(const design& shape) {
  for (const auto name : resources) {
    if (const auto* found = shape.find(name)) {
      return found;
    }
  }
  for (const auto* name : {"size", "intensity", "kernels"}) {
    if (const auto* found = shape.find(name)) {
      return found;
    }
  }
  return shape.varying.empty() ? nullptr : shape.varying.data();
}

const dimension* cross_axis(const design& shape) {
  const dimension* const down = main_axis(shape);
  for (const auto name : names(run_dimension, case_dimension, "stream-kind", "sharing")) {
    if (const auto* found = shape.find(name); found != nullptr && found != down) {
      return found;
    }
  }
  const dimension* narrowest = nullptr;
  for (const dimension& each : shape.varying) {
    if (&each != down && (narrowest == nullptr || each.distinct(shape.points).size() <
                                                      narrowest->distinct(shape.points).size())) {
      narrowest = &each;
    }
  }
  return narrowest;
}

std::vector<scaling_step> scaling_of(const report& analysed) {
  const dimension* const axis = main_axis(analysed.shape);
  if (axis == nullptr || !is_resource(axis->name)) {
    return {};
  }
  std::vector<scaling_step> steps(analysed.points.size());
  for (const auto& group : analysed.shape.groups({axis->name})) {
    std::vector<rung> series;
    for (const std::size_t index : group) {
      const point_summary& summary = analysed.points[index];
      if (const auto amount = amount_of(*axis, summary, index); amount && summary.total.qps) {
        series.push_back({*amount, summary.total.qps->mean, index,
                          summary.total.qps->wider_than(rough_interval)});
      }
    }
    scale_series(steps, std::move(series), axis->name == "procs" || axis->name == "cus");
  }
  return steps;
}

}  // namespace cotenant
