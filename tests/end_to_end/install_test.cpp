// The product away from its build folder.

#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/installed_package.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(installed_package, "the archive runs the main job and a study from any folder") {
  unpack_archive();
  check_installation();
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

TEST_CASE("the manual page has every command and setting") {
  const std::string page = launcher::read_small_file(COTENANT_BUILD_DIR "/launcher.1").value_or("");
  CHECK_THAT(page, contains(".B \\&tune") && contains("\\-\\-stream\\-kind [custom]") &&
                       contains("\\-\\-part N/M"));
}

}  // namespace
}  // namespace cotenant::testing
