// Real processes, real signals.

#include <csignal>

#include "ipc/segment.hpp"
#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

constexpr const char* long_trial =
    " --backend host --procs 2 --size 4Ki --duration 10min --warmup 0 --wait block --no-probe "
    "--results r.jsonl ";

/// The workers of a launcher, once its window has opened.
std::vector<int> await_window(const running_program& launcher) {
  const auto workers = launcher.await_workers(2);
  const std::string prefix = std::string{ipc::segment_variable} + '=';
  const auto variables = split(
      launcher::read_small_file("/proc/" + std::to_string(workers[0]) + "/environ").value_or(""),
      '\0');
  const auto entry = std::ranges::find_if(
      variables, [&](const std::string& each) { return each.starts_with(prefix); });
  REQUIRE(entry != variables.end());
  const ipc::segment segment = ipc::segment::attach(entry->substr(prefix.size()));
  REQUIRE(eventually([&] { return segment.controls().published_window().has_value(); }));
  return workers;
}

TEST_CASE_METHOD(workspace, "a worker that goes wrong is named, with its phase and the cause") {
  const auto [fault, message] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"crash@1", "was killed by SIGABRT while verifying"},
       {"crash@4", "was killed by SIGABRT while running its first query"},
       {"exit@20", "exited with status 0 while running"},
       {"oom@1", "failed while verifying: out of host memory"},
       {"wrong@1", "failed while verifying: wrong result"},
       {"wrong@20", "failed while running: wrong result"},
       {"hang@20 --timeout 3s", "hung while running"}}));
  use_faulty_worker("host");
  const outcome result = run(long_trial + ("--format json --env FAULT=" + fault));
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains("worker 1 (pid ") && contains(message));
  CHECK(result.printed()["points"][0]["status"] == "failed");
  CHECK(result.printed()["points"][0].at("qps").is_null());
}

TEST_CASE_METHOD(workspace, "a failing point does not stop a sweep") {
  use_faulty_worker("host");
  const outcome result = run(std::string{"--procs 2,1 --env FAULT=crash@1 --format json"} + quick);
  CHECK(result.status == 1);
  CHECK(result.printed()["points"][0]["trials"].size() == 1);
  CHECK(result.printed()["points"][1]["status"] == "ok");
}

TEST_CASE_METHOD(workspace, "a worker that cannot start shows what it printed") {
  use_faulty_worker("host");
  std::filesystem::remove(path("bin/libexec/cotenant-worker-host"));
  write("bin/libexec/cotenant-worker-host", "#!/bin/sh\necho 'libx.so: not found' >&2\nexit 127\n");
  std::filesystem::permissions(path("bin/libexec/cotenant-worker-host"),
                               std::filesystem::perms::owner_all);
  CHECK_THAT(run(quick).errors,
             contains("exited with status 127 while starting: libx.so: not found"));
}

TEST_CASE_METHOD(workspace, "a worker that is killed or stopped from outside ends the trial") {
  const auto [signal, message] =
      GENERATE(Catch::Generators::table<int, const char*>({{SIGKILL, "killed by SIGKILL"},
                                                           {SIGSTOP, "stopped by SIGSTOP"},
                                                           {SIGTERM, "told to stop by SIGTERM"}}));
  const auto launcher = start(long_trial);
  const auto workers = await_window(*launcher);
  kill(workers[1], signal);
  const outcome result = launcher->finish();
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains("(pid " + std::to_string(workers[1]) + ")") &&
                                contains(message) && contains("while running"));
  CHECK(std::ranges::none_of(workers, launcher::is_running));
}

TEST_CASE_METHOD(workspace, "however the launcher ends, its workers go and nothing is counted") {
  const int signal = GENERATE(SIGINT, SIGTERM, SIGHUP, SIGKILL);
  const auto launcher = start(long_trial);
  const auto workers = GENERATE(true, false) ? await_window(*launcher) : launcher->await_workers(2);
  for (const int worker : workers) {
    CHECK(getpgid(worker) == worker);
    CHECK_THAT(launcher::read_small_file("/proc/" + std::to_string(worker) + "/maps").value_or(""),
               !contains("/dev/shm"));
  }
  kill(-launcher->pid(), signal);  // to its group, as a terminal does
  CHECK(launcher->finish().status == 128 + signal);
  if (signal != SIGKILL) {
    CHECK(std::ranges::none_of(workers, launcher::is_running));
  }
  CHECK(eventually([&] { return std::ranges::none_of(workers, launcher::is_running); }));
  CHECK(run_json("report r.jsonl")["points"][0]["status"] == "not-run");
}

TEST_CASE_METHOD(workspace, "two launchers at once leave each other alone") {
  const auto first = start(long_trial);
  const auto workers = await_window(*first);
  CHECK(run_json(std::string{"--procs 2"} + quick)["points"][0]["status"] == "ok");
  CHECK_THAT(run(long_trial + std::string{"--resume"}).errors,
             contains("another launcher is writing it"));
  CHECK(std::ranges::all_of(workers, launcher::is_running));
  kill(first->pid(), SIGTERM);
  CHECK(first->finish().status == 128 + SIGTERM);
}

TEST_CASE_METHOD(workspace, "an exclusive GPU is named as the cause") {
  use_faulty_worker("cuda");
  variables["EXCLUSIVE"] = "1";
  const outcome result = run("--procs 2");
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains("exclusive compute mode"));
}

}  // namespace
}  // namespace cotenant::testing
