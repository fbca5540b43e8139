#pragma once

#include <string>
#include <vector>

#include "analysis/search/best_sharing.hpp"
#include "launcher/procedures/procedures.hpp"
#include "launcher/procedures/tuning/search_space.hpp"
#include "launcher/procedures/tuning/time_budget.hpp"

namespace cotenant::launcher {

// Each search records its candidates as points, after the start, which the journal has already. It
// goes on from whatever else the journal holds.

struct tuning_options {
  choice_list given;
  bool with_probes = true;
};

/// For one tenant's own settings. The start and the winner are then measured afresh, as the two
/// main points of a comparison.
void tune_settings(const run_context& context, const search_space& space, time_budget& budget,
                   const tuning_options& options);

/// For the way of sharing. The winner is measured afresh as a main point, and if it fails there,
/// the search goes on without it.
void tune_sharing(const run_context& context, const analysis::sharing_question& question,
                  time_budget& budget, const tuning_options& options);

/// The settings that tune_sharing may change.
std::vector<std::string> searched_settings(const analysis::sharing_question& question,
                                           const choice_list& given);

}  // namespace cotenant::launcher
