#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/conclusions.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/report/tables/cells.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::analysis {
namespace {

constexpr std::size_t most_candidates_shown = 12;

std::string candidate_remark(const point_summary& summary) {
  const auto rated = rating_of(summary);
  if (!rated) {
    return std::string{name_of(summary.status)};
  }
  if (rated->level == attainment::overloaded) {
    return std::ranges::any_of(summary.tenants, &tenant_summary::overloaded) ? "overloaded"
                                                                             : "errors";
  }
  if (rated->meets()) {
    return "";
  }
  return meets_needs(summary) == false ? "misses the target" : "undecided";
}

std::vector<std::string> search_notes(const analysis::report& report, const run_header& run,
                                      const search_points& tried) {
  const model::scenario& first = report.points[tried.ranked.front()].scenario();
  std::vector<std::string> notes{
      fmt::format("These {} only steer the search, and flatter whichever comes first.",
                  workloads::has_open_ended_window(first)
                      ? "runs"
                      : "windows of " + duration_text(first.common.duration))};
  if (const auto failed =
          std::ranges::count(tried.ranked, point_status::failed,
                             [&](std::size_t index) { return report.points[index].status; });
      failed != 0) {
    notes.back() += fmt::format(" {} failed.", counted(failed, "candidate"));
  }
  if ((first.tenants.size() > 1 || run.known_goal() == tuning_goal::fewest) &&
      std::ranges::any_of(first.tenants, &tenant_settings::has_latency_target, &tenant::settings)) {
    notes.emplace_back(
        "A candidate must beat its target by a margin, so that it is likely to pass the final "
        "check.");
  }
  if (!run.search) {
    if (report.tunings.empty()) {
      notes.emplace_back(cut_short_sentence);
    }
    return notes;
  }
  notes.push_back(fmt::format(
      "Free to vary: {}. It took {} s of a budget of {:g} s{}.",
      run.search->settings.empty() ? "nothing" : joined(run.search->settings, ", "),
      rounded_text(run.search->spent_s), run.search->budget_s,
      workloads::any_workload(first, &workloads::workload_traits::takes_command) ? ", loading aside"
                                                                                 : ""));
  for (const skipped_step& each : run.search->skipped_steps) {
    notes.push_back(text_of(each));
  }
  return notes;
}

/// Its total score, QPS and p99. Dashes if the point lacks it.
std::vector<std::string> tenant_cells(const point_summary& summary, const std::string& name) {
  const auto tenant = summary.scenario().tenant_named(name);
  const tenant_summary stats = tenant ? summary.tenants[*tenant] : tenant_summary{};
  const auto mean_cell = [](const std::optional<estimate>& value) {
    return value ? rounded_text(value->mean) : "-";
  };
  return {mean_cell(stats.total_score()), mean_cell(stats.qps), p99_cell(stats)};
}

table search_table(const analysis::report& report, const run_header& run,
                   const search_points& tried) {
  const model::scenario& start = report.points[tried.start.value_or(0)].scenario();
  table result{.caption = fmt::format("The best of {} tried",
                                      counted(std::ssize(tried.ranked), "candidate")),
               .columns = {{"changed from the start", false}, {"trials"}},
               .notes = search_notes(report, run, tried)};
  for (const tenant& each : start.tenants) {
    for (const char* name : {"total score", "QPS", "p99 ms"}) {
      result.columns.push_back(
          {.heading = name, .banner = start.tenants.size() > 1 ? each.name : ""});
    }
  }
  result.columns.push_back({"", false});
  std::vector<std::size_t> shown = tried.ranked;
  shown.resize(std::min(shown.size(), most_candidates_shown));
  std::ranges::copy(tried.alone, std::back_inserter(shown));
  for (const std::size_t index : shown) {
    const point_summary& summary = report.points[index];
    const model::scenario& scenario = summary.scenario();
    std::vector<std::string> changes = changes_between(start, scenario);
    if (scenario.tenants.size() < start.tenants.size()) {
      changes.insert(changes.begin(), baseline_name(scenario));
    }
    auto& cells =
        result.rows.emplace_back(std::vector{changes.empty() ? "nothing" : joined(changes, ", "),
                                             std::to_string(summary.trials.size())});
    for (const tenant& each : start.tenants) {
      std::ranges::move(tenant_cells(summary, each.name), std::back_inserter(cells));
    }
    cells.push_back(candidate_remark(summary));
  }
  return result;
}

std::string environment_text(const environment& variables) {
  const auto words = mapped(
      variables, [](const auto& each) { return each.first + '=' + shell_line({each.second}); });
  return words.empty() ? "nothing to set" : joined(words, " ");
}

std::string sharing_text(const model::settings& settings) {
  if (settings.sharing == sharing_mode::threads) {
    return counted(settings.procs, "thread") + " of one process";
  }
  const auto pattern = workloads::query_of(settings).pattern;
  return fmt::format(
      "{} {}{}{}", settings.procs, settings.procs == 1 ? "process" : "processes",
      settings.under_mps() ? " under an MPS daemon (nvidia-cuda-mps-control -d)" : "",
      pattern && pattern->stream_kind == stream_kind::priority
          ? ", on streams of priority " + workloads::setting_named("priorities").display(settings)
          : "");
}

std::vector<block> deployment_advice(const analysis::report& report,
                                     const tuning_outcome& outcome) {
  const point_summary& chosen = report.points[outcome.recommended];
  const bool is_shown = meets_needs(chosen) == true;
  std::vector<block> blocks{heading{is_shown ? "What to deploy" : "What came nearest"}};
  for (std::size_t tenant = 0; const tenant_deployment& each : outcome.deployment) {
    const std::string way = sharing_text(chosen.settings(tenant));
    const auto devices =
        mapped(chosen.tenants[tenant++].qps_by_device, [](const auto& one) { return one.first; });
    blocks.emplace_back(fact_list{{{is_shown ? "Deploy as" : "Run as",
                                    (outcome.deployment.size() > 1 ? each.name + ": " + way : way) +
                                        (devices.empty() ? "" : ", on " + and_list(devices))},
                                   {"Environment", environment_text(each.variables)}}});
    if (!each.unit_prefixes.empty()) {
      blocks.emplace_back(
          paragraph{fmt::format("To give {} its units, start it with:",
                                each.replicas == 1 ? "the program" : "each process")});
    }
    for (std::vector<std::string> words : each.unit_prefixes) {
      words.emplace_back("PROGRAM");
      blocks.emplace_back(command_line{shell_line(words)});
    }
  }
  return blocks;
}

}  // namespace

std::vector<table> search_tables(const analysis::report& report) {
  std::vector<table> tables;
  for (std::size_t index = 0; const run_header& run : report.source->runs) {
    if (const search_points tried = search_points_of(*report.source, report.points, index++);
        !tried.ranked.empty()) {
      tables.push_back(search_table(report, run, tried));
    }
  }
  return tables;
}

std::vector<block> tuning_advice(const analysis::report& report, const decision& said) {
  std::vector<block> blocks;
  for (const tuning_outcome& outcome : report.tunings) {
    const point_summary& chosen = report.points[outcome.recommended];
    if (meets_needs(chosen) != false) {
      append(blocks, deployment_advice(report, outcome));
    }
    if (!outcome.command.empty() && outcome.command != said.next.command) {
      blocks.emplace_back(paragraph{"To measure this again:"});
      blocks.emplace_back(command_line{shell_line(outcome.command)});
    }
  }
  return blocks;
}

}  // namespace cotenant::analysis
