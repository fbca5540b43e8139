#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>
#include <tuple>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/conclusions.hpp"
#include "analysis/report/answer/places.hpp"
#include "analysis/report/tables/cells.hpp"
#include "analysis/statistics/number_text.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

constexpr double least_collapse = 0.5;
constexpr double least_named_slowdown = 1.25;

/// The shapes of a series, the most important first.
enum class series_shape : std::uint8_t { collapses, falls, flat, levels_off, rises };

/// Series that take the same shape at the same values.
struct like_series {
  std::vector<std::size_t> turning_points;
  std::vector<std::size_t> points;
};

std::optional<series_shape> shape_at(const scaling_step& step) {
  if (step.falls_to) {
    return step.fall >= least_collapse ? series_shape::collapses : series_shape::falls;
  }
  if (step.levels_off) {
    return step.speedup_ci95 ? series_shape::levels_off : series_shape::flat;
  }
  return step.still_rising ? std::optional{series_shape::rises} : std::nullopt;
}

std::string shape_text(const analysis::report& report, const dimension& axis, series_shape shape,
                       const std::vector<std::size_t>& points) {
  const auto step_at = [&](std::size_t index) -> const scaling_step& {
    return report.scaling[index].overall;
  };
  const tenant_summary& stats = *scaled_tenant(axis, report.points[points.front()]);
  const bool is_time = stats.goes_by_score() && !figure_named("score").higher_is_better(stats);
  std::string subject = stats.max_rate ? "the highest rate" : "QPS";
  if (stats.goes_by_score()) {
    subject = is_time ? "the speed" : "the total score";
  }
  if (!axis.tenant.empty()) {
    subject = fmt::format("{}{} of {}", subject == "QPS" ? "the " : "", subject, axis.tenant);
  }

  if (const auto bottom = step_at(points.front()).falls_to) {
    const auto [least, most] =
        std::ranges::minmax(points, {}, [&](std::size_t index) { return step_at(index).fall; });
    const std::string low = percent_text(step_at(least).fall);
    const std::string high = percent_text(step_at(most).fall);
    return fmt::format("{} {} by {} between {} and {}", subject,
                       shape == series_shape::collapses ? "collapses" : "falls",
                       low == high ? low : low + " to " + high, value_text(axis, points.front()),
                       axis.values[*bottom]);
  }
  const std::map<series_shape, std::string_view> verbs{
      {series_shape::flat, "does not rise beyond"},
      {series_shape::levels_off, "stops rising at"},
      {series_shape::rises, "is still rising at"}};
  std::string claim =
      fmt::format("{} {} {}", subject, verbs.at(shape), value_text(axis, points.front()));
  const auto speed = stats.goes_by_score() ? stats.total_score() : stats.qps;
  if (points.size() > 1) {
    return claim;
  }
  return fmt::format("{}, where {} is {}", claim, is_time ? "the total score" : "it",
                     estimate_text(stats.max_rate ? stats.rate_samples.estimate() : speed));
}

std::string opened_with(const std::string& where, const std::string& claim) {
  return where.empty() ? capitalised(claim) + '.' : fmt::format("For {}, {}.", where, claim);
}

struct slowdown_seen {
  bool is_of_latency = false;
  double factor = 0;
  std::size_t point = 0;
  std::size_t tenant = 0;
};

/// Null if it is small, or within the noise.
std::optional<slowdown_seen> slowdown_at(const analysis::report& report, std::size_t point,
                                         std::size_t tenant) {
  const tenant_slowdown& own = report.interferences[point].tenants[tenant];
  const tenant_settings& settings = report.points[point].scenario().tenants[tenant].settings;
  const bool is_of_latency = settings.paced() || settings.has_latency_target();
  auto [factor, range] =
      own.score ? std::pair{own.score, own.score_ci95} : std::pair{own.qps, own.qps_ci95};
  if (is_of_latency) {
    factor = own.p99;
    range = own.p99_ci95;
  }
  if (!factor || *factor < least_named_slowdown || (range && range->low <= 1)) {
    return std::nullopt;
  }
  return slowdown_seen{is_of_latency, *factor, point, tenant};
}

