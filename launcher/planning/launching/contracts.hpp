#pragma once

#include <string>

#include "ipc/contract.hpp"
#include "model/scenario/job.hpp"

namespace cotenant::launcher {

/// A job as the shared segment holds it: all of it for cotenant's own workers, and each tenant's
/// contract for any worker.
std::string job_text(const model::job& job);

/// The contracts with which the workers that were started for one job serve another. Those that it
/// has no place for sit the round out.
std::string next_round_text(const model::job& started, const model::job& wanted);

/// What one tenant's workers are told.
ipc::contract contract_for(const model::scenario& scenario, std::size_t tenant, std::uint64_t seed);

}  // namespace cotenant::launcher
