#include <set>

#include "analysis/report/tables/cells.hpp"
#include "analysis/report/tables/tables.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

table all_reduce_table(const analysis::report& report) {
  const table layout{
      .caption = "All-reduce",
      .columns = {{"µs each"},
                  column_of("algbw_gb_per_s"),
                  column_of("busbw_gb_per_s"),
                  column_of("memory_limit_share")},
      .notes = {
          "algbw is size / time, and busbw is algbw x 2 (ranks - 1) / ranks, as in nccl-tests."}};
  bool has_limit = false;
  table made = per_named_tenant(report, layout, [&](const tenant_row& of) -> cell_rows {
    if (!(figure_named("algbw_gb_per_s").read(of).value > 0.0)) {
      return {};
    }
    has_limit |= figure_named("memory_limit_share").read(of).value.has_value();
    return {{rounded_text(1e6 / of.summary().mean_qps()), cell_of("algbw_gb_per_s", of),
             cell_of("busbw_gb_per_s", of), cell_of("memory_limit_share", of)}};
  });
  if (has_limit) {
    made.notes.emplace_back(
        "At the memory limit, each input is read and each output written once, as fast as a large "
        "copy in device memory. Vectors that fit in a cache can exceed it.");
  }
  return made;
}

table rank_table(const analysis::report& report) {
  const table layout{.caption = "Ranks",
                     .columns = {column_of("idle_share"),
                                 column_of("ideal_idle_share"),
                                 {"slowest rank"},
                                 column_of("speedup_over_unsplit")}};
  std::set<std::string> notes;
  table made = per_named_tenant(report, layout, [&](const tenant_row& of) -> cell_rows {
    const auto& ranks = of.summary().ranks;
    if (!ranks || figure_named("algbw_gb_per_s").read(of).value) {
      return {};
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
    return {{cell_of("idle_share", of), cell_of("ideal_idle_share", of),
             ranks->slowest_rank ? std::to_string(*ranks->slowest_rank) : "-",
             cell_of("speedup_over_unsplit", of)}};
  });
  made.notes.assign(notes.begin(), notes.end());
  if (notes.empty()) {
    made.rows.clear();
  }
  return made;
}

}  // namespace cotenant::analysis
