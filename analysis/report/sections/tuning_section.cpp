#include "analysis/report/sections/tuning_section.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

constexpr std::size_t most_candidates_shown = 8;

std::vector<const setting_spec*> varying_settings(const analysis::report& report,
                                                  const std::vector<std::size_t>& points) {
  std::vector<const setting_spec*> varying;
  for (const setting_spec& spec : workloads::setting_table()) {
    const auto text_at = [&](std::size_t index) {
      const model::settings settings = report.points[index].settings();
      return spec.get(spec.applies(settings) ? settings : workloads::default_settings());
    };
    const auto differs = [&](std::size_t index) {
      return text_at(index) != text_at(points.front());
    };
    if (std::ranges::any_of(points, differs)) {
      varying.push_back(&spec);
    }
  }
  return varying;
}

std::string candidate_remark(const point_summary& summary) {
  if (!summary.measured()) {
    return std::string{name_of(summary.status)};
  }
  if (summary.total.overloaded) {
    return "overloaded";
  }
  return summary.total.target_met == false ? "misses the target" : "";
}

table search_table(const analysis::report& report, const run_header& run,
                   std::vector<std::size_t> ranked) {
  const auto varying = varying_settings(report, ranked);
  table result{.caption =
                   fmt::format("The best of {} tried", counted(std::ssize(ranked), "candidate"))};
  const point_summary& first = report.points[ranked.front()];
  result.notes.push_back(
      fmt::format("These {} only steer the search, and flatter whichever comes first.",
                  workloads::has_open_ended_window(first.source->scenario)
                      ? "runs"
                      : "windows of " + duration_text(first.settings().duration)));
  const auto failed = std::ranges::count(
      ranked, point_status::failed, [&](std::size_t index) { return report.points[index].status; });
  if (failed != 0) {
    result.notes.back() += fmt::format(" {} failed.", counted(failed, "candidate"));
  }
  if (run.search) {
    result.notes.push_back(fmt::format(
        "Searched: {}. It took {} s of a budget of {:g} s{}, and {}.",
        joined(run.search->settings, ", "), rounded_text(run.search->spent_s), run.search->budget_s,
        workloads::workload_of(report.points[ranked.front()].settings()).traits().slow_to_load
            ? " (loading the program aside)"
            : "",
        run.search->exhaustive ? "tried every neighbour of the best"
                               : "left candidates untried; a longer --budget may find more"));
  } else {
    result.notes.emplace_back("The search was cut short, so its winner is not confirmed.");
  }
  for (const setting_spec* spec : varying) {
    result.columns.push_back({std::string{spec->name}, false});
  }
  const bool with_scores = report.points[ranked.front()].total.score.has_value();
  if (with_scores) {
    result.columns.push_back({"total score"});
  }
  result.columns.insert(result.columns.end(), {{"trials"}, {"QPS"}, {"p99 ms"}, {"", false}});
  ranked.resize(std::min(ranked.size(), most_candidates_shown));
  for (const std::size_t index : ranked) {
    const point_summary& summary = report.points[index];
    auto& cells = result.rows.emplace_back();
    for (const setting_spec* spec : varying) {
      cells.push_back(spec->applies(summary.settings()) ? spec->display(summary.settings()) : "-");
    }
    if (with_scores) {
      cells.push_back(rounded_text(score_of(summary).value_or(score{}).own_score));
    }
    cells.insert(cells.end(), {std::to_string(summary.trials.size()),
                               summary.total.qps ? rounded_text(summary.total.qps->mean) : "-",
                               rounded_text(summary.total.latency.quantile_ms(0.99)),
                               candidate_remark(summary)});
  }
  if (std::ranges::all_of(result.rows, [](const auto& cells) { return cells.back().empty(); })) {
    result.columns.pop_back();
    for (auto& cells : result.rows) {
      cells.pop_back();
    }
  }
  return result;
}