/// For the best of points at fixed rates.
std::string load_sentence(const analysis::report& report, std::size_t best,
                          const std::string& where) {
  const tenant_summary& total = report.points[best].total;
  if (total.overloaded()) {
    return fmt::format("{} {} QPS{}.",
                       where.empty() ? "The workers do not keep up with the rate: they serve"
                                     : "No point keeps up with the rate: the most served is",
                       estimate_text(total.qps), where);
  }
  const auto rate = report.points[best].settings().fixed_rate();
  if (total.keeps_up != true) {
    return fmt::format("It is undecided whether the workers keep up with {} QPS{}.",
                       rounded_text(rate), where);
  }
  if (total.has_many_errors()) {
    return fmt::format("The workers keep up with {} QPS{}, but {} of the requests fail.",
                       rounded_text(rate), where, percent_text(total.error_share()));
  }
  const bool rates_vary = std::ranges::any_of(report.measured_points(), [&](std::size_t index) {
    return report.points[index].settings().fixed_rate() != rate;
  });
  const bool has_rivals = report.design.varying.size() > (rates_vary ? 1 : 0);
  // A rate that was given keeps its digits. That of a trace is only a mean.
  const bool is_given = report.points[best].settings().rate.rule == rate_rule::fixed;
  const bool keeps_its_digits =
      is_given && parse_number(fmt::format("{:.3g}", rate.value_or(0))) != rate;
  return fmt::format(
      "At {} QPS{}, the {}p99 latency is {}{}.",
      keeps_its_digits ? fmt::format("{:.10g}", rate.value_or(0)) : rounded_text(rate),
      rates_vary ? ", the highest rate that is kept up with" : "", has_rivals ? "lowest " : "",
      p99_cell(total) + " ms", has_rivals ? where : "");
}

/// For points that all have a score, or are all jobs. Empty for others.
std::string program_claim(const point_summary& best, bool is_only) {
  if (const auto total = best.total.total_score()) {
    return fmt::format("The {}total score is {}", is_only ? "" : "best ", estimate_text(total));
  }
  if (best.total.qps && workloads::has_open_ended_window(best.scenario())) {
    return fmt::format("{} {} runs an hour", is_only ? "The copies make" : "The highest here is",
                       estimate_text(best.total.qps->scaled(3600)));
  }
  return "";
}

}  // namespace

sentences scaling_sentences(const analysis::report& report) {
  const dimension* const axis = main_axis(report.design);
  if (axis == nullptr) {
    return {};
  }
  std::map<std::tuple<series_shape, std::string, std::string>, like_series> by_shape;
  for (const auto& series : report.design.subsets({axis->name})) {
    for (const std::size_t index : series) {
      const scaling_step& step = report.scaling[index].overall;
      if (const auto shape = shape_at(step)) {
        like_series& alike = by_shape[{*shape, axis->values[index],
                                       step.falls_to ? axis->values[*step.falls_to] : ""}];
        alike.turning_points.push_back(index);
        append(alike.points, series);
      }
    }
  }
  const place_names names{report.design, report.design.points};
  sentences all;
  for (const auto& [key, alike] : by_shape) {
    all.push_back(opened_with(names.of(alike.points),
                              shape_text(report, *axis, std::get<0>(key), alike.turning_points)));
  }
  return all;
}

sentences slowdown_sentences(const analysis::report& report) {
  std::optional<slowdown_seen> worst;
  for (const std::size_t point : report.measured_points()) {
    for (std::size_t tenant = 0; tenant < report.points[point].tenants.size(); ++tenant) {
      if (const auto seen = slowdown_at(report, point, tenant);
          seen && (!worst || std::pair{seen->is_of_latency, seen->factor} >
                                 std::pair{worst->is_of_latency, worst->factor})) {
        worst = seen;
      }
    }
  }
  if (!worst) {
    return {};
  }
  const point_summary& summary = report.points[worst->point];
  const auto& tenants = summary.scenario().tenants;
  const tenant_summary& shared = summary.tenants[worst->tenant];
  const tenant_summary& alone = *report.interferences[worst->point].tenants[worst->tenant].alone;
  const std::string_view over = shared.p99_is_lower_bound() ? "over " : "";
  const std::string loss =
      worst->is_of_latency
          ? fmt::format("has {}{} times the p99 that it has alone ({} against {})", over,
                        rounded_text(worst->factor, 2), p99_cell(shared) + " ms",
                        rounded_text(alone.p99_ms()))
          : fmt::format("keeps {} of the speed that it has alone", percent_text(1 / worst->factor));
  return {opened_with(
      point_text(report.design, worst->point),
      fmt::format("beside {}, {} {}{}",
                  tenants.size() == 2 ? tenants[1 - worst->tenant].name : "the others",
                  tenants[worst->tenant].name, loss,
                  summary.trials.size() > 1 || summary.is_predicted() ? "" : ", in one trial"))};
}

