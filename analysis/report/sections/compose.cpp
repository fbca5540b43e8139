#include <algorithm>
#include <filesystem>
#include <iterator>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/conclusions.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/report/tables/tables.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

void add_list(document& to, const std::string& title, std::vector<std::string> items) {
  if (items.empty()) {
    return;
  }
  to.blocks.emplace_back(heading{title});
  to.blocks.emplace_back(bullet_list{std::move(items)});
}

/// The tables of a report. The one that the answer comes from is first.
std::vector<table> tables_of(const analysis::report& report) {
  std::vector<table> all;
  const auto add = [&](auto... make) { (all.push_back(make(report)), ...); };
  const auto& points = report.design.points;
  const bool is_single = points.size() == 1 && report.points[points.front()].tenants.size() == 1;
  const bool is_about_load = !is_single && std::ranges::all_of(points, [&](std::size_t index) {
    const auto& tenants = report.points[index].scenario().tenants;
    return tenants.size() == 1 &&
           (tenants.front().settings.paced() || tenants.front().settings.slo_p99);
  });
  add(check_table, best_point_table);
  if (is_about_load) {
    add(load_table);
  }
  if (!is_single) {
    add(score_table, job_table, all_reduce_table);
  }
  add(pivot_table);
  if (!is_single) {
    add(point_table);
  }
  if (points.size() == 1 && report.points[points.front()].measured()) {
    all.push_back(worker_table(report.points[points.front()]));
  }
  if (is_single) {
    add(score_table, job_table, all_reduce_table);
  }
  add(rank_table);
  if (!is_about_load) {
    add(load_table);
  }
  append(all, search_tables(report));
  add(range_table, token_table, other_target_table, error_table, device_table, slowdown_table,
      blame_table, query_table, kernel_table, activity_table);
  if (!report.comparisons.empty()) {
    add(comparison_table);
  }
  add(occupancy_table);
  std::erase_if(all, [](const table& each) { return each.rows.empty(); });
  for (table& each : all) {
    each.drop_what_is_empty();
    if (report.has_predictions()) {
      each.mark_as_predicted(report.is_all_predicted());
    }
  }
  return all;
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

/// Two files that are compared may come from different studies, and neither's title fits the whole.
run_header header_of(const model::results& results) {
  const run_header& first = results.runs.front();
  return std::ranges::all_of(results.runs,
                             [&](const run_header& run) { return run.title == first.title; })
             ? first
             : run_header{};
}

std::string untitled_study_name(const analysis::report& report) {
  const auto axes = mapped(report.design.varying, &dimension::name);
  const std::string source = std::filesystem::path{report.source->runs.front().source}.filename();
  return axes.empty() || !report.tunings.empty()
             ? source
             : fmt::format("By {} ({})", and_list(axes), source);
}

void add_placement(document& to, const analysis::report& report, const placement_outcome& outcome,
                   std::size_t number, const composing_options& options) {
  add_list(to, "Conclusions", conclusions_of(report));
  if (options.charts && !outcome.gpus.empty()) {
    to.blocks.push_back(options.charts(number));
  }
  append(to.blocks, placement_tables(report, outcome));
}

void add_points(document& to, const analysis::report& report, std::size_t number,
                const composing_options& options) {
  append(to.blocks, prediction_notice(report));
  add_list(to, "Conclusions", conclusions_of(report));
  const bool is_predicted = report.is_all_predicted();
  const fact_list facts = setup_facts(report);
  // Below the charts, the device would be far from the numbers that depend on it.
  if (const auto device =
          std::ranges::find(facts.items, "Device", &std::pair<std::string, std::string>::first);
      options.charts && !report.design.points.empty() && device != facts.items.end() &&
      std::next(device)->first != "Device") {
    to.blocks.emplace_back(
        paragraph{(is_predicted ? "Predicted for " : "Measured on ") + device->second + '.'});
  }
  append(to.blocks, tuning_advice(report));
  std::vector<table> tables = tables_of(report);
  if (options.charts && !report.design.points.empty()) {
    if (!tables.empty()) {
      to.blocks.emplace_back(std::move(tables.front()));
      tables.erase(tables.begin());
    }
    to.blocks.push_back(options.charts(number));
    to.blocks.emplace_back(heading{is_predicted ? "What was predicted" : "What was measured"});
  }
  to.blocks.emplace_back(facts);
  append(to.blocks, tables);
  if (report.design.points.empty()) {
    add_probes(to, *report.source);
  }
  add_list(to, "Findings", finding_sentences(report));
}

void add_study(document& to, const analysis::report& report, std::size_t number,
               const composing_options& options) {
  if (const std::string description = header_of(*report.source).description;
      options.stands_alone && !description.empty()) {
    to.blocks.emplace_back(paragraph{description});
  }
  if (report.placement) {
    add_placement(to, report, *report.placement, number, options);
  } else {
    add_points(to, report, number, options);
  }
  add_list(to, "Parts", part_sentences(report));
  add_list(to, "Notes", remarks_on(report));
  if (options.stands_alone) {
    to.blocks.emplace_back(heading{"Machine, and the command that reproduces this"});
    append(to.blocks, provenance_of(*report.source));
    if (!report.design.points.empty()) {
      add_probes(to, *report.source);
    }
  }
}

}  // namespace

document compose(std::span<const analysis::report> studies, const composing_options& options) {
  document result{.title = options.title.empty() && studies.size() == 1
                               ? header_of(*studies.front().source).title
                               : options.title};
  if (result.title.empty() && options.stands_alone && studies.size() == 1 &&
      studies.front().placement) {
    result.title = "Placing a fleet on GPUs";
  }
  if (result.title.empty() && options.stands_alone) {
    result.title = std::ranges::any_of(studies, &analysis::report::has_predictions)
                       ? "Sharing a device: predictions"
                       : "Sharing a device: measurements";
  }
  for (std::size_t number = 0; const analysis::report& each : studies) {
    if (studies.size() > 1) {
      const std::string title = header_of(*each.source).title;
      result.blocks.emplace_back(study_heading{title.empty() ? untitled_study_name(each) : title});
    }
    add_study(result, each, number++, options);
  }
  return result;
}

}  // namespace cotenant::analysis
