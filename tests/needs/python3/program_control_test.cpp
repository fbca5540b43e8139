// Signals, deaths and output of users' programs.

#include <csignal>
#include <memory>
#include <string>

#include <fmt/format.h>

#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/python_program.hpp"

namespace cotenant::testing {
namespace {

struct started_program : python_program {
  /// Starts it, with a detached child, and returns once a query that takes this long has begun.
  std::unique_ptr<running_program> start_query(const std::string& seconds) {
    write_program(
        "subprocess.Popen(['sleep', '100'], start_new_session=True)\n"
        "for n in cotenant.queries():\n"
        "  if n == 0: open('pids', 'w').write(f'{os.getpid()} {os.getppid()}')\n"
        "  time.sleep(" +
        seconds + ")\n  open('finished', 'a').write('x')");
    auto launcher = start(measuring("--duration 100s --repeats 1"));
    REQUIRE(eventually([&] { return !read("pids").empty(); }));
    program = std::stoi(split(read("pids"), ' ').at(0));
    supervisor = std::stoi(split(read("pids"), ' ').at(1));
    return launcher;
  }
  [[nodiscard]] bool is_stopped() const {
    return launcher::read_small_file(fmt::format("/proc/{}/stat", program))
               .value_or("")
               .find(") T ") != std::string::npos;
  }

  int program = 0;
  int supervisor = 0;
};

TEST_CASE_METHOD(started_program, "Ctrl-C lets a long query finish") {
  const auto launcher = start_query("3");
  kill(launcher->pid(), SIGINT);
  CHECK(launcher->finish().status == 130);
  CHECK_FALSE(read("finished").empty());
  CHECK(eventually([&] { return processes().empty(); }));
}

TEST_CASE_METHOD(started_program, "Ctrl-Z ends the load") {
  const auto launcher = start_query("0.01");
  kill(launcher->pid(), SIGTSTP);
  CHECK(eventually([&] { return !launcher::is_running(program) || is_stopped(); }));
  kill(launcher->pid(), SIGKILL);
  CHECK(eventually([&] { return processes().empty(); }));
}

TEST_CASE_METHOD(started_program, "a killed supervisor leaves no child of its program") {
  const auto launcher = start_query("0.01");
  kill(supervisor, SIGKILL);
  CHECK(launcher->finish().status == 1);
  CHECK(eventually([&] { return processes().empty(); }));
}

TEST_CASE_METHOD(python_program, "a program ends when launcher and supervisor are both killed") {
  write_program(
      "for n in cotenant.queries():\n  time.sleep(0.01)\n"
      "  if n == 0: open('pid', 'w').write(str(os.getpid()))");
  write("wrap", "echo $PPID > supervisor; python3 p.py; true");
  const auto launcher = start(for_programs + std::string{"--duration 100s -- sh wrap"});
  REQUIRE(eventually([&] { return !read("pid").empty(); }));
  const int supervisor = std::stoi(read("supervisor"));
  kill(supervisor, SIGSTOP);
  kill(launcher->pid(), SIGKILL);
  kill(supervisor, SIGKILL);
  CHECK(eventually([&] { return !launcher::is_running(std::stoi(read("pid"))); }));
}

TEST_CASE_METHOD(python_program, "a program that is stopped under a wrapper fails its trial") {
  write_program("for n in cotenant.queries(): n == 50 and os.kill(os.getpid(), signal.SIGSTOP)");
  write("wrap", "python3 p.py; true");
  const outcome result = run(for_programs + std::string{"-- sh wrap"});
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains("stopped by SIGSTOP"));
}

TEST_CASE_METHOD(python_program, "the log is labelled, and keeps both ends of a flood") {
  write_program(
      "print('first')\nprint('noise\\n' * 500000)\nfor _ in cotenant.queries(): "
      "pass\nprint('last')");
  REQUIRE(run(measuring("--procs 2 --duration 30ms --repeats 2")).status == 0);
  const std::string log = read("r.jsonl.log");
  CHECK(log.size() < 4'000'000);
  for (const char* part : {"[worker 1] first", "[worker 0] last", "[trial 2]"}) {
    CAPTURE(part);
    CHECK(log.find(part) != std::string::npos);
  }
}

TEST_CASE_METHOD(python_program, "a traceback is shown once, in lines") {
  write_program("raise ValueError('no model')");
  const std::string errors = run(measuring("--repeats 2")).errors;
  CHECK_THAT(errors, contains("\n    Traceback") && contains("\n    ValueError: no model"));
  CHECK(errors.find("Traceback") == errors.rfind("Traceback"));
}

TEST_CASE_METHOD(python_program, "a study's param reaches the program as it was written") {
  write_program("print(sys.argv[1:])\nfor _ in cotenant.queries(): pass");
  write("s.toml", "param = { a = 1.0, b = 1e-3 }\n");
  REQUIRE(run(measuring("study s.toml --duration 30ms --repeats 1", "{a} {b}")).status == 0);
  CHECK_THAT(read("r.jsonl.log"), contains("['1.0', '1e-3']"));
}

}  // namespace
}  // namespace cotenant::testing
