// The product away from its build folder.

#include <filesystem>

#include "launcher/commands/cli/command_line.hpp"
#include "launcher/commands/cli/help.hpp"
#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/installed_package.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(installed_package, "the archive runs the main job and a study from any folder") {
  unpack_archive();
  check_installation();
  const outcome checked = shell("./link selftest --backend host --format json");
  INFO(checked.output << checked.errors);
  CHECK(checked.status == 0);
  CHECK(checked.printed()["checks"][0]["outcome"] == "passed");
}

TEST_CASE_METHOD(workspace, "the completion offers commands, flags and values") {
  const auto offers = [&](const std::string& words) {
    return shell("source " + shell_line({COTENANT_BUILD_DIR "/launcher.bash"}) +
                 "; COMP_WORDS=(launcher " + words +
                 "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _cotenant_launcher; echo -n "
                 "\"${COMPREPLY[*]}\"")
        .output;
  };
  CHECK(offers("tu") == "tune");
  CHECK(offers("tune --bu") == "--budget");
  CHECK(offers("report --bu").empty());
  CHECK(offers("--submit ''") == "streams graph ring");
  CHECK(offers("study queue") == "queue-sharing");
  CHECK(offers("-- serve --pro").empty());
}

TEST_CASE_METHOD(workspace, "a selftest that fails says what failed") {
  copy_programs();
  write("bin/libexec/cotenant-conformance-host", "#!/bin/sh\necho 'element 7 is wrong'; exit 1\n");
  permissions(path("bin/libexec/cotenant-conformance-host"), std::filesystem::perms::owner_all);
  const outcome result = run("selftest --backend host");
  CHECK(result.status == 1);
  CHECK_THAT(result.output, contains("failed") && contains("element 7 is wrong"));
}

TEST_CASE_METHOD(workspace, "the help is short, and leads to each setting") {
  CHECK(split(trimmed(run("--help").output), '\n').size() <= 24);
  CHECK_THAT(run("settings stages").output,
             contains("layers") && contains("peer-wait") && !contains("algorithm"));
  CHECK(run_json("settings hw_queues")["settings"].size() == 1);
  CHECK_THAT(run("settings prcs").errors, contains("did you mean procs"));
}

TEST_CASE_METHOD(workspace, "each command's help has examples, and settings, that it accepts") {
  const auto commands = launcher::make_commands();
  REQUIRE(commands.size() == launcher::command_guides().size());
  for (const launcher::command_guide& guide : launcher::command_guides()) {
    const auto command = std::ranges::find(commands, guide.command, &launcher::subcommand::name);
    REQUIRE(command != commands.end());
    for (const std::string& name : guide.main_settings) {
      CHECK(std::ranges::count(command->options, name, &launcher::option_spec::name) == 1);
    }
    CHECK_THAT(run(guide.command + " --help").output, contains(guide.examples.at(0)));
    for (const std::string& example : guide.examples) {
      const std::string words = shell("printf '%s\\n' " + guide.command + ' ' + example).output;
      CAPTURE(example);
      CHECK_NOTHROW(launcher::parse_command_line(split(trimmed(words), '\n')));
    }
  }
}

TEST_CASE("the manual page has every command and setting") {
  const std::string page = launcher::read_small_file(COTENANT_BUILD_DIR "/launcher.1").value_or("");
  CHECK_THAT(page, contains(".B \\&tune") && contains("\\-\\-stream\\-kind [custom]") &&
                       contains("\\-\\-part N/M"));
}

}  // namespace
}  // namespace cotenant::testing
