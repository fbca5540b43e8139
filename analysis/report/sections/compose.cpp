#include <algorithm>
#include <filesystem>
#include <functional>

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

/// The tables of a report. The one that the decision comes from is first.
std::vector<table> tables_of(const analysis::report& report) {
  if (report.placement) {
    return placement_tables(report, *report.placement);
  }
  std::vector<table> all;
  const auto add = [&](auto... make) { (all.push_back(make(report)), ...); };
  const auto& points = report.design.points;
  const bool is_single = points.size() == 1 && report.points[points.front()].tenants.size() == 1;
  const bool leads_with_comparisons = report.gate || report.source->paired;
  if (leads_with_comparisons) {
    add(comparison_table);
  }
  add(check_table, outcome_table);
  // The table of one kind of workload leads only if it has every point.
  const std::vector<table> of_kinds{score_table(report), job_table(report),
                                    all_reduce_table(report)};
  const auto is_whole = [&](const table& each) {
    return each.rows.size() >= report.measured_points().size();
  };
  append(all, filtered(of_kinds, is_whole));
  add(pivot_table);
  if (!is_single) {
    add(point_table);
  }
  if (points.size() == 1 && report.points[points.front()].measured()) {
    all.push_back(worker_table(report.points[points.front()]));
  }
  append(all, filtered(of_kinds, std::not_fn(is_whole)));
  add(best_point_table, rank_table, load_table);
  append(all, search_tables(report));
  add(range_table, token_table, other_target_table, error_table, device_table, slowdown_table,
      blame_table, query_table, kernel_table, activity_table);
  if (!leads_with_comparisons) {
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

/// The first picture of a gallery, and the others. Anything else counts as the first.
std::pair<std::vector<block>, std::vector<block>> split_charts(block charts) {
  auto* const drawn = std::get_if<gallery>(&charts);
  if (drawn == nullptr) {
    return {{std::move(charts)}, {}};
  }
  std::pair<std::vector<block>, std::vector<block>> parts;
  if (auto& pictures = drawn->pictures; !pictures.empty()) {
    parts.first.emplace_back(gallery{{std::move(pictures.front())}});
    pictures.erase(pictures.begin());
  }
  if (!drawn->pictures.empty()) {
    parts.second.push_back(std::move(charts));
  }
  return parts;
}

void add_details(document& to, const analysis::report& report, const decision& made,
                 const std::vector<block>& charts, std::span<const table> tables) {
  const std::string said =
      joined(mapped(made.parts().items, [](const auto& each) { return each.second; }), " ");
  add_list(to, "Conclusions", filtered(conclusions_of(report), [&](const std::string& each) {
             return said.find(each) == std::string::npos;
           }));
  append(to.blocks, charts);
  if (!report.placement) {
    to.blocks.emplace_back(
        heading{report.is_all_predicted() ? "What was predicted" : "What was measured"});
    to.blocks.emplace_back(setup_facts(report));
  }
  append(to.blocks, tables);
  if (!report.placement) {
    add_list(to, "Findings", finding_sentences(report));
  }
}

void add_points(document& to, const analysis::report& report, std::size_t number,
                const composing_options& options) {
  const decision made = decision_of(report);
  const std::vector<table> tables = tables_of(report);
  const auto lead = std::span{tables}.first(std::min<std::size_t>(tables.size(), 1));
  const auto [first_chart, other_charts] =
      split_charts(options.charts ? options.charts(number) : gallery{});
  remarks notes = remarks_on(report, made.points);
  append(to.blocks, decision_blocks(made, report.is_all_predicted()));
  append(to.blocks, tuning_advice(report, made));
  append(to.blocks, first_chart);
  append(to.blocks, lead);
  add_list(to, "Parts", part_sentences(report));
  add_list(to, "Notes", std::move(notes.pressing));
  to.blocks.emplace_back(
      fold{"Details: settings, all tables, findings and notes", options.unfolds});
  add_details(to, report, made, other_charts, std::span{tables}.subspan(lead.size()));
  add_list(to, "Further notes", std::move(notes.other));
}

void add_study(document& to, const analysis::report& report, std::size_t number,
               const composing_options& options) {
  if (const std::string description = header_of(*report.source).description;
      options.stands_alone && !description.empty()) {
    to.blocks.emplace_back(paragraph{description});
  }
  const bool is_of_probes = report.design.points.empty() && !report.placement;
  if (is_of_probes) {
    to.blocks.emplace_back(setup_facts(report));
    add_probes(to, *report.source);
    add_list(to, "Parts", part_sentences(report));
    add_list(to, "Notes", remarks_on(report, {}).pressing);
  } else {
    add_points(to, report, number, options);
  }
  if (options.stands_alone) {
    to.blocks.emplace_back(heading{"Machine, and the command that reproduces this"});
    append(to.blocks, provenance_of(*report.source));
    if (!is_of_probes) {
      add_probes(to, *report.source);
    }
  }
  if (!is_of_probes) {
    to.blocks.emplace_back(fold_end{});
  }
}

}  // namespace

document compose(std::span<const analysis::report> studies, const composing_options& options) {
  document result{.title = options.title.empty() && studies.size() == 1
                               ? header_of(*studies.front().source).title
                               : options.title};
  result.verdict = gate_verdict(studies.front());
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
