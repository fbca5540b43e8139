#include "tests/support/fleets.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(with_fleet, "Slurm runs the exported job on its GPU, and ends it in order") {
  place_awkward_fleet("--for slurm", "sharing = 'mps'\n");
  REQUIRE(run("export r.jsonl --to slurm --dir d").status == 0);
  write("serve",
        "#!/bin/sh\ntouch \"$CUDA_MPS_PIPE_DIRECTORY/client-$$\" started-$1\nexec sleep 300\n");
  write("nvidia-smi", "#!/bin/sh\necho NVIDIA H200\n");
  write("check", R"(set -e
chmod +x serve nvidia-smi
job=$(sbatch --parsable d/gpu1.sbatch)
timeout 60 sh -c 'until [ -e started-8000 -a -e started-8001 ]; do sleep 0.2; done' || cat slurm-*.out
scancel --batch --signal=TERM $job
timeout 60 sh -c 'while squeue --noheader | grep -q .; do sleep 0.5; done'
scontrol show job $job
)");
  variables["PATH"] = fmt::format("{}:{}:{}", path().string(), source_file("tests/faulty").string(),
                                  variables["PATH"]);
  variables["MPS_JOURNAL"] = path("journal");
  variables["API_KEY"] = "k";
  const outcome checked =
      shell(shell_line({source_file("tests/needs/slurmctld/with-slurm"), "sh", "check"}));
  INFO(checked.errors);
  REQUIRE(checked.status == 0);
  CHECK_THAT(checked.output, contains("JobState=COMPLETED") && contains("gpu:1"));
  CHECK_THAT(read("journal"), contains("terminate"));
  CHECK(read("journal").ends_with("quit\n"));
  CHECK(eventually([&] { return processes().empty(); }));
}

}  // namespace
}  // namespace cotenant::testing
