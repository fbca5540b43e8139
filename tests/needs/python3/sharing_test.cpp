// The searches for a way of sharing, on programs that sleep. Their margins are wide enough for a
// busy machine.

#include <csignal>

#include "ipc/system/affinity.hpp"
#include "model/support/text.hpp"
#include "model/support/unit_set.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/python_program.hpp"

namespace cotenant::testing {
namespace {

// Two replicas would be loaded to 125%, and three are to 83%.
constexpr const char* three_are_needed =
    "tune --goal fewest --rate 250 --arrival uniform --slo-p99 150ms --repeats 1 --duration 3s";

TEST_CASE_METHOD(python_program, "the fewest replicas are found, from few starts, and confirmed") {
  // It keeps to a schedule, so that a late wake-up costs it no capacity.
  write_program(
      "free = 0\nfor _ in cotenant.queries():\n  now = time.monotonic(); free = (free if now < "
      "free + 0.1 else now) + 0.01; time.sleep(max(free - now, 0))");
  const json printed = run_json(measuring(three_are_needed));
  const json& advice = printed["tunings"].at(0);
  CHECK(advice["deployment"][0]["replicas"] == 3);
  CHECK(advice["slo_met"] == true);
  CHECK(advice["goal"] == "fewest");
  CHECK_THAT(printed["conclusions"][0].get<std::string>(), contains("are 3 replicas"));
  std::size_t unshared_starts = 0;
  for (const json& each : advice["candidates"]) {
    unshared_starts += each["settings"]["procs"].get<std::size_t>();
  }
  CHECK(starts() < unshared_starts + 3);
}

TEST_CASE_METHOD(python_program, "a search that is stopped goes on where it was") {
  write_sleeper("0.005");
  const std::string flags =
      "tune --goal fewest --rate 300 --arrival uniform --slo-p99 500ms --repeats 1 --duration 2s";
  const auto first = start(measuring(flags));
  REQUIRE(
      eventually([&] { return read("r.jsonl").find("\"type\":\"trial\"") != std::string::npos; }));
  kill(first->pid(), SIGINT);
  CHECK_THAT(first->finish().errors, contains("--resume"));
  const std::string before = read("r.jsonl");

  CHECK(run(measuring("tune --resume --rate 300 --arrival uniform --slo-p99 500ms --repeats 1 "
                      "--duration 2s"))
            .status == 2);
  const json printed = run_json(measuring(flags + " --resume --budget 3min"));
  CHECK(read("r.jsonl").starts_with(before));
  CHECK(printed["tunings"][0]["slo_met"] == true);
  for (const json& each : printed["tunings"][0]["candidates"]) {
    CHECK((each["settings"]["procs"] != 1 || each["trials"] == 1));
  }
  const std::size_t started = starts();
  CHECK(run_json(measuring(flags + " --resume")) == printed);
  CHECK(starts() == started);
}

TEST_CASE_METHOD(python_program, "a tenant gets units of its own, if only those protect it") {
  // The server is slow while the batch program may use any of its CPUs.
  write_program(
      "mine = os.sched_getaffinity(0)\n"
      "if sys.argv[1] == 'batch':\n"
      "  for cpu in mine: open(f'cpu{cpu}', 'w').close()\n"
      "  for _ in cotenant.queries(): time.sleep(0.01)\n"
      "  for cpu in mine: os.remove(f'cpu{cpu}')\n"
      "else:\n"
      "  for _ in cotenant.queries(): time.sleep(0.02 * any(os.path.exists(f'cpu{cpu}') for cpu in "
      "mine))");
  write(
      "s.toml",
      "[[tenant]]\nname = 'serving'\ncommand = ['python3', 'p.py', 'serving']\nrate = 300\nprocs = "
      "1\nslo-p99 = '200ms'\n[[tenant]]\nname = 'batch'\ncommand = ['python3', 'p.py', 'batch']\n");
  const std::string flags =
      " --backend host --warmup 0 --wait block --no-probe --repeats 1 --duration 2s";
  if (ipc::allowed_cpus().size() < 2) {  // there is nothing to divide
    CHECK(run("tune s.toml" + flags).status == 3);
    return;
  }
  const json printed = run_json("tune s.toml --results r.jsonl" + flags);
  const json& advice = printed["tunings"].at(0);
  CHECK(advice["slo_met"] == true);
  std::vector<unit_set> given;
  for (const json& tenant : advice["deployment"]) {
    const json& prefix = tenant["unit_prefixes"].at(0);
    REQUIRE(prefix == json{"taskset", "-c", prefix.at(2)});
    given.push_back(parse_unit_set(prefix[2].get<std::string>()));
  }
  REQUIRE(given.size() == 2);
  CHECK_FALSE(overlap(given[0], given[1]));
  CHECK(given[0].size() + given[1].size() == ipc::allowed_cpus().size());
  CHECK_THAT(run("report r.jsonl").output,
             contains("batch.cus rest") && contains("    taskset -c"));

  auto words = advice["command"].get<std::vector<std::string>>();
  words.erase(words.begin());
  const json again = run_json(joined(words, " ") +
                              " --warmup 0 --repeats 1 --duration 2s --reuse workers --dry-run");
  CHECK(again["points"][0]["settings"] ==
        printed["points"][advice["recommended"].get<std::size_t>()]["tenants"][0]["settings"]);
}

TEST_CASE_METHOD(python_program,
                 "where nothing meets the target, tune says what came nearest and why") {
  write_sleeper("0.005");
  const outcome result =
      run(measuring("tune --goal fewest --rate 100 --slo-p99 2ms --repeats 1 --duration 1s+"));
  CHECK(result.status == 3);
  CHECK_THAT(result.output, contains("Nothing met the p99 target of 2 ms") &&
                                contains("the nearest was 1 replica") &&
                                contains("One worker alone takes"));
}

TEST_CASE_METHOD(python_program,
                 "a search in which a tenant cannot keep up fails, even without a target") {
  write_sleeper("0.01");
  const outcome result = run(measuring(
      "tune --tenant name=a,rate=1000,procs=1 --tenant name=b --repeats 1 --duration 300ms"));
  CHECK(result.status == 3);
  CHECK_THAT(result.output,
             contains("Nothing kept up") && contains("With 1 replica, a falls short even alone"));
}

}  // namespace

}  // namespace cotenant::testing
