// Studies in parts, named by hand or by a job's variables.

#include <csignal>
#include <string>
#include <utility>

#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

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

TEST_CASE_METHOD(workspace, "a part may hold only the points that are expected to miss") {
  write("s.toml", "expect-misses = true\nslo-p99 = '1us'\nrate = [100, 200]\nrepeats = 1\n");
  const std::string study = std::string{"study s.toml --no-save"} + quick;
  CHECK(run(study).status == 3);
  CHECK(run(study + "--part 1/2").status == 0);
}

TEST_CASE_METHOD(workspace, "parts that would share a device take turns") {
  const auto first = start(
      "--part 1/2 --procs 1,2 --backend host --size 4Ki --duration 10min --wait block --no-probe");
  REQUIRE(first->await_workers(1).size() == 1);
  const auto second = start(std::string{"--part 2/2 --procs 1,2"} + quick);
  REQUIRE(eventually([&] { return second->errors().find("waiting for it") != std::string::npos; }));
  CHECK(launcher::children_of(second->pid()).empty());
  kill(first->pid(), SIGKILL);
  CHECK(second->finish().status == 0);
}

TEST_CASE_METHOD(workspace, "ranks that see all of a node's GPUs keep to one each") {
  use_faulty_worker("cuda");
  variables.insert({{"SLURM_PROCID", "3"}, {"SLURM_STEP_NUM_TASKS", "4"}, {"SLURM_LOCALID", "1"}});
  const std::string flags = "--part each --size 4Ki --duration 30ms --repeats 1 --no-probe";
  CHECK(run_json(flags)["machine"]["environment"]["CUDA_VISIBLE_DEVICES"] == "1");
  CHECK_FALSE(
      run_json(flags + " --devices 0")["machine"]["environment"].contains("CUDA_VISIBLE_DEVICES"));
}

TEST_CASE_METHOD(workspace, "only a task of srun goes by the variables of a step") {
  const auto [step, file] =
      GENERATE(std::pair{"batch", "r.part-2-of-4.jsonl"}, std::pair{"0", "r.part-5-of-16.jsonl"});
  write("task", std::string{"\"$launcher\" --part auto --repeats 1 --results r.jsonl"} + quick +
                    "\nexit\n");
  const outcome result =
      shell(std::string{"export SLURM_ARRAY_TASK_ID=2 SLURM_ARRAY_TASK_MIN=1 "
                        "SLURM_ARRAY_TASK_MAX=4 SLURM_ARRAY_TASK_COUNT=4 SLURM_PROCID=0 "
                        "SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=4; exec -a 'slurmstepd: [7."} +
            step + "]' bash task");
  INFO(result.errors);
  CHECK(exists(path(file)));
}

}  // namespace

}  // namespace cotenant::testing
