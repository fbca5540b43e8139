#pragma once

// Each rule is a pure function of the evidence about one tenant on one device. It gives its share
// even when that is small, and diagnosis.cpp decides what is worth saying. docs/findings.md
// explains each estimate.

#include <optional>

#include "analysis/causes/attribution.hpp"

namespace cotenant::analysis::rules {

using workloads::advice_kind;
using workloads::proposing;

// saturation_rules.cpp: a resource against its ceiling.
std::optional<finding> link_saturated(const device_evidence& evidence, const tenant_evidence& load);
std::optional<finding> memory_saturated(const device_evidence& evidence,
                                        const tenant_evidence& load);
std::optional<finding> compute_saturated(const device_evidence& evidence,
                                         const tenant_evidence& load);

// pipeline_rules.cpp: the way in which a tenant issues its work, as its workload declares it.
std::optional<finding> queue_sharing(const device_evidence& evidence, const tenant_evidence& load);
std::optional<finding> no_overlap(const device_evidence& evidence, const tenant_evidence& load);
std::optional<finding> dependency_bound(const device_evidence& evidence,
                                        const tenant_evidence& load);

// stream_rules.cpp: the same, as it was observed.
std::optional<finding> streams_share_a_queue(const device_evidence& evidence,
                                             const tenant_evidence& load);
std::optional<finding> threads_share_a_stream(const device_evidence& evidence,
                                              const tenant_evidence& load);
std::optional<finding> copies_and_kernels_in_a_row(const device_evidence& evidence,
                                                   const tenant_evidence& load);
std::optional<finding> narrow_kernels(const device_evidence& evidence, const tenant_evidence& load);

// host_rules.cpp: what the host cannot keep up with.
std::optional<finding> pageable_memory(const device_evidence& evidence,
                                       const tenant_evidence& load);
std::optional<finding> call_bound(const device_evidence& evidence, const tenant_evidence& load);
std::optional<finding> idle_device(const device_evidence& evidence, const tenant_evidence& load);
std::optional<finding> generator_bound(const device_evidence& evidence,
                                       const tenant_evidence& load);
std::optional<finding> too_few_cpus(const device_evidence& evidence, const tenant_evidence& load);

// sharing_rules.cpp: what taking turns costs.
std::optional<finding> context_switching(const device_evidence& evidence,
                                         const tenant_evidence& load);
std::optional<finding> replicas_take_turns(const device_evidence& evidence,
                                           const tenant_evidence& load);
std::optional<finding> waiting_for_a_turn(const device_evidence& evidence,
                                          const tenant_evidence& load);
std::optional<finding> queue_oversubscribed(const device_evidence& evidence,
                                            const tenant_evidence& load);

// group_rules.cpp: what it costs ranks to work together.
std::optional<finding> spinning_in_turns(const device_evidence& evidence,
                                         const tenant_evidence& load);
std::optional<finding> switching_at_steps(const device_evidence& evidence,
                                          const tenant_evidence& load);
std::optional<finding> waiting_for_peers(const device_evidence& evidence,
                                         const tenant_evidence& load);
std::optional<finding> step_bound(const device_evidence& evidence, const tenant_evidence& load);

// neighbour_rules.cpp: the blame, as findings.
std::vector<finding> delayed_by_neighbours(const device_evidence& evidence,
                                           const tenant_evidence& load, const blame& lost);
std::optional<finding> starved(const device_evidence& evidence, const tenant_evidence& load,
                               const blame& lost);

// unexplained.cpp: what is known, where no cause is large enough. `candidates` are in order.
finding unexplained(const device_evidence& evidence, const tenant_evidence& load,
                    const std::vector<finding>& candidates);

// condition_rules.cpp: what holds of the run, whatever limits it.
std::optional<finding> rate_limited(const device_evidence& evidence, const tenant_evidence& load);
std::optional<finding> no_effect(const device_evidence& evidence, const tenant_evidence& load);
std::optional<finding> throttled(const device_evidence& evidence, const tenant_evidence& load);
std::optional<finding> foreign_process(const device_evidence& evidence,
                                       const tenant_evidence& load);

}  // namespace cotenant::analysis::rules
