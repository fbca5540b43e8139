#pragma once

// Dividing a study into parts, which the ranks of a cluster job measure.

#include <optional>
#include <string>
#include <vector>

#include "ipc/system/descriptor.hpp"
#include "launcher/system/environment.hpp"
#include "model/results/results.hpp"

namespace cotenant::launcher {

class worker_launcher;

/// What `--part` comes to in this process.
struct part_request {
  study_part part;
  bool from_job = false;  ///< Every rank has the same command line, so its files need other names.
  int local_rank = 0;     ///< Among the job's ranks on this node.
};

/// From "2/8", or "auto" or "each" and the variables of mpirun, srun or a Slurm job array. Throws
/// input_error.
part_request read_part(const std::string& text, const environment& variables);

/// Where a job's ranks see several of a node's GPUs, makes this process see only its own rank's.
/// True if it has done so, which leaves every list of devices out of date.
bool keep_to_own_gpu(const std::vector<device_info>& visible, int local_rank);

/// The variables, without those of a Slurm step or a PMI launcher that did not start this process.
/// sbatch passes on the whole environment of the shell that ran it, and that shell may have been a
/// rank itself, as under `srun --pty bash`.
environment without_stale_ranks(environment variables);

/// The same for the same study on every node, if it is taken before `backend auto` is settled.
std::string fingerprint_of(const results& planned);

/// Keeps only this part's share of a plan of main points. Points that are compared stay together.
void keep_part(results& planned, const study_part& part);

/// Waits until no other part that this user runs on this node measures on one of these devices, and
/// keeps them out for as long as the result lives. Two parts on one device would measure each
/// other.
[[nodiscard]] std::vector<ipc::descriptor> claim_devices(worker_launcher& launcher,
                                                         const std::vector<device_info>& devices);

}  // namespace cotenant::launcher
