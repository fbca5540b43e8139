// Studies in parts, by hand and under a real mpirun.

#include <csignal>

#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

struct mpi_job : workspace {
  mpi_job() {
    if (!find_program("mpirun", variables)) {
      skip_all("mpirun is not installed");
    }
    // Open MPI's leave to run as root, with more ranks than cores, and without ssh.
    variables.insert({{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                      {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                      {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                      {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
                      {"OMPI_MCA_plm_rsh_agent", "false"}});
  }

  void run_ranks(int count, const std::string& arguments) const {
    const outcome result =
        shell("mpirun -n " + std::to_string(count) + " \"$launcher\" " + arguments);
    INFO(result.errors);
    REQUIRE(result.status == 0);
  }
};

TEST_CASE_METHOD(workspace,
                 "a part that is named by hand keeps its file's name, and resumes only itself") {
  const std::string sweep =
      std::string{"--tenant name=a --tenant name=b --procs 1,2 --repeats 1"} + quick;
  CHECK(run_json(sweep +
                 "--part 2/2 --results two.jsonl")["points"][0]["tenants"][0]["qps_slowdown"] > 0);
  CHECK_THAT(run(sweep + "--part 1/2 --results two.jsonl --resume").errors,
             contains("another part"));
  CHECK(run(sweep + "--part 2/2 --results two.jsonl --resume").status == 0);
  CHECK_THAT(run("report two.jsonl --format csv").errors, contains("Part 1 of 2 is missing"));
}

TEST_CASE_METHOD(workspace, "a part with nothing to do passes the gate") {
  CHECK(run(std::string{"compare --part 2/2 --fail-if-slower 5%"} + quick).status == 0);
}

TEST_CASE_METHOD(workspace, "parts that would share a device take turns") {
  const auto first = start(
      "--part 1/2 --procs 1,2 --backend host --size 4Ki --duration 10min --wait block --no-probe");
  REQUIRE(first->await_workers(1).size() == 1);
  const auto second = start(std::string{"--part 2/2 --procs 1,2"} + quick);
  REQUIRE(eventually([&] { return second->errors().find("waiting for it") != std::string::npos; }));
  CHECK(children_of(second->pid()).empty());
  kill(first->pid(), SIGKILL);
  CHECK(second->finish().status == 0);
}

TEST_CASE_METHOD(workspace, "ranks that see all of a node's GPUs keep to one each") {
  use_faulty_worker("cuda");
  variables.insert({{"SLURM_PROCID", "3"}, {"SLURM_STEP_NUM_TASKS", "4"}, {"SLURM_LOCALID", "1"}});
  const std::string flags = "--part each --size 4Ki --duration 30ms --repeats 1 --no-probe";
  CHECK(run_json(flags)["machine"]["environment"]["CUDA_VISIBLE_DEVICES"] == "GPU-1");
  CHECK_FALSE(
      run_json(flags + " --devices 0")["machine"]["environment"].contains("CUDA_VISIBLE_DEVICES"));
}

TEST_CASE_METHOD(mpi_job, "mpirun divides a comparison's points, and report merges the files") {
  run_ranks(
      3, std::string{"compare --procs 1,2 --repeats 2 --part auto --results r.jsonl --out t.md"} +
             quick);
  CHECK_THAT(read("t.part-2-of-3.md"), contains("custom"));
  const json all = run_json("report r.part-3-of-3.jsonl r.part-2-of-3.jsonl r.part-1-of-3.jsonl");
  REQUIRE(all["points"].size() == 6);
  CHECK(all["points"][0]["settings"]["procs"] == 1);
  CHECK(std::ranges::all_of(all["points"],
                            [](const json& each) { return each["trials"].size() == 2; }));
  CHECK(all["comparisons"].size() == 4);
  CHECK(all["parts"][0]["missing"].empty());
  CHECK_THAT(run("report r.part-1-of-3.jsonl r.part-3-of-3.jsonl").output,
             contains("Part 2 of 3 is missing"));
}

TEST_CASE_METHOD(mpi_job, "with each, every rank runs all, and the report names the odd one") {
  run_ranks(3, std::string{"--part each --repeats 3 --results r.jsonl"} + quick);
  // Steady figures in place of this machine's noisy ones, with the second rank at half speed.
  REQUIRE(
      shell(
          R"(for n in 1 2 3; do sed -Ei "s/\"queries\":[^,]*/\"queries\":$((n == 2 ? 50 : 100))/" r.part-$n-of-3.jsonl; done)")
          .status == 0);
  const std::string files = "report r.part-1-of-3.jsonl r.part-2-of-3.jsonl r.part-3-of-3.jsonl";
  const json all = run_json(files);
  CHECK(all["points"].size() == 3);
  REQUIRE(all["parts"][0]["odd_ranks"].size() == 1);
  CHECK(all["parts"][0]["odd_ranks"][0]["figures"][0]["ratio"] == Approx(0.5));
  CHECK_THAT(run(files).output, contains("(part 2, r.part-2-of-3.jsonl)"));
}

}  // namespace
}  // namespace cotenant::testing
