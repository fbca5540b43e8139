#pragma once

#include <functional>

#include "launcher/procedures/run_context.hpp"

namespace cotenant::launcher {

/// The highest rate, to within about 3%, at which `meets` holds, given that it fails at `capacity`.
/// If it holds at none that is tried, the lowest of them.
double highest_passing_rate(double capacity, const std::function<bool(double rate)>& meets);

/// For each of these points with `rate max`: finds the rate, and records it with trials at it.
void search_rates(const run_context& context, const std::vector<std::size_t>& points);

}  // namespace cotenant::launcher
