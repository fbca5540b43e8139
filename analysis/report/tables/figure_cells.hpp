#pragma once

// The columns and cells of declared figures.

#include <string>
#include <string_view>

#include "analysis/figures/figure_spec.hpp"
#include "analysis/report/document.hpp"

namespace cotenant::analysis {

/// "5,540 ± 40", "1.57 [1.55, 1.59]", "97%", "over 27.8", or "-".
std::string figure_text(const figure_spec& figure, const figure_value& found);

column column_of(std::string_view key, std::string group = "");
std::string cell_of(std::string_view key, const figure_subject& of);

}  // namespace cotenant::analysis
