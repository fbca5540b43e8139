#include "analysis/report/printers/group_cells.hpp"

#include <cstddef>
#include <optional>

#include "model/support/json.hpp"

namespace cotenant::analysis {

json group_cells(const analysis::report& report, std::size_t point, std::size_t tenant) {
  const rank_figures ranks = report.points[point].tenants[tenant].ranks.value_or(rank_figures{});
  const auto mean = [](const std::optional<estimate>& value) {
    return value ? json(value->mean) : json();
  };
  return {
      {"algbw_gb_per_s", mean(ranks.algbw_gb_per_s)},
      {"busbw_gb_per_s", mean(ranks.busbw_gb_per_s)},
      {"memory_limit_share", as_json(report.memory_limit_share(point, tenant))},
      {"idle_share", mean(ranks.idle_share)},
      {"ideal_idle_share", as_json(ranks.ideal_idle_share)},
      {"slowest_rank", as_json(ranks.slowest_rank)},
      {"speedup_over_unsplit", as_json(report.interferences[point].tenants[tenant].over_unsplit)}};
}

}  // namespace cotenant::analysis
