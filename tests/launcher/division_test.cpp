#include <random>
#include <string>

#include <sys/socket.h>

#include "analysis/report/sections/sections.hpp"
#include "analysis/runs/joining/merge.hpp"
#include "ipc/system/descriptor.hpp"
#include "launcher/cluster/cluster.hpp"
#include "launcher/storage/paths.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "workloads/scenarios.hpp"

namespace cotenant::testing {
namespace {

std::string part_in(const std::string& variables) {
  const launcher::part_request found =
      launcher::read_part("auto", variables_of(words_of(variables)));
  return std::to_string(found.part.number) + '/' + std::to_string(found.part.count) + '@' +
         std::to_string(found.local_rank);
}

/// One node's file, in which every point has these trials.
results file_of(const std::string& command_line, study_part part, const std::vector<double>& qps) {
  results file = plan_from(command_line);
  run_header& run = file.runs.front();
  run.source = run.id = run.machine.hostname = "node" + std::to_string(part.number);
  run.machine.devices.front().uuid = "GPU-" + run.id;
  part.plan = launcher::fingerprint_of(file);
  run.part = part;
  launcher::keep_part(file, part);
  for (point& each : file.points) {
    add_trials(each, qps);
  }
  return file;
}

std::vector<results> nodes_at(const std::vector<double>& means, std::mt19937& random,
                              double noise) {
  std::vector<results> files;
  for (const double mean : means) {
    std::normal_distribution qps{mean, noise * mean};
    files.push_back(file_of("--procs 1",
                            {.number = static_cast<int>(files.size()) + 1,
                             .count = static_cast<int>(means.size()),
                             .whole_study = true},
                            {qps(random), qps(random), qps(random)}));
  }
  return files;
}

TEST_CASE("a rank learns its part from whatever started it") {
  CHECK(part_in("OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=4 OMPI_COMM_WORLD_LOCAL_RANK=1 "
                "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2") == "3/4@1");
  CHECK(part_in("PMI_RANK=0 PMI_SIZE=2") == "1/2@0");
  CHECK(part_in("SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=6 SLURM_LOCALID=2") == "6/6@2");
  const std::string array =
      "SLURM_ARRAY_TASK_ID=14 SLURM_ARRAY_TASK_MIN=10 SLURM_ARRAY_TASK_MAX=16 "
      "SLURM_ARRAY_TASK_STEP=2 SLURM_ARRAY_TASK_COUNT=4";
  CHECK(part_in(array + " SLURM_PROCID=0 SLURM_NTASKS=8") == "3/4@0");
  CHECK(part_in(array + " SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2") == "6/8@0");
}

TEST_CASE("a list of evenly spaced indices numbers an array's tasks") {
  CHECK(part_in("SLURM_ARRAY_TASK_ID=3 SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_MAX=5 "
                "SLURM_ARRAY_TASK_STEP=1 SLURM_ARRAY_TASK_COUNT=3") == "2/3@0");
}

TEST_CASE("the variables of the shell that ran sbatch make no ranks") {
  const std::string array =
      "SLURM_ARRAY_TASK_ID=2 SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_MAX=4 "
      "SLURM_ARRAY_TASK_COUNT=4 SLURM_PROCID=0 ";
  CHECK(part_in(array + "SLURM_NTASKS=1 SLURM_STEP_NUM_TASKS=4") == "2/4@0");
  CHECK(
      part_in(array +
              "SLURM_NODEID=0 SLURM_GTIDS=0 SLURM_STEP_TASKS_PER_NODE=4 SLURM_STEP_NUM_TASKS=4") ==
      "2/4@0");
  CHECK(part_in(array + "PMI_RANK=0 PMI_SIZE=4 PMI_FD=900") == "2/4@0");
  CHECK(part_in("SLURM_PROCID=2 SLURM_NTASKS=3 SLURM_STEP_NUM_TASKS=3 PMI_RANK=0 PMI_SIZE=1 "
                "PMI_FD=900") == "3/3@0");

  const ipc::descriptor connection{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  CHECK(part_in("SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2 PMI_RANK=5 PMI_SIZE=8 PMI_FD=" +
                std::to_string(connection.get())) == "6/8@0");
}

TEST_CASE("a part that cannot be told is refused") {
  CHECK_THROWS_WITH(part_in("SLURM_PROCID=0 SLURM_NTASKS=8"), contains("no rank"));
  CHECK_THROWS_WITH(part_in("PMI_RANK=2 PMI_SIZE=2"), contains("PMI_RANK is 2"));
  CHECK_THROWS_WITH(part_in("SLURM_ARRAY_TASK_ID=3 SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_MAX=7 "
                            "SLURM_ARRAY_TASK_COUNT=3"),
                    contains("not evenly spaced"));
  CHECK_THROWS_AS(launcher::read_part(GENERATE("0/4", "5/4", "2", "1/0", "a/b", "1/2/3", ""), {}),
                  input_error);
}

TEST_CASE("every rank's file has a name of its own, but a stream keeps its") {
  const study_part part{.number = 2, .count = 8};
  CHECK(launcher::path_for_part("/dev/shm/r.jsonl", part) == "/dev/shm/r.part-2-of-8.jsonl");
  CHECK(launcher::path_for_part("figures/", part) == "figures.part-2-of-8");
  CHECK(launcher::path_for_part("/dev/null", part) == "/dev/null");
}

TEST_CASE("parts that are sent to their devices by hand are of one study") {
  CHECK(launcher::fingerprint_of(plan_from("--procs 1,2 --devices 0")) ==
        launcher::fingerprint_of(plan_from("--procs 1,2 --devices 1")));
}

TEST_CASE("parts on like nodes merge into the undivided study, in any order") {
  const std::string command_line =
      GENERATE("compare --procs 1,2,3,4,5", "compare --by procs --procs 1,2 --size 1Ki,2Ki,4Ki",
               "--procs 1,2,3 --streams 1,2");
  const int count = GENERATE(1, 2, 4, 9);
  std::vector<results> files;
  for (int number = count; number >= 1; --number) {
    files.push_back(file_of(command_line, {.number = number, .count = count}, {100, 101}));
  }
  const results merged = analysis::merge_results(std::move(files));
  const results whole = plan_from(command_line);
  const auto identity = [](const point& each) { return workloads::identity_of(each.scenario); };
  CHECK(std::ranges::equal(merged.points, whole.points, {}, identity, identity));
  REQUIRE(merged.comparisons.size() == whole.comparisons.size());
  for (std::size_t index = 0; const comparison_request& each : merged.comparisons) {
    CHECK(each.baseline == whole.comparisons[index].baseline);
    CHECK(each.candidate == whole.comparisons[index++].candidate);
    CHECK(merged.points[each.baseline].run == merged.points[each.candidate].run);
  }
  const analysis::report report = analysis::analyse(merged);
  CHECK(report.design.find(analysis::run_dimension) == nullptr);
  CHECK(report.divisions.at(0).missing.empty());
}

TEST_CASE("missing parts are named, and another study's do not fill the gap") {
  const results merged =
      analysis::merge_results({file_of("--procs 1,2,3,4,5", {.number = 2, .count = 5}, {100}),
                               file_of("--procs 1,2,3,4,6", {.number = 3, .count = 5}, {100})});
  CHECK(analysis::missing_parts_sentence(analysis::analyse(merged).divisions.at(0)) ==
        "Parts 1,3-5 of 5 are missing.");
}

TEST_CASE("a part from another kind of node is kept apart, and named") {
  std::vector<results> files;
  for (const int number : {1, 2, 3}) {
    files.push_back(file_of("--procs 1,2,3", {.number = number, .count = 3}, {100}));
  }
  files[1].runs.front().machine.devices.front().driver = "590";
  const results merged = analysis::merge_results(std::move(files));
  const analysis::report report = analysis::analyse(merged);
  CHECK(report.design.find(analysis::run_dimension) != nullptr);
  CHECK_THAT(joined(analysis::part_sentences(report), " "),
             contains("node2 (part 2") && contains("580 → 590"));
}

TEST_CASE("the slow node is pointed out, and only it") {
  std::mt19937 random{GENERATE(range(0U, 20U))};
  const auto means = GENERATE(std::vector<double>{100, 80}, std::vector<double>{100, 80, 101},
                              std::vector<double>{100, 80, 102, 99, 100, 98});
  const results merged = analysis::merge_results(nodes_at(means, random, 0.01));
  const auto odd = analysis::analyse(merged).divisions.at(0).odd_ranks;
  REQUIRE(odd.size() == 1);
  CHECK(merged.runs[odd[0].run].machine.hostname == "node2");
  CHECK(odd[0].figures.at(0).ratio == Approx(0.8).epsilon(0.05));
}

TEST_CASE("a node that failed or did not finish gets no all-clear") {
  std::mt19937 random{GENERATE(1U)};
  auto files = nodes_at({100, 100, 100, 100}, random, 0.01);
  files[1].points.front().trials = {trial{.error = "it crashed"}};
  files[2].points.front().trials.pop_back();
  const results merged = analysis::merge_results(std::move(files));
  CHECK_THAT(joined(analysis::part_sentences(analysis::analyse(merged)), " "),
             contains("Part 2 of 4 has a point that failed") &&
                 contains("Part 3 of 4 is unfinished") && !contains("no node"));
}

TEST_CASE("noise alone seldom makes a node odd") {
  int alarms = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random{seed};
    const results merged = analysis::merge_results(nodes_at({100, 100, 100, 100}, random, 0.1));
    alarms += analysis::analyse(merged).divisions.at(0).odd_ranks.empty() ? 0 : 1;
  }
  CHECK(alarms <= 12);
}

}  // namespace
}  // namespace cotenant::testing
