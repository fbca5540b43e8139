#include <atomic>
#include <csignal>
#include <string>

#include <pthread.h>
#include <sys/wait.h>

#include "ipc/system/affinity.hpp"
#include "ipc/system/signals.hpp"
#include "launcher/system/child_process.hpp"
#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

std::string output_of(launcher::command program, const std::string& script) {
  program.arguments = {"/bin/sh", "-c", script};
  const auto result = launcher::run_program(program, "", std::chrono::seconds{60});
  REQUIRE(result.succeeded);
  return std::string{trimmed(result.output)};
}

TEST_CASE("a child starts in its folder, on its CPUs, with only its variables") {
  const int cpu = ipc::allowed_cpus().back();
  CHECK(output_of({.variables = {{"A", "b c"}}}, "echo $A/$HOME") == "b c/");
  CHECK(output_of({.folder = "/proc"}, "pwd") == "/proc");
  CHECK(output_of({.cpus = {cpu}}, "grep Cpus_allowed_list /proc/self/status")
            .ends_with('\t' + std::to_string(cpu)));
}

TEST_CASE("a child inherits no signal that its parent holds back") {
  const ipc::signal_inbox held{SIGUSR1};
  CHECK(output_of({}, "exec grep SigBlk /proc/self/status").ends_with("0000000000000000"));
}

TEST_CASE_METHOD(workspace, "a child that cannot start is an error with the system's reason") {
  write("text", "no program");
  const auto start = [](const launcher::command& program) {
    const launcher::child_process child{program, {}};
  };
  CHECK_THROWS_WITH(start({.arguments = {path("text")}}),
                    contains("cannot start") && contains("Permission denied"));
  CHECK_THROWS_WITH(start({.arguments = {"/bin/true"}, .folder = path("none")}),
                    contains("No such file"));
}

TEST_CASE("a child that is stopped before it executes does not hang its parent") {
  static std::atomic<bool> stops_children;
  static const int registered = pthread_atfork(nullptr, nullptr, [] {
    if (stops_children) {
      static_cast<void>(raise(SIGSTOP));
    }
  });
  REQUIRE(registered == 0);
  stops_children = true;
  const int pid = launcher::spawn({.arguments = {"/bin/true"}}, {});
  stops_children = false;
  CHECK(launcher::is_stopped(pid));
  kill(pid, SIGKILL);
  waitpid(pid, nullptr, 0);
}

}  // namespace
}  // namespace cotenant::testing
