#pragma once

#include "launcher/procedures/tuning/search_space.hpp"
#include "launcher/procedures/tuning/time_budget.hpp"
#include "launcher/storage/journal.hpp"
#include "launcher/supervision/worker_launcher.hpp"

namespace cotenant::launcher {

/// Searches, recording each candidate as a point, and then measures the start and the winner afresh
/// as the two main points of a comparison.
void tune(worker_launcher& launcher, launcher::journal& journal, const search_space& space,
          time_budget& budget, bool with_probes, bool quiet);

}  // namespace cotenant::launcher
