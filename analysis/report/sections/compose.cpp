#include "analysis/report/sections/compose.hpp"

#include <algorithm>
#include <iterator>

#include "analysis/report/answer/conclusions.hpp"
#include "analysis/report/sections/explanations.hpp"
#include "analysis/report/sections/finding_sentences.hpp"
#include "analysis/report/sections/observed_tables.hpp"
#include "analysis/report/sections/part_notes.hpp"
#include "analysis/report/sections/program_tables.hpp"
#include "analysis/report/sections/setup.hpp"
#include "analysis/report/sections/tables.hpp"
#include "analysis/report/sections/tenant_tables.hpp"
#include "analysis/report/sections/tuning_section.hpp"

namespace cotenant::analysis {
namespace {

/// Merged files may come from different studies, and none of their titles fits the whole.
bool one_study(const model::results& results) {
  return std::ranges::all_of(
      results.runs, [&](const run_header& run) { return run.title == results.runs.front().title; });
}

void add_list(document& to, const std::string& title, std::vector<std::string> items) {
  if (items.empty()) {
    return;
  }
  to.blocks.emplace_back(heading{title});
  to.blocks.emplace_back(bullet_list{std::move(items)});
}

void add_blocks(document& to, std::vector<block> blocks) {
  std::ranges::move(blocks, std::back_inserter(to.blocks));
}

void add_tables(document& to, const analysis::report& report) {
  add_blocks(to, search_tables(report));
  const auto& points = report.design.points;
  if (points.size() == 1) {
    const point_summary& only = report.points[points.front()];
    if (only.measured() && only.tenants.size() > 1) {
      to.blocks.emplace_back(point_table(report));
    }
    if (only.measured()) {
      to.blocks.emplace_back(worker_table(only));
    }
  } else if (!points.empty()) {
    if (auto pivot = pivot_table(report)) {
      to.blocks.emplace_back(std::move(*pivot));
    }
    to.blocks.emplace_back(point_table(report));
  }
  for (const auto make :
       {job_table, score_table, token_table, error_table, device_table, slowdown_table, load_table,
        token_target_table, blame_table, query_table, kernel_table, activity_table}) {
    if (table made = make(report); !made.rows.empty()) {
      to.blocks.emplace_back(std::move(made));
    }
  }
  if (!report.comparisons.empty()) {
    to.blocks.emplace_back(comparison_table(report));
  }
  if (table timelines = occupancy_table(report); !timelines.rows.empty()) {
    to.blocks.emplace_back(std::move(timelines));
  }
}

void add_probes(document& to, const model::results& results) {
  for (const run_header& run : results.runs) {
    for (const device_probe& probe : run.probes) {
      table measured = probe_table(probe);
      if (results.runs.size() > 1) {
        measured.caption += " (" + run.source + ")";
      }
      to.blocks.emplace_back(std::move(measured));
    }
  }
}

}  // namespace

document compose_tables(const analysis::report& report) {
  document result{.title = one_study(*report.source) ? report.source->runs.front().title : "",
                  .blocks = {setup_facts(report)}};
  add_tables(result, report);
  if (report.design.points.size() > 1 && report.tunings.empty()) {
    add_list(result, "Conclusions", conclusions_of(report));
  }
  if (report.design.points.empty()) {
    add_probes(result, *report.source);
  }
  add_list(result, "Findings", finding_sentences(report));
  add_list(result, "Parts", part_sentences(report));
  add_list(result, "Notes", remarks_on(report));
  add_blocks(result, tuning_advice(report));
  return result;
}

document compose_page(const analysis::report& report, const block& figures) {
  const run_header first = one_study(*report.source) ? report.source->runs.front() : run_header{};
  document result{.title = first.title.empty() ? "Sharing a device: measurements" : first.title};
  if (!first.description.empty()) {
    result.blocks.emplace_back(paragraph{first.description});
  }
  result.blocks.emplace_back(setup_facts(report));
  add_blocks(result, tuning_advice(report));
  add_list(result, "Conclusions", conclusions_of(report));
  add_list(result, "Findings", finding_sentences(report));
  add_list(result, "Parts", part_sentences(report));
  add_list(result, "Notes", remarks_on(report));
  result.blocks.emplace_back(heading{"Figures"});
  result.blocks.push_back(figures);
  result.blocks.emplace_back(heading{"Tables"});
  add_tables(result, report);
  add_probes(result, *report.source);
  result.blocks.emplace_back(heading{"Machine, and the command that reproduces this"});
  add_blocks(result, provenance_of(*report.source));
  return result;
}

}  // namespace cotenant::analysis
