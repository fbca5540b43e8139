#pragma once

#include <optional>
#include <string>

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// One point: a row for each worker, and their total.
table worker_table(const point_summary& summary);

/// A row for each point, or for each tenant of each point.
table point_table(const analysis::report& report);

/// QPS with the main axis down and another across. Null unless two things vary.
std::optional<table> pivot_table(const analysis::report& report);

table comparison_table(const analysis::report& report);

/// What a comparison's two points are called, and what they have in common.
struct arm_names {
  std::string baseline;
  std::string candidate;
  std::string where;
  std::string place;  ///< The same as a sentence says it, and without the tenant.
};

arm_names arms_of(const analysis::report& report, const comparison& compared);

}  // namespace cotenant::analysis
