#pragma once

#include <string>
#include <vector>

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

table probe_table(const device_probe& probe);

/// How busy the engines were in each timeline. It has no rows if there is none.
table occupancy_table(const analysis::report& report);

}  // namespace cotenant::analysis
