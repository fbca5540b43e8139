#pragma once

#include <optional>

#include "analysis/causes/evidence/evidence.hpp"
#include "analysis/causes/finding.hpp"

// Each rule is a pure function of the evidence. It gives its share even when that is small, and
// diagnosis.cpp decides what is worth saying. docs/findings.md explains each estimate.
namespace cotenant::analysis::rules {

// saturation_rules.cpp: a resource against its ceiling.
std::optional<finding> link_saturated(const device_evidence& evidence);
std::optional<finding> memory_saturated(const device_evidence& evidence);
std::optional<finding> compute_saturated(const device_evidence& evidence);

// pipeline_rules.cpp: the way in which one tenant issues its work.
std::optional<finding> queue_sharing(const device_evidence& evidence, const tenant_evidence& load);
std::optional<finding> no_overlap(const device_evidence& evidence, const tenant_evidence& load);
std::optional<finding> dependency_bound(const device_evidence& evidence,
                                        const tenant_evidence& load);

// host_rules.cpp: what the host cannot keep up with.
std::optional<finding> pageable_memory(const device_evidence& evidence,
                                       const tenant_evidence& load);
std::optional<finding> call_bound(const device_evidence& evidence, const tenant_evidence& load);
std::optional<finding> too_few_cpus(const device_evidence& evidence);

// sharing_rules.cpp: what workers, and strangers, do to each other.
std::optional<finding> context_switching(const device_evidence& evidence);
std::optional<finding> waiting_for_a_turn(const device_evidence& evidence,
                                          const tenant_evidence& load);
std::optional<finding> rate_limited(const device_evidence& evidence, const tenant_evidence& load);
std::optional<finding> queue_oversubscribed(const device_evidence& evidence);
std::optional<finding> no_effect(const device_evidence& evidence, const tenant_evidence& load);
std::optional<finding> throttled(const device_evidence& evidence);
std::optional<finding> foreign_process(const device_evidence& evidence);

}  // namespace cotenant::analysis::rules
