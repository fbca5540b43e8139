#pragma once

#include <vector>

#include "analysis/report/charts/chart.hpp"
#include "analysis/report/report.hpp"

namespace cotenant::analysis {

/// A chart has one of these names, with a number after it where there are several panels.
constexpr auto chart_names = names("qps", "score", "p99", "latency", "shares", "blame", "timeline");

/// QPS and tail latency along the main axis, the latency distributions, the workers' shares, the
/// blame, and the start of each timeline. Those that would say nothing are left out.
std::vector<chart> charts_of(const analysis::report& report);

}  // namespace cotenant::analysis
