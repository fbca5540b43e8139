#include "launcher/commands/cli/command_line.hpp"

#include <map>
#include <string>
#include <vector>

#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {

namespace {

TEST_CASE_METHOD(workspace, "the table of settings has every workload's, as CSV too") {
  CHECK_THAT(run("settings --format csv").output, contains("procs") && contains("slo-token-gap"));
}

TEST_CASE_METHOD(workspace, "cases are not compared in the name of a setting that is no axis") {
  CHECK_THAT(run("study overlap --by procs --backend host --dry-run").errors,
             contains("procs is not an axis"));
}

TEST_CASE_METHOD(workspace, "a password is refused in any address, and is not repeated") {
  const outcome refused =
      run("--workload server --url http://127.0.0.1:{port}/ --ready "
          "http://me:hunter2@127.0.0.1:{port}/ --dry-run -- serve {port}");
  CHECK_THAT(refused.errors, contains("holds a password") && !contains("hunter2"));
}

TEST_CASE_METHOD(workspace, "a header's secret is hidden wherever the command repeats it") {
  const std::string script = GENERATE("serve --api-key=sk-abc12345678 {port}",
                                      "KEY=sk-abc12345678 serve {port} sk-abc12345678",
                                      "serve {port} \\\"sk-abc12345678\\\"");
  const outcome planned = shell(
      R"("$launcher" --workload server --backend host --url 'http://127.0.0.1:{port}/' --header 'Authorization: Bearer sk-abc12345678' --dry-run --format json -- sh -c ")" +
      script + '"');
  CHECK_THAT(planned.output, contains("{header:Authorization}") && !contains("sk-abc"));
}

TEST_CASE("every option is accepted or refused alike before and after every command") {
  const auto outcome_of = [](const std::vector<std::string>& words) -> std::string {
    try {
      return launcher::parse_command_line(words) ? "accepted" : "printed";
    } catch (const input_error& error) {
      return error.what();
    }
  };
  std::map<std::string, std::vector<std::string>> samples;
  for (const auto& command : launcher::make_commands()) {
    for (const launcher::option_spec& option : command.options) {
      samples.try_emplace(option.name,
                          words_of("--" + option.name + (option.needs_value() ? " 1" : "")));
    }
  }
  int refused = 0;
  for (const auto& command : launcher::make_commands()) {
    auto name = words_of(command.name + (command.needs_operands ? " file" : ""));
    for (const auto& [option, words] : samples) {
      auto before = words;
      before.insert(before.end(), name.begin(), name.end());
      auto after = name;
      after.insert(after.end(), words.begin(), words.end());
      INFO(joined(before, " "));
      CHECK(outcome_of(before) == outcome_of(after));
      refused += outcome_of(before).find("does not take it") != std::string::npos ? 1 : 0;
    }
  }
  CHECK(refused > 100);
}

TEST_CASE_METHOD(workspace,
                 "a flag before a command that cannot act on it is refused, and nothing runs") {
  const auto [arguments, cause] = GENERATE(Catch::Generators::table<std::string, const char*>(
      {{"--part 2/2 probe",
        "part: `launcher probe` does not take it; allowed with run, compare, study"},
       {"--part 2/2 tune", "cannot be divided"},
       {"--dry-run probe", "dry-run: `launcher probe` does not take it"},
       {"--trace t.json tune", "trace the command line that tune prints"},
       {"--no-save run --results r.jsonl", "no-save:"},
       {"--explain compare --no-probe", "no-probe:"},
       {"stray compare", "unexpected word"}}));
  const outcome result = run("--backend host " + arguments);
  CHECK(result.status == 2);
  CHECK_THAT(result.errors, contains(cause));
  CHECK(launcher::entries_of(path()).empty());
}

TEST_CASE_METHOD(workspace, "a value that spells a command is a value") {
  CHECK(run("--out report --backend host --refill --dry-run").status == 0);
  CHECK_THAT(read("report"), contains("refill"));
  CHECK(run_json("--refill Compare --backend host --dry-run").at("points").size() == 3);
}

}  // namespace

}  // namespace cotenant::testing
