#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/report/report.hpp"
#include "analysis/statistics/statistics.hpp"

namespace cotenant::analysis {

enum class chart_style : std::uint8_t {
  lines,    ///< Marked points with their intervals, joined.
  bars,     ///< Side by side, with their intervals. They lie flat, which leaves room for any name.
  curves,   ///< Unmarked.
  stacked,  ///< Bars end to end, from each mark's range.
  spans,    ///< Horizontal: each mark's range is along x, in the row y.
};

struct mark {
  double x = 0;
  double y = 0;
  interval range;  ///< Interval of y; just y where there is none.
  bool is_lower_bound = false;
};

struct series {
  std::string name;
  std::vector<mark> marks;
};

struct chart_axis {
  std::string label;
  bool logarithmic = false;
  std::vector<std::pair<double, std::string>> ticks;  ///< Empty to let the plotter choose.
};

/// A dashed line at one value of y: a target or a ceiling.
struct level {
  std::string name;
  double y = 0;
};

/// A chart as data. Its text is plain.
struct chart {
  std::string name;  ///< Safe as a file name.
  std::string caption;
  chart_style style = chart_style::lines;
  chart_axis x;
  chart_axis y;
  std::vector<series> data;
  std::vector<level> levels;
  std::optional<double> knee;  ///< The highest rate that holds, as a line across x.
};

/// From the lowest to the highest y of its marks and levels.
interval extent_of(const chart& drawn);

/// A chart has one of these names, with a number after it where there are several panels.
constexpr auto chart_names = names("qps", "score", "p99", "latency", "shares", "blame", "timeline",
                                   "load", "memory", "waiting", "target", "search");

/// QPS and tail latency along the main axis, the latency distributions, the workers' shares, the
/// blame, and the start of each timeline. For a placement, the load and memory of its GPUs. Those
/// that would say nothing are left out. The one that bears most on the decision is first.
std::vector<chart> charts_of(const analysis::report& report);

}  // namespace cotenant::analysis
