// Kills workers and launchers at seeded random moments. For a long soak, set
// COTENANT_SOAK_KILLS=500, and for other moments COTENANT_SOAK_SEED.

#include <csignal>
#include <random>
#include <set>
#include <thread>

#include <fmt/format.h>

#include "launcher/storage/results_reader.hpp"
#include "model/support/quantities.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

std::int64_t number_from(const environment& variables, const std::string& name,
                         std::int64_t usual) {
  return variables.contains(name) ? parse_count(variables.at(name)) : usual;
}

std::vector<int> supervisors_of(const running_program& launcher) {
  std::vector<int> found = launcher::children_of(launcher.pid());
  std::erase_if(found, [](int pid) {
    return launcher::read_small_file(fmt::format("/proc/{}/cmdline", pid))
               .value_or("")
               .find("-supervisor") == std::string::npos;
  });
  return found;
}

struct soak : workspace {
  std::mt19937_64 random{
      static_cast<std::uint64_t>(number_from(variables, "COTENANT_SOAK_SEED", 1))};
  std::string work = std::string{"--procs 1,3 --sharing processes,threads"} + quick;
  std::set<int> broken;  ///< Workers that were hit before they had finished.

  bool runs_programs = false;

  [[nodiscard]] std::string sweep(int repeats) const {
    return fmt::format("--results r.jsonl --resume --repeats {} {}", repeats, work);
  }

  int one_of(const std::vector<int>& choices) { return choices.at(random() % choices.size()); }

  /// False if there was no worker to hit.
  bool hit_a_worker(const running_program& launcher) {
    const auto workers = runs_programs ? supervisors_of(launcher) : launcher.workers("measure");
    if (workers.empty()) {
      return false;
    }
    // One that is stopped cannot be in the middle of exiting, so the signal is sure to strike.
    const int victim = one_of(workers);
    kill(victim, SIGSTOP);
    bool stopped = false;
    REQUIRE(eventually([&] {
      stopped = launcher::read_small_file("/proc/" + std::to_string(victim) + "/status")
                    .value_or("")
                    .find("T (stopped)") != std::string::npos;
      return stopped || !launcher::is_running(victim);
    }));
    if (stopped) {
      broken.insert(victim);
      kill(victim, one_of({SIGKILL, SIGKILL, SIGSTOP, SIGABRT}));
    }
    return true;
  }

  [[nodiscard]] std::string whole_lines() const {
    const std::string text = read("r.jsonl");
    return text.substr(0, text.rfind('\n') + 1);
  }

  void check_file(const std::string& before) {
    REQUIRE(read("r.jsonl").starts_with(before));
    const launcher::stored_results stored = launcher::read_results(path("r.jsonl"));
    for (const point& each : stored.contents.points) {
      for (const trial& measured : each.trials) {
        REQUIRE((measured.error ? measured.workers.empty() : measured.verified != runs_programs));
      }
    }
    // Only the new records, since process ids come round again.
    const std::string added = read("r.jsonl").substr(before.size());
    for (const int pid : std::exchange(broken, {})) {
      REQUIRE(added.find("\"pid\":" + std::to_string(pid) + ',') == std::string::npos);
    }
  }

  void strike_once() {
    const std::string at_start = whole_lines();
    const auto launcher = start(sweep(10'000));
    std::this_thread::sleep_for(std::chrono::microseconds{random() % 250'000});
    if (random() % 2 == 0 && hit_a_worker(*launcher)) {
      // It has to notice by itself, and go on.
      const std::string named =
          broken.empty() ? "" : "(pid " + std::to_string(*broken.begin()) + ")";
      REQUIRE(eventually([&] { return launcher->errors().find(named) != std::string::npos; }));
    }
    const std::string finished = whole_lines();
    const int signal = one_of({SIGKILL, SIGKILL, SIGINT, SIGTERM});
    kill(launcher->pid(), signal);
    const outcome result = launcher->finish();
    INFO(result.errors);
    REQUIRE(result.status == 128 + signal);
    // The segment is memory without a name, so it goes with the last of these.
    REQUIRE(eventually([&] { return processes().empty(); }));
    REQUIRE(read("r.jsonl").starts_with(finished));
    if (exists(path("r.jsonl"))) {
      check_file(at_start);
    }
  }
};

TEST_CASE_METHOD(soak,
                 "random kills leave no process, lose no finished trial and count no broken one") {
  const auto kills = number_from(variables, "COTENANT_SOAK_KILLS", 30);
  for (std::int64_t round = 0; round < kills; ++round) {
    INFO("kill " << round);
    strike_once();
  }
  CHECK(run("report r.jsonl").status == 0);
  CHECK(std::ranges::distance(launcher::entries_of(path())) == 1);
}

TEST_CASE_METHOD(soak, "the same holds for jobs, background programs and servers") {
  const std::string kind =
      GENERATE("job -- sh job", "background --score ([0-9]) -- sh training",
               "server --url http://127.0.0.1:{port}/ -- python3 server.py {port}");
  CAPTURE(kind);
  if (kind.starts_with("server") && !launcher::find_program("python3", variables)) {
    return;
  }
  write("job", "sleep 0.02 & wait");
  write("training", "while sleep 0.01; do echo 1; done");
  write("server.py",
        launcher::read_small_file(source_file("tests/programs/server.py")).value_or(""));
  work =
      "--procs 1,2 --backend host --duration 30ms --warmup 0 --no-probe --quiet --workload " + kind;
  runs_programs = true;
  for (std::int64_t round = 0; round < number_from(variables, "COTENANT_SOAK_KILLS", 30) / 5;
       ++round) {
    INFO("kill " << round);
    strike_once();
  }
}

}  // namespace
}  // namespace cotenant::testing
