#include "analysis/report/tables/tables.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/places.hpp"
#include "analysis/report/tables/cells.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"
#include "analysis/statistics/scaling.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

// The most values across a pivot. With more, it is wider than a page.
constexpr std::size_t most_pivot_columns = 6;

std::string qps_cell(const point_summary& summary, const tenant_summary& stats) {
  return summary.measured() ? throughput_cell(stats, stats.qps)
                            : std::string{name_of(summary.status)};
}

bool any_step(const analysis::report& report, bool scaling_step::* holds) {
  return std::ranges::any_of(report.scaling, [&](const point_scaling& point) {
    return std::ranges::any_of(point.tenants, holds);
  });
}

/// The speed-up and the efficiency, for tables whose main axis has them.
table_row scaling_cells(const scaling_step& step, const std::string& banner = "") {
  const std::string speedup =
      step.is_supported ? fmt::format("{:.2f}", step.speedup.value_or(0)) : "-";
  return {{"speed-up", (step.levels_off ? "† " : "") + speedup, banner},
          {"efficiency", percent_text(step.is_supported ? step.efficiency : std::nullopt), banner}};
}

void add_scaling_notes(table& to, const analysis::report& report) {
  if (std::ranges::any_of(report.points, [](const point_summary& each) {
        return std::ranges::any_of(each.tenants, &tenant_summary::goes_by_score);
      })) {
    to.notes.emplace_back("Where a program has a score, the speed-up is of its total score.");
  }
  if (any_step(report, &scaling_step::levels_off)) {
    to.notes.push_back(fmt::format("† From here on, raising {} gains {} at most.",
                                   main_axis(report.design)->name, percent_text(worthwhile_gain)));
  }
}

/// "link-saturated (94%)": a finding, and its share of the time or of its ceiling.
std::string limit_text(const finding& limit) {
  return limit.share ? fmt::format("{} ({})", name_of(limit.kind), percent_text(limit.share))
                     : std::string{name_of(limit.kind)};
}

/// The heading of an arm's columns. A number is led by its setting's name, and a word stands alone.
std::string arm_heading(const dimension& across, const std::string& arm) {
  const bool is_number = arm.find_first_of("0123456789") == 0 && !across.has_names();
  return is_number ? across.name + " " + arm : arm;
}

/// Dashes for an arm that lacks the point.
table_row arm_cells(const analysis::report& report, std::optional<std::size_t> point,
                    const std::string& banner, bool with_scaling) {
  table_row cells{{"QPS ± 95%",
                   point ? qps_cell(report.points[*point], report.points[*point].total) : "-",
                   banner}};
  if (with_scaling) {
    cells.push_back(
        scaling_cells(point ? report.scaling[*point].tenants.at(0) : scaling_step{}, banner)
            .front());
  }
  return cells;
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
  const bool with_scaling = any_step(report, &scaling_step::is_supported);
  const bool with_limits = std::ranges::any_of(
      report.source->runs, [](const run_header& run) { return !run.probes.empty(); });
  bool has_shares = false;
  table result{.caption = "Every point"};
  for (const tenant_row& of : tenants_at(report, report.design.points)) {
    table_row cells{{heading_of(figure_named("qps")), qps_cell(of.point, of.summary())}};
    if (with_scaling) {
      append(cells, scaling_cells(*of.step));
    }
    for (const figure_spec& figure :
         figure_table() | std::views::filter(&figure_spec::in_main_table)) {
      cells.push_back({heading_of(figure), figure_text(figure, figure.read(of))});
    }
    const auto& findings = report.findings[of.point_index];
    const finding* const limit = main_finding(findings, of.tenant_index);
    cells.push_back(
        text_cell("limited by", with_limits && limit != nullptr ? limit_text(*limit) : "-"));
    has_shares |=
        std::ranges::any_of(findings, [](const finding& each) { return each.share.has_value(); });
    add_row(result, of.labels, cells);
  }
  if (with_scaling) {
    add_scaling_notes(result, report);
  }
  if (with_limits && has_shares) {
    result.notes.emplace_back(
        "A limit's percentage is how full that resource is, or how much of the time that cause "
        "takes.");
  }
  return result;
}

table pivot_table(const analysis::report& report) {
  if (!has_pivot(report)) {
    return {};
  }
  const analysis::design& design = report.design;
  const dimension& across = *cross_axis(design);
  const dimension& down = *main_axis(design);
  const auto arms = across.distinct(design.points);
  const bool with_scaling = any_step(report, &scaling_step::is_supported);
  table result{.caption = fmt::format("Total QPS by {} and {}", down.name, across.name)};
  for (const auto& panel : design.subsets({across.name, down.name})) {
    std::map<std::pair<std::string, std::string>, std::size_t> by_place;
    for (const std::size_t index : panel) {
      by_place.emplace(std::pair{down.values[index], across.values[index]}, index);
    }
    const table_row labels = filtered(labels_of(design, panel.front()), [&](const cell& each) {
      return each.heading != across.name && each.heading != down.name;
    });
    for (const auto& step : down.distinct(panel)) {
      table_row cells{text_cell(down.name, step)};
      for (const auto& arm : arms) {
        const auto found = by_place.find({step, arm});
        const auto point = found == by_place.end() ? std::nullopt : std::optional{found->second};
        append(cells, arm_cells(report, point, arm_heading(across, arm), with_scaling));
      }
      add_row(result, labels, cells);
    }
  }
  if (with_scaling) {
    add_scaling_notes(result, report);
  }
  return result;
}

arm_names arms_of(const analysis::report& report, const comparison& compared) {
  const std::size_t baseline = compared.request.baseline;
  const std::size_t candidate = compared.request.candidate;
  const analysis::design& design = report.design;
  const auto is_common = [&](const dimension& each) {
    return each.values[baseline] == each.values[candidate];
  };
  std::string where = design.label_by(candidate, is_common);
  if (const auto& tenants = report.points[candidate].scenario().tenants; tenants.size() > 1) {
    where += (where.empty() ? "tenant " : ", tenant ") + tenants[compared.tenant].name;
  }
  return {.baseline = design.label_by(baseline, std::not_fn(is_common)),
          .candidate = design.label_by(candidate, std::not_fn(is_common)),
          .where = where,
          .place = point_text(design, candidate, is_common)};
}

table comparison_table(const analysis::report& report) {
  if (report.comparisons.empty()) {
    return {};
  }
  const comparison_request& first = report.comparisons.front().request;
  table result{.caption = "Comparisons"};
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
    for (const side_effect& effect : each.also_changed) {
      if (details.insert(text_of(effect.detail)).second) {
        result.notes.push_back(fmt::format("Also changed: {}.", text_of(effect.detail)));
      }
    }
    add_row(
        result,
        {text_cell("at", arms.where), text_cell("candidate", arms.candidate),
         text_cell("baseline", arms.baseline)},
        {text_cell("metric", each.metric->name()),
         {"ratio [95%]", ratio_text(each.ratio, each.ratio_ci95)},
         text_cell("verdict", outcome),
         text_cell("also changed", joined(mapped(each.also_changed, &side_effect::name), ", "))});
  }
  result.notes.push_back(fmt::format(
      "The ratio is candidate / baseline; same means within {:g}%.{}", first.margin * 100,
      !report.is_all_predicted() && std::ranges::count_if(report.comparisons,
                                                          [](const comparison& each) {
                                                            return each.ratio_ci95.has_value();
                                                          }) > 1
          ? " The intervals are widened so that all of them hold together."
          : ""));
  if (!report.is_all_predicted() && std::ranges::any_of(report.comparisons, &comparison::paired)) {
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
