#include "analysis/statistics/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "analysis/lists.hpp"

namespace cotenant::analysis {
namespace {

/// The varying setting, other than `except`, with the highest rank above 0. Resources go first, and
/// then settings of all tenants before any tenant's own. Null if there is none.
const dimension* highest_ranked(const analysis::design& design, int axis_traits::* rank,
                                const dimension* except = nullptr) {
  const auto order_of = [&](const dimension& each) {
    return std::tuple{each.spec->axis.sets_load, each.resource() != resource_kind::none,
                      each.tenant.empty(), each.spec->axis.*rank};
  };
  const dimension* best = nullptr;
  for (const dimension& each : design.varying) {
    if (each.spec != nullptr && each.spec->axis.*rank > 0 && &each != except &&
        (best == nullptr || order_of(each) > order_of(*best))) {
      best = &each;
    }
  }
  return best;
}

std::optional<double> amount_of(const dimension& axis, const point_summary& summary,
                                std::size_t index, std::size_t tenant) {
  // Units are asked for in shares and rounded, so only the worker knows how many it had.
  if (axis.spec->name == "cus") {
    return summary.worker_of(tenant)->cus.granted;
  }
  const std::string& text = axis.values[index];
  return text.find_first_not_of("0123456789") == std::string::npos
             ? std::optional{parse_number(text)}
             : std::nullopt;
}

struct series_point {
  double amount;
  estimate speed;
  std::size_t point;
  scaling_step* step;
};

/// The interval of the second's speed over the first's. Without one, it could be anything.
interval gain_between(const series_point& from, const series_point& to) {
  return ratio_interval(from.speed, to.speed, 1).value_or(interval{.low = 0, .high = HUGE_VAL});
}

void mark_shape(std::span<const series_point> series) {
  const auto mean = [](const series_point& each) { return each.speed.mean; };
  const double highest = mean(std::ranges::max(series, {}, mean));
  const auto knee = std::ranges::find_if(series, [&](const series_point& each) {
    return mean(each) * (1 + worthwhile_gain) >= highest;
  });
  const std::span later{knee + 1, series.end()};
  const bool has_risen = std::all_of(series.begin(), knee, [&](const series_point& each) {
    return gain_between(each, *knee).low > 1;
  });
  if (later.empty()) {
    knee->step->still_rising = has_risen;
    return;
  }
  const double lowest = mean(std::ranges::min(later, {}, mean));
  const series_point& bottom = *std::ranges::find_if(later, [&](const series_point& each) {
    return mean(each) <= lowest * (1 + worthwhile_gain);
  });
  if (const double fall = 1 - (mean(bottom) / mean(*knee)); fall > 2 * worthwhile_gain) {
    if (gain_between(*knee, bottom).high < 1 - worthwhile_gain) {
      knee->step->falls_to = bottom.point;
      knee->step->fall = fall;
    }
    return;
  }
  const auto gains_little = [&](const series_point& each) {
    return gain_between(*knee, each).high <= 1 + worthwhile_gain;
  };
  knee->step->levels_off =
      has_risen && knee->amount < series.back().amount && std::ranges::all_of(later, gains_little);
}

void scale_series(std::vector<series_point> series, bool with_efficiency) {
  std::ranges::stable_sort(series, {}, &series_point::amount);
  if (series.size() < 2 || series.front().speed.mean <= 0) {
    return;
  }
  const series_point& first = series.front();
  for (const series_point& each : series) {
    const double speedup = each.speed.mean / first.speed.mean;
    each.step->speedup = speedup;
    if (with_efficiency) {
      each.step->efficiency = speedup * first.amount / each.amount;
    }
    if (&each != &first) {
      each.step->speedup_ci95 = ratio_interval(first.speed, each.speed, 1);
      each.step->is_supported = gain_between(first, each).high <= speedup * (1 + rough_interval);
      first.step->is_supported |= each.step->is_supported;
    }
  }
  mark_shape(series);
}

/// Null at a fixed rate.
std::optional<estimate> capacity_of(const tenant_summary& figures,
                                    const tenant_settings& settings) {
  if (settings.rate.rule == rate_rule::most) {
    return figures.rate_samples.estimate();
  }
  return settings.paced() ? std::nullopt : figures.speeds().estimate();
}

/// For points that differ only along the axis.
void scale_subset(const dimension& axis, const std::vector<std::size_t>& subset,
                  std::span<const point_summary> points, std::vector<point_scaling>& all) {
  // A series for each tenant by its name, and one without a name for `overall`.
  std::map<std::string, std::vector<series_point>> series;
  const auto add = [&](const std::string& name, std::size_t index, std::size_t tenant,
                       const tenant_summary& figures, scaling_step& step) {
    const auto speed = capacity_of(figures, points[index].scenario().tenants[tenant].settings);
    if (!speed || (axis.spec->name == "procs" && figures.ranks &&
                   figures.ranks->profile.work_grows_with_ranks)) {
      return;
    }
    if (const auto amount = amount_of(axis, points[index], index, tenant)) {
      series[name].push_back({*amount, *speed, index, &step});
    }
  };
  for (const std::size_t index : subset) {
    const point_summary& summary = points[index];
    for (std::size_t tenant = 0; const model::tenant& each : summary.scenario().tenants) {
      if (axis.tenant.empty() || axis.tenant == each.name) {
        add(each.name, index, tenant, summary.tenants[tenant], all[index].tenants[tenant]);
      }
      ++tenant;
    }
    if (const tenant_summary* const overall = scaled_tenant(axis, summary)) {
      add("", index, summary.scenario().tenant_named(axis.tenant).value_or(0), *overall,
          all[index].overall);
    }
  }
  for (auto& entry : series) {
    scale_series(std::move(entry.second), axis.resource() == resource_kind::proportional);
  }
}

}  // namespace

const dimension* main_axis(const analysis::design& design) {
  if (const dimension* const ranked = highest_ranked(design, &axis_traits::down_rank)) {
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
  if (const dimension* const ranked = highest_ranked(design, &axis_traits::across_rank, down)) {
    return ranked;
  }
  const auto narrowest = std::ranges::min_element(design.varying, {}, [&](const dimension& each) {
    return std::pair{&each == down, each.distinct(design.points).size()};
  });
  return design.varying.size() < 2 ? nullptr : &*narrowest;
}

const tenant_summary* scaled_tenant(const dimension& axis, const point_summary& summary) {
  if (axis.tenant.empty()) {
    return &summary.total;
  }
  const auto tenant = summary.scenario().tenant_named(axis.tenant);
  return tenant ? &summary.tenants[*tenant] : nullptr;
}

std::vector<point_scaling> scaling_of(const analysis::design& design,
                                      std::span<const point_summary> points) {
  auto all = mapped(points, [](const point_summary& each) {
    return point_scaling{.tenants = std::vector<scaling_step>(each.tenants.size())};
  });
  const dimension* const axis = main_axis(design);
  if (axis == nullptr || axis->resource() == resource_kind::none) {
    return all;
  }
  for (const auto& subset : design.subsets({axis->name})) {
    scale_subset(*axis, subset, points, all);
  }
  return all;
}

}  // namespace cotenant::analysis
