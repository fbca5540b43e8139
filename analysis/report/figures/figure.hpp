#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "analysis/statistics/statistics.hpp"

namespace cotenant::analysis {

enum class figure_style : std::uint8_t {
  lines,    ///< Marked points with their intervals, joined.
  bars,     ///< Side by side, with their intervals.
  curves,   ///< Unmarked.
  stacked,  ///< Bars on top of each other, from each mark's range.
  spans,    ///< Horizontal: each mark's range is along x, in the row y.
};

struct mark {
  double x = 0;
  double y = 0;
  interval range;  ///< Interval of y; just y where there is none.
};

struct series {
  std::string name;
  std::vector<mark> marks;
};

struct figure_axis {
  std::string label;
  bool logarithmic = false;
  std::vector<std::pair<double, std::string>> ticks;  ///< Empty to let the plotter choose.
};

/// A figure as data. Its text is plain.
struct figure {
  std::string name;  ///< Safe as a file name.
  std::string caption;
  figure_style style = figure_style::lines;
  figure_axis x;
  figure_axis y;
  std::vector<series> data;
};

}  // namespace cotenant::analysis
