// Machines that are unkind.

#include <csignal>
#include <string>

#include "ipc/phase.hpp"
#include "ipc/system/affinity.hpp"
#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(workspace, "a worker that is killed or stopped in any phase fails its trial") {
  const auto target =
      static_cast<ipc::phase>(GENERATE(range(0, static_cast<int>(ipc::phase::done) + 1)));
  const auto [signal, message] = GENERATE(Catch::Generators::table<int, const char*>(
      {{SIGKILL, "killed by SIGKILL"}, {SIGSTOP, "stopped by SIGSTOP"}}));
  if (target == ipc::phase::connecting) {
    return;  // only groups have it
  }
  use_faulty_worker("host");
  // Resident data is fetched for the last check, so that phase calls the device too.
  const outcome result =
      run("--procs 2 --memory resident --wait block --format json --env TRAP=" +
          std::to_string(static_cast<int>(target)) + '@' + std::to_string(signal) + "@0" + quick);
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains("worker 1 ") && contains(message) &&
                                contains("while " + std::string{name_of(target)}));
  CHECK(result.printed()["points"][0].at("qps").is_null());
  CHECK(processes().empty());
}

TEST_CASE_METHOD(workspace, "with few files to open a run works or says why not") {
  bool worked = false;
  bool failed = false;
  // The sanitizers need some of their own.
  for (int limit = sanitized ? 9 : 4; limit <= 16; ++limit) {
    const outcome result = shell("ulimit -n " + std::to_string(limit) +
                                 "; exec \"$launcher\" --procs 8 --repeats 1" + quick);
    INFO(limit << ": " << result.errors);
    if (result.status == 127) {
      continue;  // too few to load the program
    }
    worked = result.status == 0;
    failed |= !worked;
    CHECK((worked || result.errors.find("Too many open files") != std::string::npos));
    CHECK(worked == (result.output.find("\ntotal") != std::string::npos));
    CHECK(processes().empty());
  }
  CHECK(worked);
  CHECK((failed || sanitized));
}

TEST_CASE_METHOD(workspace, "with few processes allowed a trial fails, and names the limit") {
  const std::string sharing = GENERATE("processes", "threads");
  // The limit does not bind root, so root becomes a user that has no other process.
  copy_programs();
  const std::string user = std::to_string(1'000'000 + getpid());
  const outcome result = shell(
      (geteuid() == 0 ? "chmod -R a+rwX .; as='setpriv --clear-groups --reuid " + user +
                            " --regid " + user + "'; others=0;"
                      : std::string{"as=; others=$(find /proc/[0-9]*/task -mindepth 1 -maxdepth 1 "
                                    "-user $UID 2>/dev/null | wc -l);"}) +
      "ulimit -u $((others + 20)); exec $as \"$launcher\" --procs 40 --sharing " + sharing + quick);
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains("ulimit -u"));
  CHECK(processes().empty());
}

TEST_CASE_METHOD(workspace, "a reader that goes away loses no trial") {
  const std::string closed = GENERATE(">&3", "2>&3", ">&3 2>&3", ">&- 2>&- <&-");
  const outcome result = shell("exec 3> >(true); wait $!; exec \"$launcher\" --results r.jsonl" +
                               std::string{quick} + closed);
  CHECK(result.status == (closed.starts_with(">&3") ? 128 + SIGPIPE : 0));
  CHECK(run_json("report r.jsonl")["points"][0]["trials"].size() == 3);
}

TEST_CASE_METHOD(workspace,
                 "a report that cannot be written is an error, and the trials are kept") {
  const outcome result =
      shell("exec \"$launcher\" --results r.jsonl >/dev/full" + std::string{quick});
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains("No space left"));
  CHECK(run_json("report r.jsonl")["points"][0]["trials"].size() == 3);
}

TEST_CASE_METHOD(workspace, "64 workers on two cores all count") {
  const auto allowed = ipc::allowed_cpus();
  const unit_set cpus{allowed.front(), allowed.back()};
  const std::string wait = GENERATE("spin", "block");
  const outcome result = shell("exec taskset -c " + unit_set_text(cpus) +
                               " \"$launcher\" --procs 64 --repeats 1 --format json --backend host "
                               "--size 4Ki --duration 200ms --no-probe --wait " +
                               wait);
  INFO(result.errors);
  REQUIRE(result.status == 0);
  CHECK(result.printed()["machine"]["cpus"] == cpus.size());
  const json workers = result.printed()["points"][0]["trials"][0]["workers"];
  CHECK(std::ranges::count_if(workers, [](const json& each) { return each["queries"] > 0; }) == 64);
}

TEST_CASE_METHOD(workspace,
                 "a file that is absurdly long, deep or wide is refused before it is built") {
  const auto [make, cause] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"head -c 100000 /dev/zero | tr '\\0' '['", "nested too deeply"},
       {R"(echo -n {; seq -f '"k%g":1,' 5000 | tr -d '\n')", "too many values"},
       {"echo -n [; head -c 3000000 /dev/zero | tr '\\0' ,", "too many values"}}));
  const outcome result = shell(R"({ echo '{"type":"header","schema":1}'; )" + make +
                               "; echo; } >r.jsonl; exec \"$launcher\" report r.jsonl");
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains("r.jsonl:2") && contains(cause));
}

TEST_CASE_METHOD(workspace, "an endless file is refused") {
  CHECK_THAT(run("report /dev/zero").errors, contains("too long for a record"));
  CHECK_THAT(run("study /dev/zero").errors, contains("too large; allowed: up to 1 MiB"));
}

TEST_CASE_METHOD(workspace, "resuming runs no point that was added to the file") {
  const std::string role = GENERATE("alone", "experiment", "candidate");
  const std::string setting =
      GENERATE(R"("command":["touch","ran"])", R"("env":["LD_PRELOAD=ran"])");
  REQUIRE(run(std::string{"--results r.jsonl"} + quick).status == 0);
  write("r.jsonl", read("r.jsonl") + R"({"type":"point","point":1,"repeats":1,"role":")" + role +
                       R"(","tenants":[{"name":"main","settings":{"backend":"host",)" + setting +
                       "}}]}\n");
  CHECK_THAT(run(std::string{"--results r.jsonl --resume"} + quick).errors,
             contains("other points"));
  CHECK_FALSE(exists(path("ran")));
}

TEST_CASE_METHOD(workspace, "a device that a worker describes impossibly is not used") {
  use_faulty_worker("cuda");
  variables["GRANULARITY"] = GENERATE("0", "-2", "100000");
  const outcome result = run("--backend cuda --cu-mask 0");
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains("cannot be trusted"));
}

TEST_CASE_METHOD(workspace, "reading results runs nothing that they name") {
  REQUIRE(run(std::string{"--results r.jsonl"} + quick).status == 0);
  REQUIRE(shell(R"(sed -Ei 's/"command":\[[^]]*\]/"command":["touch","ran"]/g' r.jsonl)").status ==
          0);
  for (const char* arguments :
       {"report r.jsonl --format html", "compare r.jsonl r.jsonl --details"}) {
    CHECK_THAT(run(arguments).output, contains("touch ran"));
  }
  CHECK(run(std::string{"--results r.jsonl --resume --repeats 4"} + quick).status == 2);
  CHECK_FALSE(exists(path("ran")));
}

}  // namespace
}  // namespace cotenant::testing
