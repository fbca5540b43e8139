#pragma once

#include <string>

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

// Drawing a report's figures with gnuplot.
namespace cotenant::launcher {

/// The figures as SVG or, where they cannot be drawn, a paragraph that says how to get them.
analysis::block draw_gallery(const analysis::report& report);

/// Throws input_error if save_figures would fail or, unasked, overwrite.
void check_figures_folder(const std::string& folder, bool overwrite);

/// Each figure as SVG and PDF, with its data as CSV and its gnuplot script.
void save_figures(const analysis::report& report, const std::string& folder);

}  // namespace cotenant::launcher
