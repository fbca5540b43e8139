#pragma once

#include <vector>

#include "analysis/figure.hpp"
#include "analysis/report.hpp"

namespace cotenant {

/// A figure has one of these names, with a number after it where there are several panels.
constexpr auto figure_names = names("qps", "p99", "latency", "shares", "timeline");

/// QPS and tail latency along the main axis, the latency distributions, the workers' shares, and
/// the start of each timeline.
std::vector<figure> figures_of(const report& analysed);

}  // namespace cotenant
