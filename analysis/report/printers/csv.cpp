#include <algorithm>
#include <charconv>
#include <map>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "analysis/report/decision/decision.hpp"
#include "analysis/report/printers/causes_json.hpp"
#include "analysis/report/printers/printers.hpp"
#include "analysis/report/wording/wording.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::analysis {
namespace {

/// The order of the columns that have been released. Any others follow them.
constexpr std::string_view released_columns =
    "run host device driver status reason trials qps qps_ci95_low qps_ci95_high qps_per_worker "
    "p50_ms p99_ms max_ms gb_per_s fairness warnings offered_qps overloaded slo_met qps_slowdown "
    "p99_slowdown baseline metric ratio ratio_ci95_low ratio_ci95_high verdict limit limit_share "
    "speedup efficiency p99_ci95_low p99_ci95_high max_rate max_rate_ci95_low max_rate_ci95_high "
    "qps_slowdown_ci95_low qps_slowdown_ci95_high p99_slowdown_ci95_low p99_slowdown_ci95_high "
    "slo_shown gpu_busy kernels_per_query joules_per_query blamed blamed_share run_s runs_per_hour "
    "run_slowdown score_per_copy score_total score_slowdown errors tokens_per_s first_token_p50_ms "
    "first_token_p99_ms token_gap_p50_ms token_gap_p99_ms units_granted speedup_ci95_low "
    "speedup_ci95_high algbw_gb_per_s busbw_gb_per_s memory_limit_share idle_share "
    "ideal_idle_share slowest_rank speedup_over_unsplit";

bool is_negative_number(std::string_view text) {
  double value = 0;
  return text.size() > 1 && text[0] == '-' &&
         text.find_first_not_of("-+.eE0123456789") == std::string_view::npos &&
         std::from_chars(text.begin(), text.end(), value).ptr == text.end();
}

std::string csv_text(const std::string& plain) {
  std::string text = printable(plain);
  // A spreadsheet runs a cell that starts with one of these, even in quotes, unless it is only a
  // number or a dash.
  if (const auto start = trimmed(text);
      !start.empty() && std::string_view{"=+-@"}.find(start.front()) != std::string_view::npos &&
      text != "-" && !is_negative_number(text)) {
    text.insert(0, "'");
  }
  return text.find_first_of(",;\"") == std::string::npos
             ? text
             : '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string csv_cell(const json& value) {
  if (value.is_null()) {
    return "";
  }
  return value.is_string() ? csv_text(value.get<std::string>()) : dump_json(value);
}

/// Rows are objects with the same keys, which head the columns.
std::string csv_table(const std::vector<json>& rows) {
  std::string text;
  for (const json& row : rows) {
    std::vector<std::string> names;
    std::vector<std::string> cells;
    for (const auto& [name, value] : row.get_ref<const json::object_t&>()) {
      names.push_back(csv_text(name));
      cells.push_back(csv_cell(value));
    }
    text += (text.empty() ? joined(names, ",") + '\n' : "") + joined(cells, ",") + '\n';
  }
  return text;
}

void add_settings(json& row, const analysis::design& design, const model::settings& settings,
                  bool leading) {
  for (const setting_spec& spec : *design.table) {
    if ((std::ranges::count(workloads::leading_settings, spec.name) != 0) != leading) {
      continue;
    }
    json& cell = row[row.contains(spec.name) ? "setting." + spec.name : spec.name];
    if (spec.applies(settings)) {
      cell = workloads::value_json(spec, settings);
      cell = cell.is_structured() ? json(spec.display(settings)) : cell;
    }
  }
}

void add_interval(json& row, std::string_view stem, const std::optional<interval>& range) {
  row[fmt::format("{}_ci95_low", stem)] = range ? json(std::max(range->low, 0.0)) : json();
  row[fmt::format("{}_ci95_high", stem)] =
      range && std::isfinite(range->high) ? json(range->high) : json();
}

/// The columns of all points' params, by their headings.
std::map<std::string, value_reader> param_columns(const analysis::report& report) {
  std::map<std::string, value_reader> columns;
  for (const setting_spec& spec : *report.design.table) {
    if (spec.shape == setting_shape::keyed) {
      for (const std::size_t index : report.design.points) {
        columns.merge(readers_of(spec, report.points[index].scenario().all_settings()));
      }
    }
  }
  return columns;
}

/// `row` has the columns that go first. `compared` is against the point's first baseline, if it has
/// one.
json csv_row(json row, const analysis::report& report, std::size_t index, std::size_t tenant,
             const comparison* compared) {
  const point_summary& summary = report.points[index];
  const std::string& name = summary.scenario().tenants[tenant].name;
  const model::settings settings = summary.settings(tenant);
  const tenant_summary& stats = summary.tenants[tenant];
  const device_info* const device = summary.machine->device_of(settings);
  row.update(
      {{"point", report.number_of(index)}, {"case", summary.source->case_name}, {"tenant", name}});
  add_settings(row, report.design, settings, true);
  static const std::vector<std::string> released = split(released_columns, ' ');
  for (const std::string& column : released) {
    row[column] = nullptr;
  }
  for (const figure_spec& figure : figure_table()) {
    const figure_value found = figure.read(report.subject(index, tenant));
    row[std::string{figure.key}] = figure_json(figure, found);
    if (!figure.interval.empty()) {
      add_interval(row, figure.interval, found.ci95);
    }
  }
  row.update(
      {{"run", report.source->runs[summary.source->run].source},
       {"host", summary.machine->hostname},
       {"device", device != nullptr ? device->name : ""},
       {"driver", device != nullptr ? device->driver : ""},
       {"status", as_json(summary.status)},
       {"reason", as_json(summary.reason)},
       {"trials", summary.trials.size()},
       {"warnings", joined(caution_sentences(report.cautions[index], summary.scenario()), " ")},
       {"overloaded", stats.overloaded()},
       {"slo_met", as_json(stats.target_met)},
       {"slo_shown", stats.targets.empty() ? json() : json(stats.target_met == true)},
       {"slo_verdict", stats.targets.empty() ? json() : json(verdict_name(stats.target_met))},
       {"keeps_up", as_json(stats.keeps_up)},
       {"slowest_rank", as_json(stats.ranks.value_or(rank_figures{}).slowest_rank)}});
  if (compared != nullptr) {
    row.update({{"baseline", report.number_of(compared->request.baseline)},
                {"metric", compared->metric->name()},
                {"ratio", as_json(compared->ratio)},
                {"verdict", compared->outcome_name()}});
    add_interval(row, "ratio", compared->ratio_ci95);
  }
  if (const finding* const limit = main_finding(report.findings[index], tenant)) {
    row.update({{"limit", as_json(limit->kind)}, {"limit_share", as_json(limit->share)}});
  }
  if (const auto culprit = report.blames[index][tenant].worst_neighbour()) {
    row.update({{"blamed", summary.scenario().tenants[*culprit].name},
                {"blamed_share", report.blames[index][tenant].share_of(*culprit)}});
  }
  if (const worker_result* const worker = summary.worker_of(tenant);
      worker != nullptr && worker->cus.granted > 0) {
    row["units_granted"] = worker->cus.granted;
  }
  add_settings(row, report.design, settings, false);
  return row;
}

}  // namespace

