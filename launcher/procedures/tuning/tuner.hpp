#pragma once

#include <string>
#include <vector>

#include "analysis/search/strategies.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/procedures/tuning/search_space.hpp"
#include "launcher/procedures/tuning/time_budget.hpp"

namespace cotenant::launcher {

// A search records its candidates as points. The journal's first point must be the start. If the
// journal holds more, the search resumes from there.

struct tuning_options {
  choice_list given;
  bool with_probes = true;
};

/// Tunes one tenant's own settings. The start and the winner are then measured afresh, as the two
/// main points of a comparison.
void tune_settings(const run_context& context, const search_space& space, time_budget& budget,
                   const tuning_options& options);

/// Tunes the way of sharing. The winner is measured afresh as a main point. If it misses its target
/// there, the search goes on without it. It also goes on after a winner that was only predicted.
void tune_sharing(const run_context& context, const analysis::sharing_question& question,
                  time_budget& budget, const tuning_options& options);

/// The settings that tune_sharing may change.
std::vector<std::string> searched_settings(const analysis::sharing_question& question,
                                           const choice_list& given);

}  // namespace cotenant::launcher
