// Users' own programs as workers.

#include <csignal>

#include "model/support/text.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/installed_package.hpp"
#include "tests/support/python_program.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(python_program,
                 "a program learns its rank and settings, and --param sweeps its arguments") {
  write_program(
      "print('I am', cotenant.rank(), 'of', cotenant.setting('procs'), sys.argv[1:], "
      "len(os.sched_getaffinity(0)))\nfor _ in cotenant.queries(): time.sleep(0.001)");
  const json points = run_json(std::string{"--procs 2 --cus 1 --duration 500ms --param batch=1,8"} +
                               for_programs + "-- python3 p.py -n={batch} $HOME;{x}")["points"];
  REQUIRE(points.size() == 2);
  CHECK(points[1]["settings"]["param"] == json{"batch=8"});
  CHECK(points[1]["settings"].at("streams").is_null());
  CHECK(points[1]["trials"][0]["verified"] == false);
  CHECK(points[1]["latency_ms"]["min"] >= 1);
  CHECK_THAT(read("r.jsonl.log"), contains("['-n=8', '$HOME;{x}']"));
  CHECK_THAT(run("report r.jsonl --details").output, contains("unverified"));
}

TEST_CASE_METHOD(python_program,
                 "one long stall shows in the open loop's tail, as queueing predicts") {
  // 200 queries arrive 10 ms apart and take 1 ms. One stalls for 600 ms, so the k-th after it waits
  // 600 - 9k ms. A noisy machine can only add to that, so only lower bounds are checked.
  write_program("for n in cotenant.queries(): time.sleep(0.6 if n == 50 else 0.001)");
  const json latency = run_json(std::string{"--rate 100 --arrival uniform --duration 2s"} +
                                for_programs + "-- python3 p.py")["points"][0]["latency_ms"];
  CHECK(latency["samples"].get<double>() == Approx(200).margin(1));
  CHECK(latency["max"] >= 600);
  CHECK(latency["p99"] >= 0.99 * (600 - (9 * 2)));
  CHECK(latency["p90"] >= 0.99 * (600 - (9 * 20)));
  CHECK(latency["min"] < latency["p90"].get<double>() / 2);
}

TEST_CASE_METHOD(python_program,
                 "a program that goes wrong gets a clear message, and leaves nothing behind") {
  const auto [body, message] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"pass", "exited without joining"},
       {"raise ValueError('no model')", "ValueError: no model"},
       {"time.sleep(100)", "it has not joined the run"},
       {"for n in cotenant.queries():\n  if n == 3: break",
        "left its loop before the run was over"},
       {"for n in cotenant.queries(): os.abort()", "killed by SIGABRT"},
       {"os.fork()\nfor n in cotenant.queries(): pass", "joined twice"},
       {"cotenant.rank()\nos.fork()\nfor n in cotenant.queries(): pass",
        "a second thread or process"},
       {"import threading\nnext(cotenant.queries())\nthreading.Thread(target=lambda: "
        "list(cotenant.queries())).start()\ntime.sleep(100)",
        "a second thread or process"}}));
  write_program(
      "open('child', 'w').write(str(subprocess.Popen(['sleep', '100'], "
      "start_new_session=True).pid))\n" +
      body);
  const outcome result = run(std::string{"--timeout 5s"} + for_programs + "-- python3 p.py");
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains(message));
  CHECK_FALSE(launcher::is_running(std::stoi(read("child"))));
}

TEST_CASE_METHOD(python_program, "a killed launcher takes a program that never joined with it") {
  write_program("open('pid', 'w').write(str(os.getpid()))\ntime.sleep(100)");
  const auto launcher = start(for_programs + std::string{"-- python3 p.py"});
  REQUIRE(eventually([&] { return !read("pid").empty(); }));
  kill(launcher->pid(), SIGKILL);
  CHECK(eventually([&] { return !launcher::is_running(std::stoi(read("pid"))); }));
}

TEST_CASE_METHOD(installed_package, "an installed launcher gives a program the installed module") {
  unpack_archive();
  write("p.py",
        "import cotenant\nassert 'my tools' in cotenant.__file__\nassert "
        "issubclass(cotenant.Error, RuntimeError)\nfor _ in cotenant.queries(): pass\n");
  CHECK(
      shell("./link --backend host --warmup 0 --duration 30ms --no-probe -- python3 p.py").status ==
      0);
}

}  // namespace
}  // namespace cotenant::testing
