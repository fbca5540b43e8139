#pragma once

#include <filesystem>

#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {

/// A workspace in which a package is unpacked into "my tools", with ./link as its launcher.
struct installed_package : workspace {
  void unpack(const std::string& generator, const std::string& extract) const {
    const outcome packed =
        shell(shell_line({"cpack", "-G", generator, "-B", ".", "--config",
                          std::string{COTENANT_BUILD_DIR} + "/CPackConfig.cmake"}) +
              " && rm -r _CPack_Packages && " + extract + " && ln -s 'my tools/bin/launcher' link");
    INFO(packed.output << packed.errors);
    REQUIRE(packed.status == 0);
  }

  void unpack_archive() const {
    unpack("TGZ", "mkdir 'my tools' && tar -xf *.tar.gz -C 'my tools' --strip-components 1");
  }

  void check_installation() const {
    for (const char* file :
         {"share/man/man1/launcher.1", "share/bash-completion/completions/launcher",
          "share/cotenant/studies/streams.toml", "share/doc/cotenant/copyright",
          "share/man/man1/cotenant.1", "lib/python3/dist-packages/cotenant/__init__.py"}) {
      CHECK_FALSE(read(std::string{"my tools/"} + file).empty());
    }
    CHECK(launcher::entries_of(path("my tools/bin")).size() == 2);
    for (const auto& helper : launcher::entries_of(COTENANT_BUILD_DIR "/libexec")) {
      CHECK(exists(path("my tools/libexec/cotenant") / helper.filename()));
    }
    CHECK(exists(path("my tools/lib/libcotenant-observer.so")) ==
          std::filesystem::exists(COTENANT_BUILD_DIR "/lib/libcotenant-observer.so"));
    CHECK(
        shell(
            "'my tools/bin/cotenant' --workload job --backend host --repeats 1 --no-probe -- true")
            .status == 0);
    CHECK_THAT(shell("./link --procs 4 --streams 2" + std::string{quick}).output,
               contains("\ntotal"));
    CHECK(shell("./link study streams --repeats 1" + std::string{quick}).status == 0);
    check_planning();
  }

  void check_planning() const {
    std::filesystem::copy_file(source_file("tests/data/mixes/fft.profile"), path("fft.profile"));
    write("fleet.toml", "[[tenant]]\nname='a'\nprofile='fft.profile'\nrate=50\nslo-p99='50ms'\n");
    const outcome planned = shell(
        "PATH=\"$PWD/my tools/bin:$PATH\"; cotenant predict --profile fft.profile --procs 2 && "
        "cotenant place fleet.toml --results p.jsonl && cotenant export p.jsonl --to shell --dir "
        "d");
    INFO(planned.errors);
    CHECK(planned.status == 0);
    CHECK_THAT(read("d/run.sh"), contains("fft"));
  }
};

}  // namespace cotenant::testing
