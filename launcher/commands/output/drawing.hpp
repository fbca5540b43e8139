#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/report/charts/charts.hpp"
#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

// Drawing a report's charts with gnuplot.
namespace cotenant::launcher {

using study_charts = std::vector<std::vector<analysis::chart>>;

/// Where there are several studies, the names of their charts end in "-study1" and so on.
study_charts charts_of_studies(std::span<const analysis::report> studies);

/// The charts as files that save_charts writes to this folder.
analysis::block linked_gallery(const std::vector<analysis::chart>& charts,
                               const std::string& folder);

/// The charts as SVG or, where they cannot be drawn, a paragraph that says how to get them.
analysis::block draw_gallery(const std::vector<analysis::chart>& charts);

/// The files in a folder that save_charts may replace.
std::vector<std::string> charts_in(const std::string& folder);

/// Throws input_error if save_charts would fail or, unasked, overwrite.
void check_charts_folder(const std::string& folder, bool overwrite);

/// Each chart as SVG and PDF, with its data as CSV and its gnuplot script.
void save_charts(const study_charts& charts, const std::string& folder);

}  // namespace cotenant::launcher
