#pragma once

// Dividing a study into parts, which the ranks of a cluster job measure.

#include <string>
#include <vector>

#include "ipc/system/descriptor.hpp"
#include "launcher/system/environment.hpp"
#include "model/results/results.hpp"

namespace cotenant::launcher {

class worker_launcher;

/// The meaning of `--part` for this process.
struct part_request {
  study_part part;
  bool from_job = false;  ///< Every rank has the same command line, so its files need other names.
  int local_rank = 0;     ///< Among the job's ranks on this node.
};

/// From "2/8", or "auto" or "each" and the variables of mpirun, srun or a Slurm job array. Throws
/// input_error.
part_request read_part(const std::string& text, const environment& variables);

/// Hides all of the node's GPUs but this rank's own. Returns true if there were several, in which
/// case the devices must be listed again.
bool keep_to_own_gpu(const std::vector<device_info>& visible, int local_rank);

/// The variables, without those of a Slurm step or a PMI launcher that did not start this process.
/// sbatch passes on the whole environment of the shell that ran it, and that shell may have been a
/// rank itself, as under `srun --pty bash`.
environment without_stale_ranks(environment variables);

/// A checksum of the study. It is equal on every node, if taken before `backend auto` is settled.
std::string fingerprint_of(const results& planned);

/// Keeps only this part's share of a plan of main points. Points that are compared stay together.
void keep_part(results& planned, const study_part& part);

/// Waits until no other part that this user runs on this node measures on one of these devices, and
/// keeps them out for as long as the result lives. Two parts on one device would measure each
/// other.
[[nodiscard]] std::vector<ipc::descriptor> claim_devices(worker_launcher& launcher,
                                                         const std::vector<device_info>& devices);

}  // namespace cotenant::launcher
