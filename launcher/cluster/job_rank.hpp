#pragma once

#include <optional>
#include <string>

#include "launcher/system/environment.hpp"
#include "model/results.hpp"

namespace cotenant {

/// What `--part` comes to in this process.
struct part_request {
  study_part part;
  bool from_job = false;  ///< Every rank has the same command line, so its files need other names.
  int local_rank = 0;     ///< Among the job's ranks on this node.
};

/// From "2/8", or "auto" or "each" and the variables of mpirun, srun or a Slurm job array. Throws
/// input_error.
part_request read_part(const std::string& text, const environment& variables);

/// "sweep.jsonl" becomes "sweep.part-2-of-8.jsonl".
std::string path_for_part(const std::string& path, const study_part& part);

}  // namespace cotenant
