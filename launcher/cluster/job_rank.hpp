#pragma once

#include <optional>
#include <string>

#include "launcher/system/environment.hpp"
#include "model/results/results.hpp"

namespace cotenant::launcher {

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

}  // namespace cotenant::launcher
