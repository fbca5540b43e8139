#include "launcher/planning/files/study_file.hpp"

#include "launcher/planning/expansion.hpp"
#include "model/support/json.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::testing {
namespace {

results expanded(const std::string& text) {
  return launcher::expand(launcher::parse_study(text, "s.toml"));
}

TEST_CASE("cases cross with axes, and the first is the baseline") {
  const results planned = expanded(
      "procs = [1, 2]\nstreams = 4\n[[case]]\nname = 'a'\n[[case]]\nname = 'b'\nstreams = 8\n");
  REQUIRE(planned.points.size() == 4);
  CHECK(pipeline_of(planned.points[2].scenario.settings_of(0)).streams == 4);
  CHECK(planned.points[3].case_name == "b");
  CHECK(pipeline_of(planned.points[3].scenario.settings_of(0)).procs == 2);
  CHECK(pipeline_of(planned.points[3].scenario.settings_of(0)).streams == 8);
  CHECK(planned.comparisons.at(1).baseline == 2);
}

TEST_CASE("a flat array is one value of a list setting, and an array of arrays an axis") {
  const auto value_at = [](const std::string& text, std::size_t index, const char* name) {
    return workloads::settings_json(expanded(text).points.at(index).scenario.settings_of(0))
        .at(name);
  };
  CHECK(value_at("priorities = ['high', 'low,low']", 0, "priorities") == json{"high", "low,low"});
  CHECK(value_at("priorities = [-1, 0]", 0, "priorities") == json{"-1,0"});
  CHECK(value_at("devices = [[0], [0, 1]]", 1, "devices") == json{0, 1});
  CHECK(value_at("cu-mask = 0xff", 0, "cu-mask") == json{"0-7"});
  CHECK(value_at("cu-mask = [0x0f, 0xf0]", 0, "cu-mask") == json{"0-3", "4-7"});
}

TEST_CASE("tenants have their own axes, and cases can change one tenant") {
  const results planned = expanded(
      "[[tenant]]\nname = 'A b'\nrate = [5, 10]\n[[tenant]]\nname = 'c'\ncommand = ['p', '{N}', "
      "3]\nparam.N = [1, 2]\n"
      "[[case]]\nname = 'x'\n[[case]]\nname = 'y'\ntenant.'A b'.priorities = 'high'\n");
  REQUIRE(planned.points.size() == 8);
  const auto& tenants = planned.points[7].scenario.all_settings();
  CHECK(pipeline_of(tenants[0]).kind == stream_kind::priority);
  CHECK(tenants[0].rate.qps == 10);
  CHECK(workloads::settings_json(tenants[1])["param"] == json{"N=2"});
  CHECK(workloads::setting_named("command").get(tenants[1]).size() == 3);
  CHECK_THROWS_WITH(expanded("[[case]]\nname = 'x'\ntenant.z.procs = 2"),
                    contains("there is no tenant"));
}

TEST_CASE("a file reads as its author meant it") {
  const workspace here;
  const std::string text =
      "\xef\xbb\xbftitle = \"Größe 日本\"\r\nStream_Kind = \"Non Blocking\"\r\nsize = \"16 "
      "Ki\"\r\nintensity = 1e3\r\n";
  here.write("s.toml", text);
  if (GENERATE(false, true)) {
    REQUIRE(here.shell("iconv -f UTF-8 -t UTF-16LE s.toml >wide && mv wide s.toml").status == 0);
  }
  const results planned = expanded(launcher::study_text(here.path("s.toml")));
  CHECK(planned.runs[0].title == "Größe 日本");
  CHECK(pipeline_of(planned.points[0].scenario.settings_of(0)).kind == stream_kind::non_blocking);
  CHECK(pipeline_of(planned.points[0].scenario.settings_of(0)).size == 16384);
  CHECK(pipeline_of(planned.points[0].scenario.settings_of(0)).dependent_steps == 1000);
}

TEST_CASE("params may differ only in their letter case") {
  CHECK(expanded("command = ['run', '{m}', '{M}']\nparam.M = [1, 2]\nparam.m = [3, 4]")
            .points.size() == 4);
}

TEST_CASE("a mistake gets its file, its line and its cause") {
  const auto [text, message] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"\nstraems = 2", "s.toml:2: unknown setting \"straems\"; did you mean streams?"},
       {"titel = 'x'", "did you mean title?"},
       {"[[case]]\nname = 'a'\nprocs = 0", "s.toml:3: procs: \"0\" is out of range"},
       {"duration = 5s", "need straight quotes"},
       {"warmup = 50µs", "need straight quotes"},
       {"[= 1", "s.toml:1:"},
       {"hw-queues = 1\nhw_queues = 2", "s.toml:2: \"hw_queues\" is given twice"},
       {"procs = []", "the array is empty"},
       {"[case]\nname = 'a'", "double brackets"},
       {"[[case]]\nprocs = 2", "s.toml:1: this case has no name"},
       {"[[case]]\nname = 'a'\nprocs = [1, 2]", "a case fixes one value"},
       {"procs = [1, 2]\n[[case]]\nname = 'a'\nprocs = 2", "it is an axis"},
       {"a = " + std::string(5000, '['), "s.toml:1:"},
       {std::string(5000, '.'), "s.toml:1: a line may hold up to 1000 dots"}}));
  CHECK_THROWS_WITH(expanded(text), contains(message));
}

TEST_CASE("the command line overrides a study, but not what a case fixes") {
  launcher::study plan =
      launcher::parse_study("procs = [1, 2]\n[[case]]\nname = 'a'\nstreams = 8", "s.toml");
  launcher::choice_list given;
  given.set(launcher::fixed_choice("procs", "3"));
  launcher::override_choices(plan, given);
  CHECK(launcher::expand(plan).points.size() == 1);
  given.set(launcher::fixed_choice("streams", "3"));
  CHECK_THROWS_WITH(launcher::override_choices(plan, given), contains("the case \"a\" fixes it"));
}

}  // namespace
}  // namespace cotenant::testing
