#pragma once

// Changes of the settings that every workload has, which cure a cause or tell two causes apart.

#include <vector>

#include "analysis/causes/evidence/evidence.hpp"

namespace cotenant::analysis {

/// Advice that no experiment can test.
inline workloads::relief advising(workloads::advice_kind kind) { return {.advice = {{kind}}}; }

/// Whether its workers could run with `sharing threads`.
bool can_be_threads(model::scenario scenario);

/// The most hardware queues that each of so many processes can have, within the limits of the
/// runtime, an MPS server or an AMD node. It may be 0.
int most_queues_each(const device_evidence& evidence, const tenant_evidence& load, int processes);

/// The same, for the processes that there are.
int most_queues_each(const device_evidence& evidence, const tenant_evidence& load);

/// Lets the workers' kernels run at the same time: under MPS, within what its server can give, or
/// else as threads. Where neither is possible, it advises fewer processes.
workloads::relief side_by_side(const device_evidence& evidence, const tenant_evidence& load);

/// MPS, with units for this tenant that the others do not have.
workloads::relief units_of_its_own(const device_evidence& evidence, const tenant_evidence& load);

/// Halves the tenant's units. That halves arithmetic, but not the bandwidth of memory or of the
/// link.
std::vector<workloads::remedy> half_the_units(const device_evidence& evidence,
                                              const tenant_evidence& load, bool should_matter);

std::vector<workloads::remedy> twice_the_units(const device_evidence& evidence,
                                               const tenant_evidence& load);

/// Twice the workers, under MPS. That gains only if no resource of the device is the limit.
std::vector<workloads::remedy> twice_the_workers(const device_evidence& evidence,
                                                 const tenant_evidence& load, bool should_matter);

}  // namespace cotenant::analysis