std::string gain_sentence(const analysis::report& report, const tuning_outcome& outcome) {
  const comparison& gain = outcome.gain;
  if (workloads::identity_of(workloads::as_run(*report.points[gain.request.baseline].source)) ==
      workloads::identity_of(workloads::as_run(*report.points[gain.request.candidate].source))) {
    const std::size_t run = report.points[gain.request.baseline].source->run;
    return ranked_candidates(report.points, run).size() > 1
               ? "The search found nothing better than the start."
               : "Nothing but the start was tried.";
  }
  const std::string measured =
      fmt::format("Measured afresh, the tuned settings have {} times the start's {}",
                  ratio_text(gain.ratio, gain.ratio_ci95),
                  metric_text(gain.metric) +
                      (is_latency(gain.metric) ? " (averaged over each trial's own)" : ""));
  if (outcome.recommended == gain.request.baseline) {
    return measured + ", and are not shown to serve the aim better: keep the start.";
  }
  return measured + (gain.outcome == verdict::inconclusive
                         ? "; these trials cannot tell the two apart."
                         : ".");
}

std::string target_sentence(const point_summary& chosen, std::optional<bool> met) {
  if (chosen.total.overloaded) {
    return "On fresh trials nothing kept up with the rate; these settings came nearest.";
  }
  const auto target = chosen.settings().slo_p99;
  if (!chosen.settings().has_target()) {
    return "";
  }
  if (!target || chosen.total.targets.size() > 1) {
    return met == true ? "Every target is met."
                       : "On fresh trials, nothing was shown to meet every target.";
  }
  const std::string aim = "the target of " + duration_text(*target);
  const std::string p99 =
      "a p99 of " + rounded_text(chosen.total.latency.quantile_ms(0.99)) + " ms";
  if (!met) {
    return fmt::format(
        "Too few queries ran to tell whether {} is met. Raise --duration and --budget.", aim);
  }
  if (chosen.total.stalls_miss_target) {
    return fmt::format("Nothing met {} on fresh trials; these settings had {}, but stalled.", aim,
                       p99);
  }
  return *met ? fmt::format("With {}, {} is met.", p99, aim)
              : fmt::format("Nothing met {} on fresh trials; these settings had {}.", aim, p99);
}

std::string environment_text(const tuning_outcome& outcome) {
  std::vector<std::string> words;
  words.reserve(outcome.environment.size());
  for (const auto& [name, value] : outcome.environment) {
    words.push_back(fmt::format("{}={}", name, shell_line({value})));
  }
  return words.empty() ? "nothing to set" : joined(words, " ");
}

std::string sharing_text(const model::settings& settings) {
  if (settings.sharing == sharing_mode::threads) {
    return counted(settings.procs, "thread") + " of one process";
  }
  return fmt::format(
      "{} {}{}", settings.procs, settings.procs == 1 ? "process" : "processes",
      settings.under_mps() ? " under an MPS daemon (nvidia-cuda-mps-control -d)" : "");
}

}  // namespace

std::vector<block> search_tables(const analysis::report& report) {
  std::vector<block> blocks;
  for (std::size_t index = 0; const run_header& run : report.source->runs) {
    if (auto ranked = ranked_candidates(report.points, index++); !ranked.empty()) {
      blocks.emplace_back(search_table(report, run, std::move(ranked)));
    }
  }
  return blocks;
}

std::vector<block> tuning_advice(const analysis::report& report) {
  std::vector<block> blocks;
  for (const tuning_outcome& outcome : report.tunings) {
    const point_summary& chosen = report.points[outcome.recommended];
    blocks.emplace_back(heading{"Tuning"});
    blocks.emplace_back(paragraph{std::string{trimmed(
        gain_sentence(report, outcome) + ' ' + target_sentence(chosen, outcome.target_met))}});
    blocks.emplace_back(command_line{shell_line(outcome.command)});
    blocks.emplace_back(fact_list{{{"Deploy as", sharing_text(chosen.settings())},
                                   {"Environment", environment_text(outcome)}}});
  }
  return blocks;
}

}  // namespace cotenant::analysis
