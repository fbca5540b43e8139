// What people type by mistake, and what they are told.

#include <filesystem>
#include <string>

#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(workspace, "a mistake is refused, with the right form") {
  const auto [words, advice] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"--procs 1-8", "1,2,4,8"},
       {"--workers 4", "--procs"},
       {"--output a.txt", "--out?"},
       {"--format md", "markdown"},
       {"--procs 2 sleep 1", "after --"},
       {"--tenant 'name=a size=16Ki'", "name=a,size=16Ki"},
       {"compare --by procs --streams 1,2", "procs"},
       {"--sharing threads --procs 1024", "256"},
       {"$(seq -f '--tenant name=t%g' 300)", "256"}}));
  const outcome result = shell("\"$launcher\" --backend host --dry-run " + words);
  CAPTURE(words);
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains(advice));
}

TEST_CASE_METHOD(workspace, "a misspelt setting in a study is quoted, and not taken for a secret") {
  write("s.toml", "straems = 2\n");
  CHECK_THAT(run("study s.toml --dry-run").errors, contains("\"straems\"; did you mean streams?"));
}

TEST_CASE_METHOD(workspace, "a dash and /dev/stdout both mean standard output") {
  const std::string target = GENERATE("-", "/dev/stdout");
  CHECK(run("settings --format csv --out " + target).output == run("settings --format csv").output);
  CHECK_FALSE(std::filesystem::exists(path("-")));
}

TEST_CASE_METHOD(workspace, "only cotenant's own files come with advice to overwrite them") {
  const std::string flag = GENERATE("--trace", "--out");
  write("mine.json", "[0.1, 0.25]\n");
  const std::string run_to = std::string{quick} + "--repeats 1 --no-save " + flag;
  const outcome refused = run(run_to + " mine.json");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.errors, !contains("--overwrite"));
  CHECK(read("mine.json") == "[0.1, 0.25]\n");
  REQUIRE(run(run_to + " own.json").status == 0);
  CHECK_THAT(run(run_to + " own.json").errors, contains("--overwrite"));
}

TEST_CASE_METHOD(workspace, "several runs on each side of a comparison count as one sample each") {
  for (const std::string name : {"a", "b", "c", "d"}) {
    REQUIRE(run(quick + ("--repeats 2 --results " + name + ".jsonl")).status == 0);
  }
  CHECK_THAT(run("compare a.jsonl c.jsonl").output, contains("--new"));
  const json report = run_json("compare a.jsonl b.jsonl --new c.jsonl d.jsonl");
  CHECK(report.at("comparisons").size() == 1);
  CHECK(report.at("points")[0].at("trials").size() == 4);
  CHECK_THAT(run("compare a.jsonl b.jsonl --new c.jsonl d.jsonl --details").output,
             !contains("--new"));
}

TEST_CASE_METHOD(workspace, "a wrapper may name a back end to a command that lists") {
  CHECK(run("--backend host devices").output == run("devices").output);
  CHECK(run("--backend host settings").status == 0);
}

}  // namespace
}  // namespace cotenant::testing
