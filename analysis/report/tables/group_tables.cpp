#include <set>

#include "analysis/report/tables/cells.hpp"
#include "analysis/report/tables/tables.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

table all_reduce_table(const analysis::report& report) {
  table result{
      .caption = "All-reduce",
      .notes = {
          "algbw is size / time, and busbw is algbw x 2 (ranks - 1) / ranks, as in nccl-tests."}};
  bool has_limit = false;
  for (const tenant_row& of : measured_tenants(report)) {
    if (figure_named("algbw_gb_per_s").read(of).value > 0.0) {
      has_limit |= figure_named("memory_limit_share").read(of).value.has_value();
      add_row(result, of.labels,
              {{"µs each", rounded_text(1e6 / of.summary().mean_qps())},
               figure_cell("algbw_gb_per_s", of),
               figure_cell("busbw_gb_per_s", of),
               figure_cell("memory_limit_share", of)});
    }
  }
  if (has_limit) {
    result.notes.emplace_back(
        "At the memory limit, each input is read and each output written once, as fast as a large "
        "copy in device memory. Vectors that fit in a cache can exceed it.");
  }
  return result;
}

table rank_table(const analysis::report& report) {
  table result{.caption = "Ranks"};
  std::set<std::string> notes;
  for (const tenant_row& of : measured_tenants(report)) {
    const auto& ranks = of.summary().ranks;
    if (!ranks || figure_named("algbw_gb_per_s").read(of).value) {
      continue;
    }
    if (ranks->idle_share) {
      notes.insert(
          "A rank is idle while it waits for a peer or a query; a rank that waits for the device "
          "is not. The slowest is named where one works clearly longer than another.");
    }
    if (ranks->ideal_idle_share) {
      notes.insert(
          "The formula is 1 - inflight / stages, and at least 0. It holds for equal stages on "
          "units of their own.");
    }
    if (of.slowdown->over_unsplit) {
      notes.insert("Unsplit is one process that does the same products on the whole device.");
    }
    add_row(result, of.labels,
            {figure_cell("idle_share", of),
             figure_cell("ideal_idle_share", of),
             {"slowest rank", ranks->slowest_rank ? std::to_string(*ranks->slowest_rank) : "-"},
             figure_cell("speedup_over_unsplit", of)});
  }
  result.notes.assign(notes.begin(), notes.end());
  return notes.empty() ? table{} : result;
}

}  // namespace cotenant::analysis
