// Real file systems that are too small, in a mount namespace of the test's own.

#include "launcher/storage/results_reader.hpp"
#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

struct own_mounts : workspace {
  [[nodiscard]] outcome with_mounts(const std::string& script) const {
    return shell(shell_line({"unshare", "--map-root-user", "--mount", "bash", "-c", script}));
  }
};

TEST_CASE_METHOD(own_mounts, "a run needs nothing of /dev/shm") {
  const std::string state =
      GENERATE("size=4k none /dev/shm", "ro none /dev/shm",
               "size=4k none /dev/shm && head -c 4096 /dev/zero >/dev/shm/full");
  const outcome result = with_mounts("mount -t tmpfs -o " + state +
                                     " && \"$launcher\" --procs 4 --format json" + quick);
  INFO(result.errors);
  REQUIRE(result.status == 0);
  CHECK(result.printed()["points"][0]["status"] == "ok");
}

TEST_CASE_METHOD(own_mounts,
                 "on a disk that fills up the finished trials stay, and resume elsewhere") {
  const std::string flags = std::string{" --repeats 40"} + quick;
  const outcome result = with_mounts(
      "mkdir disk && mount -t tmpfs -o size=12k none disk && \"$launcher\" --results disk/r.jsonl" +
      flags + "; status=$?; cp disk/r.jsonl .; exit $status");
  CHECK(result.status == 1);
  CHECK_THAT(result.errors, contains("No space left on device"));
  const launcher::stored_results stored = launcher::read_results(path("r.jsonl"));
  CHECK_FALSE(stored.cut_short);
  CHECK_FALSE(stored.contents.points.at(0).trials.empty());
  CHECK(run_json("--results r.jsonl --resume" + flags)["points"][0]["trials"].size() == 40);
}

TEST_CASE_METHOD(own_mounts, "a report that does not fit leaves the one before it whole") {
  const outcome result = with_mounts(
      "mkdir disk && mount -t tmpfs -o size=4k none disk && echo precious >disk/t.json && "
      "\"$launcher\" --out disk/t.json --overwrite" +
      std::string{quick} + "; status=$?; cat disk/*; exit $status");
  CHECK(result.status == 1);
  CHECK(result.output == "precious\n");
}

}  // namespace
}  // namespace cotenant::testing
