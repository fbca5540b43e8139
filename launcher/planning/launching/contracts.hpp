#pragma once

#include <string>

#include "ipc/contract.hpp"
#include "launcher/planning/launching/launch_plan.hpp"
#include "model/scenario/job.hpp"

namespace cotenant::launcher {

/// The contracts with which the workers that were started for one job serve another. Those that it
/// has no place for sit the round out.
std::string next_round_text(const launch_plan& started, const launch_plan& wanted);

/// What one tenant's workers are told.
ipc::contract contract_for(const model::scenario& scenario, std::size_t tenant, std::uint64_t seed);

}  // namespace cotenant::launcher
