#pragma once

#include <cstddef>

#include "analysis/report/report.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::analysis {

/// A tenant's figures as a group, under the names that JSON and CSV share. All are null for a
/// tenant that is no group.
json group_cells(const analysis::report& report, std::size_t point, std::size_t tenant);

}  // namespace cotenant::analysis
