#pragma once

#include <csignal>

#include <unistd.h>

#include <fmt/format.h>

#include "ipc/observer_messages.hpp"
#include "model/support/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fleets.hpp"

namespace cotenant::testing {

/// A stand-in GPU with programs that were started by hand.
struct watched_gpu : with_fleet {
  using program = std::unique_ptr<running_program>;

  watched_gpu() {
    use_faulty_worker("cuda");
    std::filesystem::create_directory_symlink(COTENANT_BUILD_DIR "/lib", path("bin/lib"));
    variables["LD_LIBRARY_PATH"] = COTENANT_BUILD_DIR "/tests/stand_ins";
    variables["STAND_IN_MACHINE"] = std::to_string(getpid());  // other tests have watchers too
  }

  /// `more` are its variables. An empty value takes one away.
  [[nodiscard]] program launch(const environment& more, const std::string& argument = "") const {
    environment own = more;
    own.emplace(ipc::injection_variable, COTENANT_BUILD_DIR "/lib/libcotenant-observer.so");
    own.insert(variables.begin(), variables.end());
    std::erase_if(own, [](const auto& each) { return each.second.empty(); });
    return std::make_unique<running_program>(
        launcher::command{{"/usr/bin/env", "-C", path(), "python3",
                           source_file("tests/programs/deployed.py"), argument},
                          own});
  }

  [[nodiscard]] program deploy(const std::string& name, environment more = {},
                               const std::string& argument = "") const {
    more[ipc::process_name_variable] = name;
    program started = launch(more, argument);
    REQUIRE(eventually([&] { return !state_of(*started).empty(); }));
    return started;
  }

  [[nodiscard]] std::string state_of(const running_program& one,
                                     const std::string& file = "state") const {
    return launcher::read_small_file(path(fmt::format("{}.{}", one.pid(), file))).value_or("");
  }

  /// A sample that has no gap. On busy CPUs the stand-in's kernels can start late enough for one.
  [[nodiscard]] json whole_sample() const {
    json seen;
    REQUIRE(eventually([&] {
      seen = run_json("watch --once --sample");
      return seen["devices"][0]["gap"].is_null();
    }));
    return seen;
  }

  [[nodiscard]] static outcome stop(const running_program& one) {
    kill(one.pid(), SIGTERM);
    return one.finish();
  }

  [[nodiscard]] static json process_called(const json& snapshot, const std::string& name) {
    for (const json& each : snapshot["devices"][0]["processes"]) {
      if (each["name"] == name) {
        return each;
      }
    }
    FAIL(name << " is not in " << dump_json(snapshot));
    return {};
  }
};

}  // namespace cotenant::testing
