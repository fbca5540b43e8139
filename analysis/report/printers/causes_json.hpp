#pragma once

// The parts of the printed JSON that say what was observed, and what follows from it.

#include <optional>

#include "analysis/report/report.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::analysis {

json interval_json(const std::optional<interval>& range);
json figure_json(const figure_spec& figure, const figure_value& found);

json finding_json(const finding& found, const model::scenario& scenario);

/// A tenant's `observed`, `unobserved_reason`, `blame` and what goes with those.
json tenant_causes_json(const analysis::report& report, std::size_t point, std::size_t tenant);

/// A point's `device_activity` .
json activity_json(const analysis::report& report, std::size_t point);

}  // namespace cotenant::analysis
