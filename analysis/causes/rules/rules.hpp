#pragma once

// Each rule is a pure function of the evidence about one tenant on one device. It gives its share
// even when that is small, and diagnosis.cpp files it under the tenant and decides what is worth
// saying. docs/findings.md explains each estimate.

#include <optional>

#include "analysis/causes/attribution.hpp"

namespace cotenant::analysis::rules {

using rule = std::optional<finding>(const device_evidence& evidence, const tenant_evidence& load);

using workloads::advice_kind;
using workloads::by_setting;
using workloads::proposing;

// saturation_rules.cpp: a resource against its ceiling.
rule link_saturated;
rule memory_saturated;
rule compute_saturated;

// pipeline_rules.cpp: the way in which a tenant issues its work, as its workload declares it.
rule queue_sharing;
rule no_overlap;
rule dependency_bound;

// stream_rules.cpp: the same, as it was observed.
rule streams_share_a_queue;
rule threads_share_a_stream;
rule copies_and_kernels_in_a_row;
rule narrow_kernels;

// host_rules.cpp: what the host cannot keep up with.
rule pageable_memory;
rule call_bound;
rule idle_device;
rule generator_bound;
rule too_few_cpus;

// sharing_rules.cpp: what taking turns costs.
rule context_switching;
rule replicas_take_turns;
rule waiting_for_a_turn;
rule queue_oversubscribed;

// group_rules.cpp: what it costs ranks to work together.
rule spinning_in_turns;
rule switching_at_steps;
rule waiting_for_peers;
rule step_bound;

// neighbour_rules.cpp: the blame, as findings.
std::vector<finding> delayed_by_neighbours(const device_evidence& evidence,
                                           const tenant_evidence& load, const blame& lost);
std::optional<finding> starved(const device_evidence& evidence, const tenant_evidence& load,
                               const blame& lost);

// unexplained.cpp: what is known, where no cause is large enough. `candidates` are in order.
finding unexplained(const device_evidence& evidence, const tenant_evidence& load,
                    const std::vector<finding>& candidates);

// condition_rules.cpp: what holds of the run, whatever limits it.
rule rate_limited;
rule no_effect;
rule throttled;
rule foreign_process;

}  // namespace cotenant::analysis::rules
