#pragma once

// What every search does with its winner: fresh trials, and the record that ends the search.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "launcher/procedures/tuning/tuner.hpp"

namespace cotenant::launcher {

/// Throws trial_failure if the search found nothing.
analysis::search_result found_or_throw(std::optional<analysis::search_result> found);

/// The points of the winners so far, and of a start that they are compared with.
std::vector<std::size_t> fresh_points(const run_context& context);

std::size_t add_fresh_point(const run_context& context, const std::string& name,
                            model::scenario scenario, int repeats,
                            std::optional<double> planned_s = {});

/// Runs the points' missing trials. The budget is charged for their windows, and not for loading.
void measure_afresh(const run_context& context, const std::vector<std::size_t>& points,
                    time_budget& budget, const tuning_options& options);

/// Whether a fresh point runs the winner. It may not, if a resumed search has found another.
bool is_winner(const analysis::search_result& found, const point& fresh);

/// Records the search as finished, unless an earlier run has done so.
void close_search(const run_context& context, std::vector<std::string> searched,
                  const analysis::search_result& found, const time_budget& budget);

}  // namespace cotenant::launcher
