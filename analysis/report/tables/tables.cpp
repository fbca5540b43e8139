#include "analysis/report/tables/tables.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/places.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/report/tables/cells.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"
#include "analysis/statistics/scaling.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

using row = std::vector<std::string>;

// The most values across a pivot. With more, it is wider than a page.
constexpr std::size_t most_pivot_columns = 6;

std::string qps_cell(const point_summary& summary, const tenant_summary& stats) {
  return summary.measured() ? estimate_text(stats.qps) : std::string{name_of(summary.status)};
}

/// The speed-up and efficiency columns, for tables whose main axis has them.
class scaling_columns {
 public:
  explicit scaling_columns(const analysis::report& report)
      : points_(&report.scaling), axis_(main_axis(report.design)) {
    for (const point_scaling& point : report.scaling) {
      for (const scaling_step& step : point.tenants) {
        speed_up_ |= step.is_supported;
        efficiency_ |= step.is_supported && step.efficiency;
        levels_off_ |= step.levels_off;
      }
    }
    by_score_ = std::ranges::any_of(report.points, [](const point_summary& each) {
      return std::ranges::any_of(each.tenants, &tenant_summary::goes_by_score);
    });
  }

  void add_headings(table& to, const std::string& banner) const {
    if (speed_up_) {
      to.columns.push_back({.heading = "speed-up", .banner = banner});
    }
    if (efficiency_) {
      to.columns.push_back({.heading = "efficiency", .banner = banner});
    }
  }

  void add_cells(row& to, std::optional<std::size_t> point, std::size_t tenant = 0) const {
    const scaling_step step = point ? points_->at(*point).tenants.at(tenant) : scaling_step{};
    if (speed_up_) {
      to.push_back(
          fmt::format("{}{}", step.levels_off ? "† " : "",
                      step.is_supported ? fmt::format("{:.2f}", step.speedup.value_or(0)) : "-"));
    }
    if (efficiency_) {
      to.push_back(percent_text(step.is_supported ? step.efficiency : std::nullopt));
    }
  }

  void add_notes(table& to) const {
    if (speed_up_ && by_score_) {
      to.notes.emplace_back("Where a program has a score, the speed-up is of its total score.");
    }
    if (levels_off_ && speed_up_) {
      to.notes.push_back(fmt::format("† From here on, raising {} gains {} at most.", axis_->name,
                                     percent_text(worthwhile_gain)));
    }
  }

 private:
  const std::vector<point_scaling>* points_;
  const dimension* axis_;
  bool speed_up_ = false;
  bool efficiency_ = false;
  bool levels_off_ = false;
  bool by_score_ = false;
};

/// The heading of an arm's columns. A number is led by its setting's name, and a word stands alone.
std::string arm_heading(const dimension& across, const std::string& arm) {
  const bool is_number = arm.find_first_of("0123456789") == 0 && across.name != case_dimension &&
                         across.name != run_dimension;
  return is_number ? across.name + " " + arm : arm;
}

bool has_pivot(const analysis::report& report) {
  const analysis::design& design = report.design;
  const dimension* const across = cross_axis(design);
  return across != nullptr && across->distinct(design.points).size() <= most_pivot_columns &&
         std::ranges::all_of(design.points, [&](std::size_t index) {
           return report.points[index].tenants.size() == 1 &&
                  !report.points[index].scenario().tenants.front().settings.fixed_rate();
         });
}

}  // namespace

table point_table(const analysis::report& report) {
  const analysis::design& design = report.design;
  const bool with_tenants = std::ranges::any_of(
      design.points, [&](std::size_t index) { return report.points[index].tenants.size() > 1; });
  const bool with_scaling = !has_pivot(report);
  const scaling_columns scaling{report};

  table result{.caption = "Every point"};
  add_label_columns(result, design);
  if (with_tenants) {
    result.columns.push_back({"tenant", false});
  }
  result.columns.push_back(column_of("qps"));
  if (with_scaling) {
    scaling.add_headings(result, "");
    scaling.add_notes(result);
  }
  auto listed = figure_table() | std::views::filter(&figure_spec::in_main_table);
  for (const figure_spec& figure : listed) {
    result.columns.push_back(column_of(figure.key));
  }
  const bool with_limits = std::ranges::any_of(
      report.source->runs, [](const run_header& run) { return !run.probes.empty(); });
  if (with_limits) {
    result.columns.push_back({"limited by", false});
    if (std::ranges::any_of(design.points, [&](std::size_t index) {
          return std::ranges::any_of(report.findings[index],
                                     [](const finding& each) { return each.share.has_value(); });
        })) {
      result.notes.emplace_back(
          "A limit's percentage is how full that resource is, or how much of the time that cause "
          "takes.");
    }
  }

  for (const std::size_t index : design.points) {
    const point_summary& summary = report.points[index];
    for (std::size_t tenant = 0; const tenant_summary& stats : summary.tenants) {
      row& cells = add_labelled_row(result, design, index);
      if (with_tenants) {
        cells.push_back(summary.scenario().tenants[tenant].name);
      }
      cells.push_back(qps_cell(summary, stats));
      if (with_scaling) {
        scaling.add_cells(cells, index, tenant);
      }
      for (const figure_spec& figure : listed) {
        cells.push_back(figure_text(figure, figure.read(report.subject(index, tenant))));
      }
      if (with_limits) {
        cells.push_back(limit_text(report.findings[index], tenant));
      }
      ++tenant;
    }
  }
  return result;
}

