#include <set>

#include <fmt/format.h>

#include "analysis/report/answer/conclusions.hpp"
#include "analysis/report/tables/cells.hpp"
#include "analysis/report/tables/tables.hpp"
#include "analysis/statistics/number_text.hpp"
#include "workloads/catalog.hpp"

namespace cotenant::analysis {
namespace {

std::string verdict_text(const target_verdict& verdict) {
  if (verdict.figure != nullptr && !verdict.value) {
    return "not measured";
  }
  return std::string{verdict_name(verdict.met)} + (verdict.is_missed_by_stalls ? " (stalls)" : "");
}

std::string target_text(const tenant_summary& stats, const model::settings& settings) {
  return settings.slo_p99
             ? duration_text(*settings.slo_p99) + ": " + verdict_text(stats.targets.at("slo-p99"))
             : "-";
}

std::string load_remark(const tenant_summary& stats, const model::settings& settings) {
  if (stats.overloaded()) {
    return " (overload)";
  }
  return settings.paced() && !stats.keeps_up ? " (undecided)" : "";
}

std::string speed_text(const tenant_summary& stats) {
  if (const auto score = stats.total_score()) {
    return "score " + mean_text(*score);
  }
  if (stats.offered_qps) {
    return rounded_text(stats.mean_qps());
  }
  return stats.qps ? mean_text(*stats.qps) : "-";
}

/// A figure with its interval, or marked as the lower bound that it is.
std::string bounded_text(std::optional<double> value, const std::optional<interval>& range,
                         bool lower_bound = false) {
  return range && !lower_bound ? ratio_text(value, range) : lower_bound_text(value, lower_bound);
}

}  // namespace

table slowdown_table(const analysis::report& report) {
  table result{.caption = "Alone and in company",
               .notes = {"Alone is on the whole device, at the same rate. The system's "
                         "speed-up is the sum of each tenant's share of its QPS alone."}};
  bool has_scores = false;
  std::set<std::size_t> begun;
  for (const tenant_row& of : measured_tenants(report, /*always_named=*/true)) {
    const interference& effects = report.interferences[of.point_index];
    const tenant_slowdown& own = *of.slowdown;
    if (own.alone == nullptr) {
      continue;
    }
    const tenant_summary& shared = of.summary();
    has_scores |= shared.goes_by_score();
    const bool is_first_row = begun.insert(of.point_index).second;
    const std::string slowdown = shared.goes_by_score() ? bounded_text(own.score, own.score_ci95)
                                                        : bounded_text(own.qps, own.qps_ci95);
    const auto memory = shared.device_memory_bytes;
    add_row(result, of.labels,
            {{"alone", speed_text(*own.alone), "QPS"},
             {"shared", speed_text(shared), "QPS"},
             {"slowdown [95%]", slowdown, "QPS"},
             {"alone", p99_cell(*own.alone), "p99 ms"},
             {"shared", p99_cell(shared), "p99 ms"},
             {"slowdown [95%]", bounded_text(own.p99, own.p99_ci95, shared.p99_is_lower_bound()),
              "p99 ms"},
             {"device memory", memory ? bytes_text(static_cast<double>(*memory)) : "-"},
             {"speed-up", is_first_row ? rounded_text(effects.weighted_speedup) : "", "system"},
             {"fairness", is_first_row ? rounded_text(effects.fairness) : "", "system"}});
  }
  if (has_scores) {
    result.notes.emplace_back(
        "For a program with a score, the total score takes the place of QPS.");
  }
  return result;
}

table load_table(const analysis::report& report) {
  table result{.caption = "Load and latency targets"};
  const bool rate_varies = report.design.find("rate") != nullptr;
  for (const tenant_row& of : measured_tenants(report)) {
    const model::settings settings = of.settings();
    const tenant_summary& stats = of.summary();
    if ((!settings.paced() && !settings.has_latency_target()) || settings.idle()) {
      continue;
    }
    std::string rate = settings.replay && settings.rate.rule == rate_rule::closed
                           ? "replay"
                           : workloads::setting_named("rate").display(settings);
    if (!settings.paced() || (rate_varies && settings.rate.rule == rate_rule::fixed)) {
      rate = "-";
    }
    if (settings.rate.rule == rate_rule::most) {
      rate = stats.max_rate ? "max: " + bounded_text(stats.max_rate, stats.max_rate_ci95)
                            : "tried: " + rounded_text(of.point.source->found_rate);
    }
    add_row(result, of.labels,
            {{"rate", rate},
             {"offered QPS", rounded_text(stats.offered_qps)},
             {"achieved QPS", rounded_text(stats.mean_qps()) + load_remark(stats, settings)},
             {"unfinished", settings.paced() ? std::to_string(stats.unfinished) : "-"},
             {"p99 ms [95%]", stats.predicted ? p99_cell(stats)
                                              : bounded_text(stats.p99_ms(), stats.p99_ci95,
                                                             stats.p99_is_lower_bound())},
             text_cell("p99 target", target_text(stats, settings)),
             {"goodput", rounded_text(stats.goodput_qps)}});
  }
  return result;
}

table best_point_table(const analysis::report& report) {
  table result{.caption = "The best point within the targets, for each kind of work"};
  for (const target_contest& contest : report.contests) {
    if (report.contests.size() > most_contests_named && contest.meeting > 0) {
      add_row(result, labels_of(report.design, contest.best),
              {text_cell("figures", figures_text(report.points[contest.best]))});
    }
  }
  return result;
}

table other_target_table(const analysis::report& report) {
  const bool only_tokens = std::ranges::all_of(report.source->points, [](const point& each) {
    return std::ranges::all_of(each.scenario.tenants,
                               [](const tenant& one) { return one.settings.slo.empty(); });
  });
  table result{.caption = only_tokens ? "Targets for tokens" : "Targets"};
  for (const tenant_row& of : measured_tenants(report)) {
    const model::settings settings = of.settings();
    const tenant_summary& stats = of.summary();
    const auto add = [&](const std::string& target, const target_verdict& verdict) {
      add_row(result, of.labels,
              {text_cell("target", target), text_cell("verdict", verdict_text(verdict))});
    };
    for (const auto& [name, verdict] : stats.targets) {
      if (name.starts_with("slo-") && name != "slo-p99") {
        add(name + ' ' + workloads::setting_named(name).display(settings), verdict);
      }
    }
    for (const figure_target& target : settings.slo) {
      if (const figure_spec* const figure = find_figure(target.figure)) {
        add(fmt::format("{} at {} {}", figure->key,
                        figure->higher_is_better(stats) ? "least" : "most", target.limit),
            stats.targets.at(std::string{figure->key}));
      } else if (stats.targets.contains(target.figure)) {
        add(fmt::format("{} at most {}", target.figure, target.limit),
            stats.targets.at(target.figure));
      }
    }
  }
  return result;
}

table device_table(const analysis::report& report) {
  table result{.caption = "By device"};
  for (const tenant_row& of : measured_tenants(report)) {
    if (const auto& devices = of.summary().qps_by_device; devices.size() > 1) {
      for (const auto& [device, qps] : devices) {
        add_row(
            result, of.labels,
            {text_cell("device", device), {"total QPS ± 95%", throughput_cell(of.summary(), qps)}});
      }
    }
  }
  return result;
}

}  // namespace cotenant::analysis
