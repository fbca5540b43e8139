#include "analysis/report/sections/compose.hpp"

#include <algorithm>

#include "analysis/report/sections/conclusions.hpp"
#include "analysis/report/sections/explanations.hpp"
#include "analysis/report/sections/part_notes.hpp"
#include "analysis/report/sections/setup.hpp"
#include "analysis/report/sections/tables.hpp"
#include "analysis/report/sections/tenant_tables.hpp"
#include "analysis/report/sections/tuning_section.hpp"

namespace cotenant {
namespace {

/// Merged files may come from different studies, and none of their titles fits the whole.
bool one_study(const results& all) {
  return std::ranges::all_of(
      all.runs, [&](const run_header& run) { return run.title == all.runs.front().title; });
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

void add_tables(document& to, const report& analysed) {
  add_blocks(to, search_tables(analysed));
  const auto& points = analysed.shape.points;
  if (points.size() == 1) {
    const point_summary& only = analysed.points[points.front()];
    if (only.measured() && only.tenants.size() > 1) {
      to.blocks.emplace_back(point_table(analysed));
    }
    if (only.measured()) {
      to.blocks.emplace_back(worker_table(only));
    }
  } else if (!points.empty()) {
    if (auto pivot = pivot_table(analysed)) {
      to.blocks.emplace_back(std::move(*pivot));
    }
    to.blocks.emplace_back(point_table(analysed));
  }
  for (const auto make : {device_table, slowdown_table, load_table}) {
    if (table made = make(analysed); !made.rows.empty()) {
      to.blocks.emplace_back(std::move(made));
    }
  }
  if (!analysed.comparisons.empty()) {
    to.blocks.emplace_back(comparison_table(analysed));
  }
  if (table timelines = occupancy_table(analysed); !timelines.rows.empty()) {
    to.blocks.emplace_back(std::move(timelines));
  }
}

void add_probes(document& to, const results& all) {
  for (const run_header& run : all.runs) {
    for (const device_probe& probe : run.probes) {
      table measured = probe_table(probe);
      if (all.runs.size() > 1) {
        measured.caption += " (" + run.source + ")";
      }
      to.blocks.emplace_back(std::move(measured));
    }
  }
}

}  // namespace

document compose_tables(const report& analysed) {
  document result{.title = one_study(*analysed.source) ? analysed.source->runs.front().title : "",
                  .blocks = {setup_facts(analysed)}};
  add_tables(result, analysed);
  if (analysed.shape.points.size() > 1 && analysed.tunings.empty()) {
    add_list(result, "Conclusions", conclusions_of(analysed));
  }
  if (analysed.shape.points.empty()) {
    add_probes(result, *analysed.source);
  }
  add_list(result, "Findings", finding_sentences(analysed));
  add_list(result, "Parts", part_sentences(analysed));
  add_list(result, "Notes", remarks_on(analysed));
  add_blocks(result, tuning_advice(analysed));
  return result;
}

document compose_page(const report& analysed, const block& figures) {
  const run_header first =
      one_study(*analysed.source) ? analysed.source->runs.front() : run_header{};
  document result{.title = first.title.empty() ? "Sharing a device: measurements" : first.title};
  if (!first.description.empty()) {
    result.blocks.emplace_back(paragraph{first.description});
  }
  result.blocks.emplace_back(setup_facts(analysed));
  add_blocks(result, tuning_advice(analysed));
  add_list(result, "Conclusions", conclusions_of(analysed));
  add_list(result, "Findings", finding_sentences(analysed));
  add_list(result, "Parts", part_sentences(analysed));
  add_list(result, "Notes", remarks_on(analysed));
  result.blocks.emplace_back(heading{"Figures"});
  result.blocks.push_back(figures);
  result.blocks.emplace_back(heading{"Tables"});
  add_tables(result, analysed);
  add_probes(result, *analysed.source);
  result.blocks.emplace_back(heading{"Machine, and the command that reproduces this"});
  add_blocks(result, provenance_of(*analysed.source));
  return result;
}

}  // namespace cotenant
