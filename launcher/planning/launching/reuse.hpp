#pragma once

// When workers that were started for one job can serve another.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/scenario/job.hpp"

namespace cotenant::launcher {

/// The least that any of its workloads allows; `none` if none of them asks for reuse.
reuse_mode reuse_of(const model::scenario& scenario);

/// For each worker of `wanted`, the worker of `started` that can take its place. Null if it takes
/// new processes. `asked` names, by tenant, the settings that its program has read. Reuse is taken
/// to be at least `least`.
std::optional<std::vector<std::size_t>> slots_for(
    const model::job& wanted, const model::job& started,
    const std::map<std::string, std::set<std::string>>& asked = {},
    reuse_mode least = reuse_mode::none);

}  // namespace cotenant::launcher
