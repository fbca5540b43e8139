
#include <fmt/format.h>

#include "analysis/report/answer/conclusions.hpp"
#include "analysis/report/tables/cells.hpp"
#include "analysis/report/tables/tables.hpp"
#include "analysis/statistics/number_text.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {
namespace {

std::string verdict_text(const tenant_summary& stats, const target_verdict& verdict) {
  if (verdict.figure != nullptr && !verdict.value) {
    return "not measured";
  }
  if (!verdict.met) {
    return "too few samples";
  }
  if (*verdict.met) {
    return verdict.shown ? "met" : "met, unproven";
  }
  return stats.stalls_miss_target && verdict.figure == nullptr ? "missed (stalls)" : "missed";
}

std::string target_text(const tenant_summary& stats, const model::settings& settings) {
  return settings.slo_p99 ? duration_text(*settings.slo_p99) + ": " +
                                verdict_text(stats, stats.targets.at("slo-p99"))
                          : "-";
}

std::string speed_text(const tenant_summary& stats) {
  if (const auto score = stats.total_score()) {
    return "score " + mean_text(*score);
  }
  return stats.qps ? mean_text(*stats.qps) : "-";
}

/// A figure with its interval, or marked as the lower bound that it is.
std::string bounded_text(std::optional<double> value, const std::optional<interval>& range,
                         bool lower_bound) {
  if (range && !lower_bound) {
    return ratio_text(value, range);
  }
  return lower_bound_text(value, lower_bound);
}

}  // namespace

table slowdown_table(const analysis::report& report) {
  const table layout{.caption = "Alone and in company",
                     .columns = {{"alone", true, "QPS"},
                                 {"shared", true, "QPS"},
                                 {"slowdown [95%]", true, "QPS"},
                                 {"alone", true, "p99 ms"},
                                 {"shared", true, "p99 ms"},
                                 {"slowdown [95%]", true, "p99 ms"},
                                 {"device memory"},
                                 {"speed-up", true, "system"},
                                 {"fairness", true, "system"}},
                     .notes = {"Alone is on the whole device, at the same rate. The system's "
                               "speed-up is the sum of each tenant's share of its QPS alone."}};
  bool has_scores = false;
  table made = per_tenant(report, layout, [&](const tenant_row& of) -> cell_rows {
    const interference& effects = report.interferences[of.point_index];
    const tenant_slowdown& own = *of.slowdown;
    if (own.alone == nullptr) {
      return {};
    }
    const tenant_summary& shared = of.summary();
    has_scores |= shared.goes_by_score();
    const bool is_first_row =
        std::ranges::none_of(std::span{effects.tenants}.first(of.tenant_index),
                             [](const tenant_slowdown& each) { return each.alone != nullptr; });
    return {{speed_text(*own.alone), speed_text(shared),
             shared.goes_by_score() ? bounded_text(own.score, own.score_ci95, false)
                                    : bounded_text(own.qps, own.qps_ci95, false),
             p99_cell(*own.alone), p99_cell(shared),
             bounded_text(own.p99, own.p99_ci95, shared.p99_is_lower_bound()),
             shared.device_memory_bytes
                 ? bytes_text(static_cast<double>(*shared.device_memory_bytes))
                 : "-",
             is_first_row ? rounded_text(effects.weighted_speedup) : "",
             is_first_row ? rounded_text(effects.fairness) : ""}};
  });
  if (has_scores) {
    made.notes.emplace_back("For a program with a score, the total score takes the place of QPS.");
  }
  return made;
}

table load_table(const analysis::report& report) {
  const table layout{.caption = "Load and latency targets",
                     .columns = {{"rate"},
                                 {"offered QPS"},
                                 {"achieved QPS"},
                                 {"unfinished"},
                                 {"p99 ms [95%]"},
                                 {"p99 target", false}}};
  const dimension* const axis = report.design.find("rate");
  return per_named_tenant(report, layout, [&](const tenant_row& of) -> cell_rows {
    const model::settings settings = of.settings();
    const tenant_summary& stats = of.summary();
    if ((!settings.paced() && !settings.slo_p99) || settings.idle()) {
      return {};
    }
    std::string rate = settings.replay && settings.rate.rule == rate_rule::closed
                           ? "replay"
                           : workloads::setting_named("rate").display(settings);
    if (!settings.paced() || (axis != nullptr && settings.rate.rule == rate_rule::fixed)) {
      rate = "-";
    }
    if (settings.rate.rule == rate_rule::most) {
      rate = stats.max_rate ? "max: " + bounded_text(stats.max_rate, stats.max_rate_ci95, false)
                            : "tried: " + rounded_text(of.point.source->found_rate);
    }
    return {{rate, rounded_text(stats.offered_qps),
             rounded_text(stats.mean_qps()) + (stats.overloaded ? " (overload)" : ""),
             settings.paced() ? std::to_string(stats.unfinished) : "-",
             bounded_text(stats.p99_ms(), stats.p99_ci95, stats.p99_is_lower_bound()),
             target_text(stats, settings)}};
  });
}

table best_point_table(const analysis::report& report) {
  table result{.caption = "The best point within the targets, for each kind of work"};
  if (report.contests.size() <= most_contests_named) {
    return result;
  }
  add_label_columns(result, report.design);
  result.columns.push_back({"figures", false});
  for (const target_contest& contest : report.contests) {
    if (contest.meeting > 0) {
      add_labelled_row(result, report.design, contest.best)
          .push_back(figures_text(report.points[contest.best]));
    }
  }
  return result;
}

table other_target_table(const analysis::report& report) {
  const bool only_tokens = std::ranges::all_of(report.source->points, [](const point& each) {
    return std::ranges::all_of(each.scenario.tenants,
                               [](const tenant& one) { return one.settings.slo.empty(); });
  });
  const table layout{.caption = only_tokens ? "Targets for tokens" : "Targets",
                     .columns = {{"target", false}, {"verdict", false}}};
  return per_named_tenant(report, layout, [&](const tenant_row& of) {
    const model::settings settings = of.settings();
    const tenant_summary& stats = of.summary();
    cell_rows rows;
    for (const auto& [name, verdict] : stats.targets) {
      if (name.starts_with("slo-") && name != "slo-p99") {
        rows.push_back({name + ' ' + workloads::setting_named(name).display(settings),
                        verdict_text(stats, verdict)});
      }
    }
    for (const figure_target& target : settings.slo) {
      if (const figure_spec* const figure = find_figure(target.figure)) {
        rows.push_back(
            {fmt::format("{} at {} {}", figure->key,
                         figure->higher_is_better(stats) ? "least" : "most", target.limit),
             verdict_text(stats, stats.targets.at(std::string{figure->key}))});
      }
    }
    return rows;
  });
}

table device_table(const analysis::report& report) {
  const table layout{.caption = "By device", .columns = {{"device", false}, {"total QPS ± 95%"}}};
  return per_named_tenant(report, layout, [&](const tenant_row& of) {
    cell_rows rows;
    const auto& devices = of.summary().qps_by_device;
    for (const auto& [device, qps] : devices) {
      rows.push_back({device, estimate_text(qps)});
    }
    return devices.size() > 1 ? rows : cell_rows{};
  });
}

}  // namespace cotenant::analysis
