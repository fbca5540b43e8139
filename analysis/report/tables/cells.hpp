#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/figures/figure_spec.hpp"
#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

/// "5,540 ± 40", "1.57 [1.55, 1.59]", "97%", "over 27.8", or "-".
std::string figure_text(const figure_spec& figure, const figure_value& found);

column column_of(std::string_view key, std::string banner = "");
std::string cell_of(std::string_view key, const figure_subject& of);

/// "27.8", or "over 27.8" for a lower bound.
inline std::string p99_cell(const tenant_summary& stats) {
  return lower_bound_text(stats.p99_ms(), stats.p99_is_lower_bound());
}

using cell_rows = std::vector<std::vector<std::string>>;

/// Puts a column for each thing that varies before the table's own.
void add_label_columns(table& to, const analysis::design& design);

/// A new row that has the point's cells in those columns.
std::vector<std::string>& add_labelled_row(table& to, const analysis::design& design,
                                           std::size_t point);

/// One tenant of a measured point.
struct tenant_row : figure_subject {
  std::size_t point_index;
  std::size_t tenant_index;
  std::vector<std::string>* notes;  ///< The table's.
};

using row_maker = std::function<cell_rows(const tenant_row&)>;

/// The table with the rows of each measured tenant, led by what varies and by the tenant's name.
table per_tenant(const analysis::report& report, table layout, const row_maker& rows_of);

/// The same, but without the tenant's column where no point has several.
table per_named_tenant(const analysis::report& report, table layout, const row_maker& rows_of);

}  // namespace cotenant::analysis
