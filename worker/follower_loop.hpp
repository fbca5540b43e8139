#pragma once

#include "ipc/group/group.hpp"
#include "ipc/meter.hpp"
#include "workloads/workload_run.hpp"

namespace cotenant::worker {

/// The loop of a rank that does not lead: takes part in every query that the leader begins, until
/// the leader has ended the round. It counts nothing, and neither allocates nor locks.
void follow_leader(workloads::workload_run& run, const ipc::group& group, ipc::meter& meter);

}  // namespace cotenant::worker
