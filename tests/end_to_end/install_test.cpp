// The product away from its build folder.

#include "model/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {
namespace {

TEST_CASE_METHOD(workspace,
                 "either package runs the main job, a study and a Python program from any folder") {
  const auto [generator, unpack] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"TGZ", "mkdir 'my tools' && tar -xf *.tar.gz -C 'my tools' --strip-components 1"},
       {"DEB", "dpkg-deb -x *.deb root && mv root/usr 'my tools'"}}));
  if (generator == "DEB" && !find_program("dpkg-deb", variables)) {
    return;
  }
  const outcome packed =
      shell(shell_line({"cpack", "-G", generator, "-B", ".", "--config",
                        std::string{COTENANT_BUILD_DIR} + "/CPackConfig.cmake"}) +
            " && rm -r _CPack_Packages && " + unpack + " && ln -s 'my tools/bin/launcher' link");
  INFO(packed.output << packed.errors);
  REQUIRE(packed.status == 0);
  for (const char* file :
       {"share/man/man1/launcher.1", "share/bash-completion/completions/launcher",
        "share/cotenant/studies/streams.toml", "share/doc/cotenant/LICENSE"}) {
    CHECK_FALSE(read(std::string{"my tools/"} + file).empty());
  }
  CHECK(entries_of(path("my tools/bin")).size() == 1);
  CHECK_THAT(shell("./link --procs 4 --streams 2" + std::string{quick}).output,
             contains("\ntotal"));
  CHECK(shell("./link study streams --repeats 1" + std::string{quick}).status == 0);
  if (find_program("python3", variables)) {
    write("p.py",
          "import cotenant\nassert 'my tools' in cotenant.__file__\nfor _ in cotenant.queries(): "
          "pass\n");
    CHECK(shell("./link --backend host --warmup 0 --duration 30ms --no-probe -- python3 p.py")
              .status == 0);
  }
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
  const std::string page = read_small_file(COTENANT_BUILD_DIR "/launcher.1").value_or("");
  CHECK_THAT(page, contains(".B \\&tune") && contains("\\-\\-stream\\-kind [custom]") &&
                       contains("\\-\\-part N/M"));
}

}  // namespace
}  // namespace cotenant::testing
