#pragma once

#include "analysis/report/report.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::analysis {

/// Null unless the report is of a placement.
json placement_json(const analysis::report& report);

}  // namespace cotenant::analysis
