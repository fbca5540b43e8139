#pragma once

#include <functional>

#include "model/results/results.hpp"

namespace cotenant::launcher {

/// The highest rate, to within about 3%, at which `meets` holds, given that it fails at `capacity`.
/// If it holds at none that is tried, the lowest of them.
double highest_passing_rate(double capacity, const std::function<bool(double rate)>& meets);

/// A search takes this many draws in a row. A pilot's search takes the next as many.
constexpr int draws_per_search = 8;

/// Runs one window of a scenario on the arrivals of a draw (see trial_seed).
using window_runner = std::function<trial(const model::scenario& scenario, int draw)>;

/// One repeat of a scenario with `rate max`. It bisects to the rate at which the p99 reaches its
/// target, and then lowers that until a window of fresh arrivals shows the target to be met.
/// Returns that window, or else the last one, with its `rate_search`; or the first that failed.
trial search_rate(const model::scenario& scenario, const window_runner& run);

/// A scenario with `rate max` as one of its trials ran it.
model::scenario as_run_in(model::scenario scenario, const trial& measured);

}  // namespace cotenant::launcher
