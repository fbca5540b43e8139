#include "analysis/statistics/scaling.hpp"

#include <algorithm>
#include <array>

namespace cotenant::analysis {
namespace {

/// The varying setting, other than `except`, with the highest rank above 0. Null if there is none.
const dimension* highest_ranked(const analysis::design& design, int setting_spec::* rank,
                                const dimension* except = nullptr) {
  const dimension* best = nullptr;
  for (const dimension& each : design.varying) {
    if (each.spec != nullptr && each.tenant.empty() && &each != except &&
        each.spec->*rank > (best != nullptr ? best->spec->*rank : 0)) {
      best = &each;
    }
  }
  return best;
}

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

struct series_point {
  double amount;
  double qps;
  std::size_t point;
  bool rough;
};

void scale_series(std::vector<scaling_step>& steps, std::vector<series_point> series,
                  bool with_efficiency) {
  std::ranges::stable_sort(series, {}, &series_point::amount);
  if (series.size() < 2 || series.front().qps <= 0) {
    return;
  }
  for (const series_point& each : series) {
    const double speed_up = each.qps / series.front().qps;
    steps[each.point].speed_up = speed_up;
    if (with_efficiency) {
      steps[each.point].efficiency = speed_up * series.front().amount / each.amount;
    }
  }
  if (std::ranges::any_of(series, &series_point::rough)) {
    return;
  }
  steps[series.back().point].still_rising = true;
  for (auto each = series.begin(); each->amount < series.back().amount; ++each) {
    if (std::none_of(each + 1, series.end(), [&](const series_point& later) {
          return later.qps > each->qps * (1 + worthwhile_gain);
        })) {
      steps[each->point].levels_off = true;
      steps[series.back().point].still_rising = false;
      const series_point& worst =
          *std::ranges::min_element(each, series.end(), {}, &series_point::qps);
      if (worst.qps < each->qps * (1 - (2 * worthwhile_gain))) {
        steps[each->point].falls_to = worst.point;
      }
      return;
    }
  }
}

}  // namespace

const dimension* main_axis(const analysis::design& design) {
  if (const dimension* const ranked = highest_ranked(design, &setting_spec::down_rank)) {
    return ranked;
  }
  return design.varying.empty() ? nullptr : design.varying.data();
}

const dimension* cross_axis(const analysis::design& design) {
  const dimension* const down = main_axis(design);
  for (const auto name : names(run_dimension, case_dimension)) {
    if (const auto* found = design.find(name); found != nullptr && found != down) {
      return found;
    }
  }
  if (const dimension* const ranked = highest_ranked(design, &setting_spec::across_rank, down)) {
    return ranked;
  }
  const dimension* narrowest = nullptr;
  for (const dimension& each : design.varying) {
    if (&each != down && (narrowest == nullptr || each.distinct(design.points).size() <
                                                      narrowest->distinct(design.points).size())) {
      narrowest = &each;
    }
  }
  return narrowest;
}

std::vector<scaling_step> scaling_of(const analysis::report& report) {
  const dimension* const axis = main_axis(report.design);
  if (axis == nullptr || axis->resource() == resource_kind::none) {
    return {};
  }
  std::vector<scaling_step> steps(report.points.size());
  for (const auto& group : report.design.groups({axis->name})) {
    std::vector<series_point> series;
    for (const std::size_t index : group) {
      const point_summary& summary = report.points[index];
      if (const auto amount = amount_of(*axis, summary, index); amount && summary.total.qps) {
        series.push_back({*amount, summary.total.qps->mean, index,
                          summary.total.qps->wider_than(rough_interval)});
      }
    }
    scale_series(steps, std::move(series), axis->resource() == resource_kind::proportional);
  }
  return steps;
}

}  // namespace cotenant::analysis
