#include <algorithm>
#include <filesystem>
#include <optional>

#include <unistd.h>

#include <fmt/format.h>

#include "launcher/cluster/cluster.hpp"
#include "launcher/system/files.hpp"
#include "launcher/system/process_table.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

/// This process and its ancestors, as far as Slurm's daemon for its step.
struct step_lineage {
  std::vector<int> processes;
  std::optional<bool> is_batch;  ///< Null if that daemon cannot be seen, as in a container.
};

step_lineage own_lineage() {
  step_lineage lineage;
  for (int pid = getpid(); pid > 0; pid = parent_of(pid)) {
    // Its title is "slurmstepd: [12.batch]" or "slurmstepd: [12.0]".
    const std::string title = read_small_file(fmt::format("/proc/{}/cmdline", pid)).value_or("");
    if (title.starts_with("slurmstepd: [")) {
      lineage.is_batch = title.substr(0, title.find(']')).ends_with(".batch");
      break;
    }
    lineage.processes.push_back(pid);
  }
  return lineage;
}

/// Whether the step's variables were inherited from another job. srun sets them all, while sbatch
/// overwrites only the job's and the task's, so they then disagree.
bool step_variables_disagree(environment variables) {
  const std::string tasks = variables["SLURM_NTASKS"];
  const std::string on_first_node = variables["SLURM_STEP_TASKS_PER_NODE"];
  const std::string neighbours = variables["SLURM_GTIDS"];
  return (!tasks.empty() && tasks != variables["SLURM_STEP_NUM_TASKS"]) ||
         (variables["SLURM_NODEID"] == "0" && !on_first_node.empty() && !neighbours.empty() &&
          on_first_node.substr(0, on_first_node.find_first_of("(,")) !=
              std::to_string(split(neighbours, ',').size()));
}

/// A PMI launcher hands its ranks a socket, which sbatch cannot pass on. A wrapper may have closed
/// it here.
bool has_pmi_connection(environment variables, const step_lineage& lineage) {
  const std::string number = variables["PMI_FD"];
  if (number.empty()) {
    return variables.contains("MPI_LOCALRANKID");  // Hydra can use a port instead
  }
  return std::ranges::any_of(lineage.processes, [&](int pid) {
    std::error_code closed;
    return std::filesystem::is_socket(fmt::format("/proc/{}/fd/{}", pid, number), closed);
  });
}

}  // namespace

environment without_stale_ranks(environment variables) {
  if (!variables.contains("SLURM_PROCID") && !variables.contains("SLURM_ARRAY_TASK_ID")) {
    return variables;
  }
  const step_lineage lineage = own_lineage();
  if (lineage.is_batch.value_or(step_variables_disagree(variables))) {
    variables.erase("SLURM_STEP_NUM_TASKS");
  }
  if (!has_pmi_connection(variables, lineage)) {
    variables.erase("PMI_RANK");
  }
  return variables;
}

}  // namespace cotenant::launcher
