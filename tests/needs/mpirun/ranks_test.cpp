// Studies in parts under a real mpirun.

#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {

namespace {

struct mpi_job : workspace {
  mpi_job() {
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
  CHECK(all["parts"][0].at("missing").empty());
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
