#pragma once

#include <optional>

#include "analysis/causes/evidence.hpp"
#include "analysis/causes/finding.hpp"

// Each rule is a pure function of the evidence. It gives its share even when that is small, and
// diagnosis.cpp decides what is worth saying. docs/findings.md explains each estimate.
namespace cotenant::rules {

// saturation_rules.cpp: a resource against its ceiling.
std::optional<finding> link_saturated(const situation& at);
std::optional<finding> memory_saturated(const situation& at);
std::optional<finding> compute_saturated(const situation& at);

// pipeline_rules.cpp: the way in which one tenant issues its work.
std::optional<finding> queue_sharing(const situation& at, const tenant_load& load);
std::optional<finding> no_overlap(const situation& at, const tenant_load& load);
std::optional<finding> dependency_bound(const situation& at, const tenant_load& load);

// host_rules.cpp: what the host cannot keep up with.
std::optional<finding> pageable_memory(const situation& at, const tenant_load& load);
std::optional<finding> call_bound(const situation& at, const tenant_load& load);
std::optional<finding> too_few_cpus(const situation& at);

// sharing_rules.cpp: what workers, and strangers, do to each other.
std::optional<finding> context_switching(const situation& at);
std::optional<finding> waiting_for_a_turn(const situation& at, const tenant_load& load);
std::optional<finding> rate_limited(const situation& at, const tenant_load& load);
std::optional<finding> queue_oversubscribed(const situation& at);
std::optional<finding> no_effect(const situation& at, const tenant_load& load);
std::optional<finding> throttled(const situation& at);
std::optional<finding> foreign_process(const situation& at);

}  // namespace cotenant::rules
