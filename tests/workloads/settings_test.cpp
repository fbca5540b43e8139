#include "model/scenario/scenario.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "workloads/catalog.hpp"
#include "workloads/scenarios.hpp"
#include "workloads/settings_json.hpp"
#include "workloads/settings_reader.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE("every default can be named") {
  for (const setting_spec& spec : workloads::setting_table()) {
    CHECK(spec.display(workloads::default_settings()) == spec.default_text);
  }
}

TEST_CASE("settings survive JSON, with numbers as numbers") {
  const model::settings settings = settings_from(
      "procs=4 stream-kind=Priority priorities=high,-2/low cu-mask=0-3/0xf0 size=64MiB "
      "env=A=1,2/B= devices=1,0 hw-queues=4 refill=yes duration=1.5s target-ci=0.5%");
  const json written = workloads::settings_json(settings);
  CHECK(written["size"] == 16 << 20);
  CHECK(written["hw-queues"] == 4);
  CHECK(written["cu-mask"] == json{"0-3", "4-7"});
  CHECK(written["env"] == json{"A=1,2", "B="});
  CHECK(written.at("mps-percent").is_null());
  CHECK(workloads::settings_json(workloads::read_settings(written)) == written);
}

TEST_CASE("a bad value names the setting, the cause and what is allowed") {
  CHECK_THROWS_WITH(settings_from("procs=0"), "procs: \"0\" is out of range; allowed: 1 to 1024");
  CHECK_THROWS_WITH(settings_from("wait=nap"), contains("allowed: spin, block"));
  CHECK_THROWS_WITH(settings_from("env=PATH"), contains("NAME=VALUE"));
  CHECK_THROWS_WITH(settings_from("straems=2"), contains("did you mean streams?"));
}

TEST_CASE("contradictions are refused by name") {
  const auto [assignments, named] = GENERATE(Catch::Generators::table<const char*, const char*>(
      {{"size=3 slices=4", "slices:"},
       {"size=1", "slices:"},
       {"memory=resident refill=true", "refill:"},
       {"memory=mapped order=by-engine", "order:"},
       {"cus=2 cu-mask=0-1", "cu-mask"},
       {"cus=2 sharing=mps mps-percent=50", "mps-percent:"},
       {"streams=4096 inflight=8", "streams x inflight"}}));
  CHECK_THROWS_WITH(workloads::check_consistency(single_tenant(settings_from(assignments))),
                    contains(named));
}

TEST_CASE("a scenario's identity ignores only the method") {
  const auto identity = [](const char* assignments) {
    return workloads::identity_of(single_tenant(settings_from(assignments)));
  };
  CHECK(identity("seed=9 repeats=7 timeout=1s") == identity(""));
  CHECK(identity("size=4MiB") == identity(""));
  CHECK(identity("duration=2s") != identity(""));
}

TEST_CASE("a query's bytes follow its memory") {
  CHECK(pipeline_of(settings_from("size=1000 kernels=2")).demand().reported_bytes() == 12'000);
  CHECK(pipeline_of(settings_from("size=1000 kernels=2 memory=mapped")).demand().link_bytes() ==
        24'000);
  CHECK(
      pipeline_of(settings_from("size=1000 kernels=2 memory=resident")).demand().reported_bytes() ==
      24'000);
  CHECK(pipeline_of(settings_from("size=1000 kernels=2 intensity=9")).demand().operations ==
        20'000);
}

TEST_CASE("text cannot steer a terminal or a shell") {
  CHECK(printable("a\x1b[2J\nb\xc2\x9b\xff é") == "a [2J b \ufffd é");
  CHECK(shell_line({"a", "b c", "it's", "$x", ""}) == R"(a 'b c' 'it'\''s' '$x' '')");
}

TEST_CASE("deeply nested JSON is refused, but brackets in strings are text") {
  CHECK_THROWS_WITH(parse_json(std::string(100'000, '[')), contains("nested"));
  CHECK(parse_json("\"\\\"" + std::string(100, '[') + '"').get<std::string>().size() == 101);
}

}  // namespace
}  // namespace cotenant::testing
