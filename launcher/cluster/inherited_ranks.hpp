#pragma once

// sbatch passes the whole environment of the shell that ran it on to the job. If that shell was a
// rank itself, as under `srun --pty bash`, its variables describe a step that this process is not
// in.

#include "launcher/system/environment.hpp"

namespace cotenant::launcher {

/// The variables, less those of a Slurm step or a PMI launcher that did not start this process.
environment without_stale_ranks(environment variables);

}  // namespace cotenant::launcher