std::optional<table> pivot_table(const analysis::report& report) {
  const analysis::design& design = report.design;
  if (!has_pivot(report)) {
    return std::nullopt;
  }
  const dimension* const across = cross_axis(design);
  const dimension* const down = main_axis(design);
  const auto arms = across->distinct(design.points);

  std::vector<const dimension*> labels;
  for (const dimension& each : design.varying) {
    if (&each != across && &each != down) {
      labels.push_back(&each);
    }
  }
  labels.push_back(down);

  const scaling_columns scaling{report};
  table result{.caption = fmt::format("Total QPS by {} and {}", down->name, across->name)};
  for (const dimension* each : labels) {
    result.columns.push_back({each->name, false});
  }
  for (const auto& arm : arms) {
    const std::string banner = arm_heading(*across, arm);
    result.columns.push_back({.heading = "QPS ± 95%", .banner = banner});
    scaling.add_headings(result, banner);
  }
  scaling.add_notes(result);

  for (const auto& panel : design.subsets({across->name, down->name})) {
    std::map<std::pair<std::string, std::string>, std::size_t> by_place;
    for (const std::size_t index : panel) {
      by_place.emplace(std::pair{down->values[index], across->values[index]}, index);
    }
    for (const auto& step : down->distinct(panel)) {
      row& cells = result.rows.emplace_back(
          mapped(labels, [&](const dimension* each) { return each->values[panel.front()]; }));
      cells.back() = step;
      for (const auto& arm : arms) {
        const auto found = by_place.find({step, arm});
        const auto point = found == by_place.end() ? std::nullopt : std::optional{found->second};
        cells.push_back(point ? qps_cell(report.points[*point], report.points[*point].total) : "-");
        scaling.add_cells(cells, point);
      }
    }
  }
  return result;
}

arm_names arms_of(const analysis::report& report, const comparison& compared) {
  const std::size_t baseline = compared.request.baseline;
  const std::size_t candidate = compared.request.candidate;
  std::vector<std::string> from;
  std::vector<std::string> to;
  std::vector<std::string> where;
  const auto is_common = [&](const dimension& each) {
    return each.values[baseline] == each.values[candidate];
  };
  for (const dimension& each : report.design.varying) {
    if (is_common(each)) {
      where.push_back(named_value(each, candidate));

    } else {
      from.push_back(named_value(each, baseline));
      to.push_back(named_value(each, candidate));
    }
  }
  if (const auto& tenants = report.points[candidate].scenario().tenants; tenants.size() > 1) {
    where.push_back("tenant " + tenants[compared.tenant].name);
  }
  return {.baseline = joined(from, ", "),
          .candidate = joined(to, ", "),
          .where = joined(where, ", "),
          .place = point_text(report.design, candidate, is_common)};
}

table comparison_table(const analysis::report& report) {
  const comparison_request& first = report.comparisons.front().request;
  table result{.caption = "Comparisons",
               .columns = {{"at", false},
                           {"candidate", false},
                           {"baseline", false},
                           {"metric", false},
                           {"ratio [95%]"},
                           {"verdict", false},
                           {"also changed", false}}};
  std::set<std::string> details;
  for (const comparison& each : report.comparisons) {
    const arm_names arms = arms_of(report, each);
    std::string outcome{each.ratio ? each.outcome_name() : "not measured"};
    if (!each.ratio &&
        each.metric->read(report.subject(each.request.baseline, each.tenant)).value == 0.0 &&
        report.points[each.request.candidate].measured()) {
      outcome = "none: the baseline is 0";
    }
    if (each.lower_bound) {
      outcome = "none: a lower bound";
    }
    if (each.repeats_needed) {
      outcome += fmt::format(" (needs about {} repeats)", *each.repeats_needed);
    }
    std::vector<std::string> changed;
    for (const side_effect& effect : each.also_changed) {
      changed.push_back(effect.name);
      if (details.insert(text_of(effect.detail)).second) {
        result.notes.push_back(fmt::format("Also changed: {}.", text_of(effect.detail)));
      }
    }
    result.rows.push_back(
        {arms.where, arms.candidate, arms.baseline, std::string{each.metric->name()},
         ratio_text(each.ratio, each.ratio_ci95), outcome, joined(changed, ", ")});
  }
  result.notes.push_back(fmt::format(
      "The ratio is candidate / baseline; same means within {:g}%.{}", first.margin * 100,
      std::ranges::count_if(report.comparisons,
                            [](const comparison& each) { return each.ratio_ci95.has_value(); }) > 1
          ? " The intervals are widened so that all of them hold together."
          : ""));
  if (std::ranges::any_of(report.comparisons, &comparison::paired)) {
    result.notes.emplace_back("Arms that had the same arrivals are compared in pairs of trials.");
  }
  if (report.source->paired) {
    result.notes.emplace_back(
        report.source->fewest_runs_compared > 1
            ? "Each file is one sample, so the intervals include the variation between runs."
            : "With one file on a side, the intervals cannot show the variation between runs. Give "
              "several: compare OLD... --new NEW...");
  }
  return result;
}

}  // namespace cotenant::analysis
