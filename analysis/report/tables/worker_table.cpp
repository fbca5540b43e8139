#include <algorithm>
#include <cstddef>
#include <set>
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

void add_total(table& to, const point_summary& summary, bool with_ranks) {
  const tenant_summary& total = summary.total;
  std::vector<std::string>& cells = to.rows.emplace_back(1, "total");
  for (const char* key : {"qps", "p50_ms", "p99_ms", "max_ms", "gb_per_s"}) {
    cells.push_back(cell_of(key, {summary}));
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
  std::set<std::string> devices;
  for (const auto& worker : summary.workers) {
    devices.insert(worker.sample->device);
  }
  const bool with_priorities = std::ranges::any_of(
      summary.workers, [](const worker_summary& each) { return !each.sample->priorities.empty(); });

  table result{.columns = {{"worker", false},
                           {"QPS ± 95%"},
                           column_of("p50_ms"),
                           column_of("p99_ms"),
                           column_of("max_ms"),
                           column_of("gb_per_s"),
                           {"units"}}};
  const bool with_ranks = std::ranges::any_of(
      summary.tenants, [](const tenant_summary& each) { return each.ranks.has_value(); });
  if (with_ranks) {
    result.columns.push_back({"working"});
  }
  if (with_priorities) {
    result.columns.push_back({"priorities"});
  }
  if (devices.size() > 1) {
    result.columns.push_back({"device", false});
  }
  for (std::size_t index = 0; const auto& worker : summary.workers) {
    const tenant& owner = tenants.at(static_cast<std::size_t>(worker.sample->tenant));
    const tenant_summary& stats =
        summary.tenants.at(static_cast<std::size_t>(worker.sample->tenant));
    const bool counts = worker.sample->counts_queries();
    std::vector<std::string>& cells = result.rows.emplace_back(std::vector<std::string>{
        tenants.size() > 1 ? fmt::format("{} ({})", index, owner.name) : std::to_string(index),
        stats.qps && counts ? estimate_text(worker.qps) : "-", rounded_text(worker.p50_ms),
        lower_bound_text(worker.p99_ms, stats.p99_is_lower_bound()),
        lower_bound_text(worker.max_ms, stats.p99_is_lower_bound()),
        rounded_text(counts ? worker.gb_per_s : std::nullopt), units_text(worker.sample->cus)});
    if (with_ranks) {
      cells.push_back(working_text(stats, *worker.sample));
    }
    if (with_priorities) {
      cells.push_back(priorities_text(*worker.sample));
    }
    if (devices.size() > 1) {
      cells.push_back(worker.sample->device);
    }
    ++index;
  }
  if (summary.total.qps) {
    add_total(result, summary, with_ranks);
  }
  return result;
}

}  // namespace cotenant::analysis
