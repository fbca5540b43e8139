#pragma once

#include <string>

#include "model/scenario/scenario.hpp"
#include "model/scenario/variables.hpp"

namespace cotenant::launcher {

/// Sentences to add to the failure of a trial under MPS. CUDA reports most of the daemon's refusals
/// as "out of memory" or "devices unavailable", so they name the likely cause and quote the server.
/// Empty if the failure does not look like a refusal.
std::string explain_mps_failure(const model::scenario& scenario, const environment& inherited,
                                const std::string& failure, const std::string& server_log);

}  // namespace cotenant::launcher
