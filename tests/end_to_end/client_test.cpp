// The C library, as users' programs link it.

#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(workspace, "a program built against the released header uses every function") {
  write("p.cpp", R"(
    #include <cotenant.h>
    #include <cstdio>
    int main() {
      cotenant_session* session = cotenant_join();
      std::printf("rank %d of %s, rate %s, n %s, streams %d, error '%s'\n", cotenant_rank(session),
                  cotenant_setting(session, "procs"), cotenant_setting(session, "rate"),
                  cotenant_setting(session, "n"), cotenant_setting(session, "streams") != nullptr,
                  cotenant_error());
      while (cotenant_next(session)) {}
      cotenant_leave(session);
    })");
  const std::string library = COTENANT_BUILD_DIR "/lib";
  const outcome built = shell(
      shell_line({COTENANT_COMPILER, "p.cpp", "-o", "p", "-I", source_file("tests/data/released"),
                  "-L", library, "-lcotenant", "-Wl,-rpath," + library}));
  INFO(built.errors);
  REQUIRE(built.status == 0);
  const json point =
      run_json(std::string{"--procs 2 --rate 100 --arrival uniform --param n=7 --duration 200ms"} +
               for_programs + "-- ./p {n}")
          .at("points")
          .at(0);
  CHECK(point.at("offered_qps").get<double>() == Approx(100).margin(10));
  CHECK_THAT(read("r.jsonl.log"), contains("rank 1 of 2, rate 100, n 7, streams 0, error ''"));
}

TEST_CASE_METHOD(workspace, "a client library of another version is told to be rebuilt") {
  // The segment's second word is its version.
  write("p.sh",
        R"(printf xxxxxxxx | dd of="$COTENANT_SEGMENT" bs=1 seek=8 conv=notrunc; exec "$1")");
  const outcome refused = run(std::string{"--duration 50ms"} + for_programs + "-- sh p.sh " +
                              COTENANT_BUILD_DIR "/examples/own_program/serve");
  CHECK(refused.status == 1);
  CHECK_THAT(refused.errors, contains("failed while starting: the program's client library and the "
                                      "launcher are from different versions of cotenant; rebuild "
                                      "or reinstall the library"));
}

TEST_CASE_METHOD(workspace,
                 "the C++ example runs alone, and from an installed tree that find_package finds") {
  const std::string build = shell_line({COTENANT_BUILD_DIR});
  const outcome built =
      shell("cmake --install " + build + " --prefix first && mv first moved && cmake -S " +
            shell_line({source_file("examples/own_program")}) +
            " -B b -G Ninja \"-DCMAKE_PREFIX_PATH=$PWD/moved\" && cmake --build b");
  INFO(built.output << built.errors);
  REQUIRE(built.status == 0);
  CHECK_THAT(shell("b/serve").errors, contains(" QPS, p50 "));
  CHECK(shell(std::string{"moved/bin/launcher --procs 2 --duration 50ms"} + for_programs +
              "-- b/serve")
            .status == 0);
}

}  // namespace
}  // namespace cotenant::testing