std::string to_csv(const analysis::report& report) {
  std::map<std::pair<std::size_t, std::size_t>, const comparison*> compared;
  for (const comparison& each : report.comparisons) {
    compared.emplace(std::pair{each.request.candidate, each.tenant}, &each);
  }
  const auto params = param_columns(report);
  const json lead = report.gate ? json{{"gate", gate_verdict(report)}} : json::object();
  std::vector<json> rows;
  for (const std::size_t index : report.design.points) {
    for (std::size_t tenant = 0; tenant < report.points[index].tenants.size(); ++tenant) {
      json& row =
          rows.emplace_back(csv_row(lead, report, index, tenant, compared[{index, tenant}]));
      for (const auto& [column, read] : params) {
        row[column] = as_json(read(report.points[index].settings(tenant)));
      }
    }
  }
  return csv_table(rows);
}

std::string to_csv(const document& content) {
  std::vector<json> rows;
  std::vector<json> facts;
  const table* first = nullptr;
  for (const block& each : content.blocks) {
    if (const auto* const listed = std::get_if<fact_list>(&each)) {
      for (const auto& [name, value] : listed->items) {
        facts.push_back({{"name", name}, {"value", value}});
      }
    }
    const table* const grid = std::get_if<table>(&each);
    first = first != nullptr ? first : grid;
    if (grid == nullptr || !std::ranges::equal(grid->columns, first->columns, {}, &column::heading,
                                               &column::heading)) {
      continue;
    }
    for (const auto& cells : grid->rows) {
      json& row = rows.emplace_back();
      for (std::size_t i = 0; i < cells.size(); ++i) {
        row[grid->columns[i].heading] = cells[i];
      }
    }
  }
  return csv_table(first != nullptr ? rows : facts);
}

std::string to_csv(const chart& drawn) {
  const std::map<double, std::string> labels{drawn.x.ticks.begin(), drawn.x.ticks.end()};
  std::vector<json> rows;
  for (const series& line : drawn.data) {
    for (const mark& each : line.marks) {
      rows.push_back({{"series", line.name},
                      {"x", each.x},
                      {"x_label", labels.contains(each.x) ? labels.at(each.x) : ""},
                      {"y", each.y},
                      {"low", each.range.low},
                      {"high", each.range.high},
                      {"lower_bound", each.is_lower_bound}});
    }
  }
  return csv_table(rows);
}

}  // namespace cotenant::analysis
