#include <algorithm>
#include <map>
#include <regex>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "analysis/observation/query_figures.hpp"
#include "analysis/report/printers/group_cells.hpp"
#include "analysis/report/printers/printers.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/catalog.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::analysis {
namespace {

std::string csv_text(const std::string& plain) {
  std::string text = printable(plain);
  // A spreadsheet runs a cell that starts with one of these, even in quotes, unless it is only a
  // number or a dash.
  static const std::regex harmless{R"(-((\d{1,20}(\.\d{0,20})?|\.\d{1,20})([eE][-+]?\d{1,3})?)?)"};
  if (const auto start = trimmed(text);
      !start.empty() && std::string_view{"=+-@"}.find(start.front()) != std::string_view::npos &&
      !std::regex_match(text, harmless)) {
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

json comparison_cells(const comparison* found) {
  json cells = {{"baseline", nullptr},       {"metric", nullptr},          {"ratio", nullptr},
                {"ratio_ci95_low", nullptr}, {"ratio_ci95_high", nullptr}, {"verdict", nullptr}};
  if (found == nullptr) {
    return cells;
  }
  cells.update({{"baseline", found->request.baseline},
                {"metric", as_json(found->metric)},
                {"ratio", as_json(found->ratio)},
                {"verdict", as_json(found->outcome)}});
  if (const auto& range = found->ratio_ci95) {
    cells.update({{"ratio_ci95_low", range->low}, {"ratio_ci95_high", range->high}});
  }
  return cells;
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

void add_interval(json& row, const std::string& name, const std::optional<interval>& range) {
  row[name + "_ci95_low"] = range ? json(range->low) : json();
  row[name + "_ci95_high"] = range ? json(range->high) : json();
}

void add_program_figures(json& row, const group_summary& group, const tenant_slowdown& slowdown,
                         const model::settings& settings) {
  const auto add = [&](const char* name, const std::optional<estimate>& value, double factor) {
    row[name] = value ? json(value->mean * factor) : json();
  };
  const bool is_job = workloads::traits_of(settings).holds_window_open;
  const token_summary tokens = group.tokens.value_or(token_summary{});
  add("run_s", is_job ? group.mean_samples.estimate() : std::nullopt, 1e-3);
  add("runs_per_hour", is_job ? group.qps : std::nullopt, 3600);
  row["run_slowdown"] = as_json(slowdown.run_time);
  add("score_per_copy", group.score ? std::optional{group.score->per_copy} : std::nullopt, 1);
  add("score_total", group.metric(metric_kind::score), 1);
  row["score_slowdown"] = as_json(slowdown.score);
  row["errors"] = group.errors ? json(group.errors->total()) : json();
  add("tokens_per_s", group.tokens ? std::optional{tokens.per_s} : std::nullopt, 1);
  row.update({{"first_token_p50_ms", as_json(tokens.first_token.quantile_ms(0.5))},
              {"first_token_p99_ms", as_json(tokens.first_token.quantile_ms(0.99))},
              {"token_gap_p50_ms", as_json(tokens.gaps.quantile_ms(0.5))},
              {"token_gap_p99_ms", as_json(tokens.gaps.quantile_ms(0.99))}});
}

/// Each param of any point, as the name of its column and as its own.
std::map<std::string, std::pair<const setting_spec*, std::string>> param_columns(
    const analysis::report& report) {
  std::map<std::string, std::pair<const setting_spec*, std::string>> columns;
  for (const setting_spec& spec : *report.design.table) {
    for (const std::size_t index :
         spec.shape == setting_shape::keyed ? report.design.points : std::vector<std::size_t>{}) {
      for (const model::settings& settings : report.source->points[index].scenario.all_settings()) {
        for (const auto& entry : variables_of(spec.get(settings))) {
          columns[spec.name + '.' + entry.first] = {&spec, entry.first};
        }
      }
    }
  }
  return columns;
}

/// `compared` is against the point's first baseline, if it has one.
json csv_row(const analysis::report& report, std::size_t index, std::size_t tenant,
             const comparison* compared) {
  const point_summary& summary = report.points[index];
  const std::string& name = summary.source->scenario.tenants[tenant].name;
  const model::settings settings = summary.source->scenario.settings_of(tenant);
  const group_summary& group = summary.tenants[tenant];
  const device_info* const device = summary.machine->device_of(settings);
  const auto range = group.qps ? group.qps->ci95() : std::nullopt;

  json row = {{"point", index}, {"case", summary.source->case_name}, {"tenant", name}};
  add_settings(row, report.design, settings, true);
  row.update({{"run", report.source->runs[summary.source->run].source},
              {"host", summary.machine->hostname},
              {"device", device != nullptr ? device->name : ""},
              {"driver", device != nullptr ? device->driver : ""},
              {"status", as_json(summary.status)},
              {"reason", as_json(summary.reason)},
              {"trials", summary.trials.size()},
              {"qps", group.qps ? json(group.qps->mean) : json()},
              {"qps_ci95_low", range ? json(std::max(range->low, 0.0)) : json()},
              {"qps_ci95_high", range ? json(range->high) : json()},
              {"qps_per_worker", as_json(group.qps_per_worker)},
              {"p50_ms", as_json(group.latency.quantile_ms(0.5))},
              {"p99_ms", as_json(group.latency.quantile_ms(0.99))},
              {"max_ms", as_json(group.latency.quantile_ms(1))},
              {"gb_per_s", as_json(group.gb_per_s)},
              {"fairness", as_json(group.fairness)},
              {"warnings", joined(report.cautions[index], " ")}});
  const tenant_slowdown& slowdown = report.interferences[index].tenants[tenant];
  row.update({{"offered_qps", as_json(group.offered_qps)},
              {"overloaded", group.overloaded},
              {"slo_met", as_json(group.target_met)},
              {"qps_slowdown", as_json(slowdown.qps)},
              {"p99_slowdown", as_json(slowdown.p99)}});
  row.update(comparison_cells(compared));
  const finding* const limit = main_finding(report.findings[index], tenant);
  row["limit"] = limit != nullptr ? as_json(limit->kind) : json();
  row["limit_share"] = limit != nullptr ? as_json(limit->share) : json();
  const scaling_step& step = report.scaling[index].tenants[tenant];
  row.update({{"speedup", as_json(step.speedup)}, {"efficiency", as_json(step.efficiency)}});
  add_interval(row, "p99", group.p99_ci95);
  row["max_rate"] = as_json(group.max_rate);
  add_interval(row, "max_rate", group.max_rate_ci95);
  add_interval(row, "qps_slowdown", slowdown.qps_ci95);
  add_interval(row, "p99_slowdown", slowdown.p99_ci95);
  row["slo_shown"] = group.target_met ? json(group.target_shown) : json();

  const auto inside = query_figures_of(summary, tenant);
  const auto culprit = report.blames[index][tenant].worst_neighbour();
  row.update(
      {{"gpu_busy", inside ? as_json(inside->gpu_busy) : json()},
       {"kernels_per_query", inside ? as_json(inside->per_query(inside->seen->kernels)) : json()},
       {"joules_per_query", as_json(summary.joules_per_query())},
       {"blamed", culprit ? json(summary.source->scenario.tenants[*culprit].name) : json()},
       {"blamed_share", culprit ? json(report.blames[index][tenant].share_of(*culprit)) : json()}});
  add_program_figures(row, group, slowdown, settings);

  const auto worker =
      std::ranges::find(summary.workers, static_cast<int>(tenant),
                        [](const worker_summary& each) { return each.sample->tenant; });
  row["units_granted"] = worker != summary.workers.end() && worker->sample->cus.granted > 0
                             ? json(worker->sample->cus.granted)
                             : json();
  add_interval(row, "speedup", step.speedup_ci95);
  row.update(group_cells(report, index, tenant));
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
  std::vector<json> rows;
  for (const std::size_t index : report.design.points) {
    for (std::size_t tenant = 0; tenant < report.points[index].tenants.size(); ++tenant) {
      json& row = rows.emplace_back(csv_row(report, index, tenant, compared[{index, tenant}]));
      for (const auto& [column, param] : params) {
        const auto values = variables_of(
            param.first->get(report.source->points[index].scenario.settings_of(tenant)));
        row[column] = values.contains(param.second) ? json(values.at(param.second)) : json();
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

std::string to_csv(const figure& drawn) {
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
