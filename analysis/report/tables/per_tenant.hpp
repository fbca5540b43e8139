#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

using cell_rows = std::vector<std::vector<std::string>>;

/// Puts what varies, and the tenant, before the rows that `rows_of` gives for each measured tenant.
table per_tenant(const analysis::report& report, table layout,
                 const std::function<cell_rows(std::size_t point, std::size_t tenant)>& rows_of);

/// The same, but without the tenant's column where no point has several.
table per_named_tenant(
    const analysis::report& report, table layout,
    const std::function<cell_rows(std::size_t point, std::size_t tenant)>& rows_of);

}  // namespace cotenant::analysis
