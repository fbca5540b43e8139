#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(workspace, "on the host a named process is listed once, with its children") {
  const outcome result = shell(R"sh(
cpu=$(taskset -pc $$ | grep -oP ': \K\d+')
COTENANT_NAME=host-$$ taskset -c "$cpu" timeout 60 sleep 60 &
"$launcher" watch --backend host --once --format csv | grep -F "host-$$" | cut -d, -f2,6
echo "$!,1" >wanted
kill $!)sh");
  CHECK(result.output == read("wanted"));
}

TEST_CASE_METHOD(workspace, "a pipe gets plain text, and its reader may leave") {
  const outcome result = shell(R"("$launcher" watch --backend host --sample 1s | head -n 3)");
  CHECK_THAT(result.output, contains("GPUs and their processes") && !contains("\x1b"));
  CHECK(result.errors.empty());
}

TEST_CASE_METHOD(workspace, "watch names what is wrong with its options") {
  const auto [flags, cause] = GENERATE(
      table<std::string, std::string>({{"--sample 10", "unit"},
                                       {"--sample 10ms", "1s to"},
                                       {"--gpus 1", "--expect"},
                                       {"--once --listen", "before the first scrape"},
                                       {"--out a.txt", "--once"},
                                       {"--format csv", "table, json"},
                                       {"--expect absent.jsonl", "cannot read absent.jsonl"}}));
  const outcome result = run("watch --backend host " + flags);
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains(cause));
}

}  // namespace
}  // namespace cotenant::testing
