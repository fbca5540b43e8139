#include <filesystem>

#include <fmt/format.h>

#include "launcher/export/formats.hpp"

namespace cotenant::launcher {

/// A job for each GPU, which holds all of it. Slurm's own MPS has no priorities, and serves one GPU
/// of a node at a time.
exported_files slurm_files(const deployment& gpus) {
  check_ports(gpus);
  exported_files files{.commands = {{"Start", R"(for job in *.sbatch; do sbatch "$job"; done)"},
                                    {"Stop", "scancel --batch --signal=TERM JOB"}}};
  for (deployed_gpu gpu : gpus) {
    gpu.device = "0";
    const std::string heading = fmt::format(
        "#SBATCH --job-name=cotenant-{}\n#SBATCH --nodes=1\n#SBATCH --cpus-per-task={}\n{}#SBATCH "
        "--requeue\n#SBATCH --signal=B:TERM@60\n",
        gpu.id(), gpu.cpus, gpu.is_real() ? "#SBATCH --gres=gpu:1\n" : "");
    files.texts[gpu.id() + ".sbatch"] =
        supervising_script({gpu}, heading, std::filesystem::current_path());
  }
  return files;
}

}  // namespace cotenant::launcher
