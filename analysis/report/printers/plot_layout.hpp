#pragma once

#include <string>
#include <utility>
#include <vector>

#include "analysis/report/charts/charts.hpp"

namespace cotenant::analysis {

/// Where a chart's text goes, so that none of it is cut off or overlaps. gnuplot does not see to
/// that.
struct plot_layout {
  static constexpr int width = 560;
  int height = 0;
  bool lies_flat = false;  ///< Its x axis runs down the page.
  bool has_key = false;
  std::size_t key_columns = 1;
  std::vector<std::pair<double, std::string>> x_ticks;  ///< Those that fit, with line breaks.
  interval x_range;
  /// How far apart, along x or its logarithm, series are drawn that would otherwise hide each
  /// other.
  double series_offset = 0;
};

plot_layout layout_of(const chart& drawn);

/// The name of a knee in the key.
std::string knee_text(double load);

/// The name as the key has room for it.
std::string key_text(const std::string& name);

}  // namespace cotenant::analysis
