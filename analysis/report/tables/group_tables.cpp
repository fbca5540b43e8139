#include "analysis/report/tables/group_tables.hpp"

#include <cstddef>
#include <optional>
#include <set>
#include <string>

#include "analysis/report/tables/per_tenant.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

table all_reduce_table(const analysis::report& report) {
  const table layout{
      .caption = "All-reduce",
      .columns = {{"µs each"}, {"algbw GB/s ± 95%"}, {"busbw GB/s ± 95%"}, {"of the memory limit"}},
      .notes = {
          "algbw is size / time, and busbw is algbw x 2 (ranks - 1) / ranks, as in nccl-tests."}};
  bool has_limit = false;
  table made =
      per_named_tenant(report, layout, [&](std::size_t index, std::size_t tenant) -> cell_rows {
        const group_summary& group = report.points[index].tenants[tenant];
        if (!group.ranks || !group.ranks->algbw_gb_per_s || !group.qps || group.qps->mean <= 0) {
          return {};
        }
        const auto share = report.memory_limit_share(index, tenant);
        has_limit |= share.has_value();
        return {{rounded_text(1e6 / group.qps->mean), estimate_text(group.ranks->algbw_gb_per_s),
                 estimate_text(group.ranks->busbw_gb_per_s), percent_text(share)}};
      });
  if (has_limit) {
    made.notes.emplace_back(
        "At the memory limit, each input is read and each output written once, as fast as a large "
        "copy in device "
        "memory. Vectors that fit in a cache can exceed it.");
  }
  return made;
}

table rank_table(const analysis::report& report) {
  const table layout{
      .caption = "Ranks",
      .columns = {
          {"idle"}, {"idle by the formula"}, {"slowest rank"}, {"speed over unsplit [95%]"}}};
  std::set<std::string> notes;
  table made =
      per_named_tenant(report, layout, [&](std::size_t index, std::size_t tenant) -> cell_rows {
        const auto& ranks = report.points[index].tenants[tenant].ranks;
        if (!ranks || ranks->algbw_gb_per_s) {
          return {};
        }
        const tenant_slowdown& against = report.interferences[index].tenants[tenant];
        if (ranks->idle_share) {
          notes.insert(
              "A rank is idle while it waits for a peer or a query; a rank that waits for the "
              "device is not. "
              "The slowest is named where one works clearly longer than another.");
        }
        if (ranks->ideal_idle_share) {
          notes.insert(
              "The formula is 1 - inflight / stages, and at least 0. It holds for equal stages on "
              "units of their own.");
        }
        if (against.over_unsplit) {
          notes.insert("Unsplit is one process that does the same products on the whole device.");
        }
        return {{percent_text(ranks->idle_share ? std::optional{ranks->idle_share->mean}
                                                : std::nullopt),
                 percent_text(ranks->ideal_idle_share),
                 ranks->slowest_rank ? std::to_string(*ranks->slowest_rank) : "-",
                 ratio_text(against.over_unsplit, against.over_unsplit_ci95)}};
      });
  made.notes.assign(notes.begin(), notes.end());
  if (notes.empty()) {
    made.rows.clear();
  }
  return made;
}

}  // namespace cotenant::analysis
