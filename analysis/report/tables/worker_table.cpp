#include <algorithm>
#include <cstddef>
#include <vector>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/tables/cells.hpp"
#include "analysis/report/tables/tables.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

std::string units_text(const units_record& units) {
  std::string text = units.granted > 0 ? std::to_string(units.granted) : "-";
  if (units.asked != units.granted) {
    text += fmt::format(" (asked {})", units.asked);
  }
  if (units.observed && units.observed != units.granted) {
    text += fmt::format(" (seen {})", *units.observed);
  }
  return text;
}

std::string priorities_text(const worker_result& worker) {
  const auto granted = mapped(
      worker.priorities, [](const priority_record& each) { return std::to_string(each.granted); });
  return granted.empty() ? "-" : joined(granted, ",");
}

void add_total(table& to, const point_summary& summary) {
  const bool with_ranks = std::ranges::any_of(
      summary.tenants, [](const tenant_summary& each) { return each.ranks.has_value(); });
  const tenant_summary& total = summary.total;
  std::vector<std::string>& cells = to.rows.emplace_back(1, "total");
  for (const char* key : {"qps", "p50_ms", "p99_ms", "max_ms", "gb_per_s"}) {
    cells.push_back(figure_cell(key, {summary}).text);
  }
  cells.resize(to.columns.size());
  to.last_row_is_total = true;
  to.notes.push_back(with_ranks ? "The first rank counts the queries of its group, and a rank is "
                                  "working unless it waits for a peer or a query. "
                                : fmt::format("Fairness {} (1 is an equal share each). ",
                                              rounded_text(total.fairness)));
  if (total.gb_per_s) {
    to.notes.back() += total.crosses_link ? "GB/s counts bytes up plus down."
                                          : "GB/s counts bytes read plus written in device memory.";
  }
}

std::string working_text(const tenant_summary& stats, const worker_result& worker) {
  const auto rank = static_cast<std::size_t>(worker.group.value_or(rank_record{}).rank);
  return stats.ranks && rank < stats.ranks->working.size()
             ? percent_text(stats.ranks->working[rank])
             : "-";
}

}  // namespace

table worker_table(const point_summary& summary) {
  const auto& tenants = summary.scenario().tenants;
  const auto devices =
      set_of(summary.workers, [](const worker_summary& each) { return each.sample->device; });
  const auto heading_for = [](std::string_view key) { return heading_of(figure_named(key)); };
  table result;
  for (const worker_summary& worker : summary.workers) {
    const worker_result& sample = *worker.sample;
    const auto tenant = static_cast<std::size_t>(sample.tenant);
    const tenant_summary& stats = summary.tenants.at(tenant);
    const bool counts = sample.counts_queries();
    const std::string owner = tenants.size() > 1 ? " (" + tenants.at(tenant).name + ')' : "";
    add_row(result, {text_cell("worker", std::to_string(result.rows.size()) + owner)},
            {{"QPS ± 95%", stats.qps && counts ? throughput_cell(stats, worker.qps) : "-"},
             {heading_for("p50_ms"), rounded_text(worker.p50_ms)},
             {heading_for("p99_ms"), lower_bound_text(worker.p99_ms, stats.p99_is_lower_bound())},
             {heading_for("max_ms"), lower_bound_text(worker.max_ms, stats.p99_is_lower_bound())},
             {heading_for("gb_per_s"), rounded_text(counts ? worker.gb_per_s : std::nullopt)},
             {"units", units_text(sample.cus)},
             {"working", working_text(stats, sample)},
             {"priorities", priorities_text(sample)},
             text_cell("device", devices.size() > 1 ? sample.device : "")});
  }
  if (summary.total.qps) {
    add_total(result, summary);
  }
  return result;
}

}  // namespace cotenant::analysis