bool all_do_the_same_work(const analysis::report& report) {
  const std::string work = work_of(report.points[report.design.points.front()].scenario());
  return std::ranges::all_of(report.design.points, [&](std::size_t index) {
    return work_of(report.points[index].scenario()) == work;
  });
}

sentences fastest_point_sentences(const analysis::report& report) {
  const std::vector<std::size_t> points = report.measured_points();
  const point_summary& first = report.points[points.front()];
  const auto is_comparable = [&](std::size_t index) {
    const point_summary& each = report.points[index];
    return each.total.qps && each.tenants.size() == 1 &&
           each.settings().paced() == first.settings().paced() && !each.settings().idle();
  };
  const bool is_only = report.design.points.size() == 1;
  if (!report.contests.empty()) {
    return {};
  }
  if (is_only && first.tenants.size() > 1 && !figures_text(first).empty()) {
    return {fmt::format("Together, {}.", figures_text(first))};
  }
  if (!std::ranges::all_of(points, is_comparable) || !all_do_the_same_work(report)) {
    return {};
  }
  const std::size_t best = std::ranges::max(points, {}, [&](std::size_t index) {
    const rating rated = rating_of(report.points[index]).value_or(rating{});
    // A lower p99 at a lower rate is no better.
    return std::tuple{rated.level,
                      rated.meets() ? report.points[index].settings().fixed_rate() : std::nullopt,
                      rated.merit};
  });
  const tenant_summary& total = report.points[best].total;
  const std::string where = is_only ? "" : ", for " + point_text(report.design, best);
  if (const std::string claim = program_claim(report.points[best], is_only); !claim.empty()) {
    return {claim + where + '.'};
  }
  if (report.points[best].settings().fixed_rate()) {
    return total.latency.count() > 0 ? sentences{load_sentence(report, best, where)} : sentences{};
  }
  const auto qps_at = [&](std::size_t index) { return report.points[index].total.mean_qps(); };
  const char* const most = std::ranges::max(points | std::views::transform(qps_at)) > qps_at(best)
                               ? "Leaving out points that fall short, the highest is"
                               : "The highest here is";
  return {fmt::format(
      "{} {} QPS in all{}{}.", is_only ? "The workers reach" : most, estimate_text(total.qps),
      where, total.latency.count() > 0 ? ", at a p99 latency of " + p99_cell(total) + " ms" : "")};
}

sentences fastest_by_work_sentences(const analysis::report& report) {
  constexpr std::size_t most_kinds = 3;
  std::map<std::string, std::vector<std::size_t>> kinds;
  for (const std::size_t index : report.measured_points()) {
    const point_summary& each = report.points[index];
    if (each.tenants.size() != 1 || each.settings().paced() || !each.total.qps ||
        each.total.goes_by_score()) {
      return {};
    }
    kinds[work_of(each.scenario())].push_back(index);
  }
  sentences all;
  for (const auto& points : kinds | std::views::values) {
    const std::size_t best = std::ranges::max(
        points, {}, [&](std::size_t index) { return report.points[index].total.mean_qps(); });
    if (points.size() > 1 && kinds.size() <= most_kinds) {
      all.push_back(fmt::format(
          "Of the {} points that do the same work, the highest is {} QPS, for {}.", points.size(),
          estimate_text(report.points[best].total.qps), point_text(report.design, best)));
    }
  }
  return all;
}

}  // namespace cotenant::analysis
