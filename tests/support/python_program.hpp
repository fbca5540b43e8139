#pragma once

#include <string>

#include "tests/support/workspace.hpp"

namespace cotenant::testing {

/// A workspace with a user's program, p.py, which counts its starts.
struct python_program : workspace {
  void write_program(const std::string& body) const {
    write("p.py",
          "import cotenant, os, signal, subprocess, sys, time\n"
          "with open('starts', 'a') as starts: starts.write('x')\n" +
              body + '\n');
  }
  void write_sleeper(const std::string& seconds) const {
    write_program("for _ in cotenant.queries(): time.sleep(" + seconds + ")");
  }
  [[nodiscard]] std::size_t starts() const { return read("starts").size(); }

  /// A command line that measures it on the host.
  [[nodiscard]] static std::string measuring(const std::string& flags,
                                             const std::string& arguments = "") {
    return flags +
           " --backend host --warmup 0 --wait block --no-probe --quiet --results r.jsonl -- "
           "python3 p.py " +
           arguments;
  }
};

}  // namespace cotenant::testing
