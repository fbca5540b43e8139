#pragma once

#include <optional>
#include <span>

#include "analysis/search/evaluator.hpp"
#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// A search takes this many draws in a row. A pilot's search takes the next as many.
constexpr int draws_per_search = 64;

/// One window of a search, and what it showed.
struct rate_step {
  double rate = 0;  ///< 0 for a closed loop.
  tenant_summary figures;
  double strain = 0;  ///< The greatest ratio of a latency to its target.
  double left_s = 0;  ///< What is left of the budget after it.
};

/// One repeat of a scenario with `rate max`. Short windows trace how latency rises with the rate,
/// and a model of that curve picks the rates that longer windows then try to prove. It ends when
/// the budget is spent, or no higher rate is likely to be proved.
///
/// Returns the window of the highest rate that met every target, or else the most telling one, with
/// its `rate_search`; or the first that failed. `on_step` hears of each window as it ends. Throws
/// input_error if a trace would take too long at a rate that has to be tried.
trial highest_rate(evaluator& trials, const model::scenario& scenario,
                   const std::function<void(const rate_step&)>& on_step = nullptr);

/// A scenario as one of its trials ran it: at that trial's rate, and for as long.
model::scenario as_run_in(model::scenario scenario, const trial& measured);

}  // namespace cotenant::analysis
