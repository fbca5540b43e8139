#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/report/charts/chart.hpp"
#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

// Drawing a report's figures with gnuplot.
namespace cotenant::launcher {

using study_figures = std::vector<std::vector<analysis::figure>>;

/// Where there are several studies, the names of their figures end in "-study1" and so on.
study_figures figures_of_studies(std::span<const analysis::report> studies);

/// The figures as files that save_figures writes to this folder.
analysis::block linked_gallery(const std::vector<analysis::figure>& figures,
                               const std::string& folder);

/// The figures as SVG or, where they cannot be drawn, a paragraph that says how to get them.
analysis::block draw_gallery(const std::vector<analysis::figure>& figures);

/// Throws input_error if save_figures would fail or, unasked, overwrite.
void check_figures_folder(const std::string& folder, bool overwrite);

/// Each figure as SVG and PDF, with its data as CSV and its gnuplot script.
void save_figures(const study_figures& figures, const std::string& folder);

}  // namespace cotenant::launcher
