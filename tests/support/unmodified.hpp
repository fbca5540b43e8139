#pragma once

#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {

/// A workspace for programs that know nothing of cotenant.
struct unmodified : workspace {
  /// The start of a command that runs tests/programs/server.py, which is in the workspace.
  [[nodiscard]] std::string serving(const std::string& flags,
                                    const std::string& options = "") const {
    write("server.py",
          launcher::read_small_file(source_file("tests/programs/server.py")).value_or(""));
    return "--workload server --url http://127.0.0.1:{port}/ " + flags + for_programs +
           "-- python3 server.py {port} " + options;
  }

  /// A command that runs a shell script, which gets the rank as $1.
  [[nodiscard]] std::string running(const std::string& flags, const std::string& script) const {
    write("script", script);
    return flags + for_programs + "-- sh " + "script {rank}";
  }

  /// The first tenant of the first point.
  [[nodiscard]] json tenant_of(const std::string& arguments) const {
    return run_json(arguments)["points"][0]["tenants"][0];
  }

  [[nodiscard]] std::size_t lines_in(const std::string& name) const {
    return static_cast<std::size_t>(std::ranges::count(read(name), '\n'));
  }
};

}  // namespace cotenant::testing
