#include "analysis/runs/checks.hpp"

#include <map>

#include "analysis/figures/figure_spec.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

void add_checks(std::vector<checked_figure>& to, std::size_t index, const figure_subject& predicted,
                const figure_subject& measured) {
  const bool seeks = predicted.settings().rate.rule == rate_rule::most;
  for (const std::string_view key : {seeks ? "max_rate" : "qps", "p99"}) {
    const figure_spec& figure = figure_named(key);
    const figure_value guess = figure.read(predicted);
    const figure_value truth = figure.read(measured);
    // Under `rate max` the two have their p99 at different rates.
    if (guess.value && guess.ci95 && truth.value > 0.0 && !truth.is_lower_bound &&
        (!seeks || key != "p99")) {
      to.push_back({index, predicted.tenant.value_or(0), &figure, *guess.value, *guess.ci95,
                    truth.value.value_or(0)});
    }
  }
}

}  // namespace

std::string twin_key(model::scenario scenario) {
  scenario.common.source = figure_source::measured;
  for (tenant& each : scenario.tenants) {
    each.settings.inputs = {};
  }
  return workloads::identity_without_window(scenario);
}

std::vector<checked_figure> checked_figures(const analysis::design& design,
                                            std::span<const point_summary> points) {
  const auto is_predicted = [&](std::size_t index) { return points[index].is_predicted(); };
  std::vector<checked_figure> all;
  if (std::ranges::none_of(design.points, is_predicted)) {
    return all;
  }
  std::map<std::string, std::size_t> measured;
  for (const std::size_t index : design.points) {
    if (!is_predicted(index)) {
      measured.emplace(twin_key(points[index].scenario()), index);
    }
  }
  for (const std::size_t index : design.points) {
    const auto twin =
        is_predicted(index) ? measured.find(twin_key(points[index].scenario())) : measured.end();
    for (std::size_t tenant = 0; twin != measured.end() && tenant < points[index].tenants.size();
         ++tenant) {
      add_checks(all, index, {points[index], tenant}, {points[twin->second], tenant});
    }
  }
  return all;
}

}  // namespace cotenant::analysis
