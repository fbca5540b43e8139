#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/figures/figure_spec.hpp"
#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// "5,540 ± 40", "1.57 [1.55, 1.59]", "97%", "over 27.8", or "-".
std::string figure_text(const figure_spec& figure, const figure_value& found);

column column_of(std::string_view key, std::string group = "");
std::string cell_of(std::string_view key, const figure_subject& of);

using cell_rows = std::vector<std::vector<std::string>>;

/// Puts what varies, and the tenant, before the rows that `rows_of` gives for each measured tenant.
table per_tenant(const analysis::report& report, table layout,
                 const std::function<cell_rows(std::size_t point, std::size_t tenant)>& rows_of);

/// The same, but without the tenant's column where no point has several.
table per_named_tenant(
    const analysis::report& report, table layout,
    const std::function<cell_rows(std::size_t point, std::size_t tenant)>& rows_of);

}  // namespace cotenant::analysis
