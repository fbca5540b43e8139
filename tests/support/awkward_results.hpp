#pragma once

#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {

/// A workspace with r.jsonl, whose title and names would be markup, formulas or commands.
struct awkward_results : workspace {
  awkward_results() {
    write("s.toml", R"toml(
      title = '<script>alert(1)</script> \input{x} $100% _a_ [b](c) | 日本'
      procs = [1, 2]
      [[case]]
      name = '=1+1, "`touch ran`" <b>&'
      [[case]]
      name = "@x ^^5c %s \u001b[31m '; system('touch ran') #"
      streams = 1
    )toml");
    REQUIRE(run(std::string{"study s.toml --repeats 2 --results r.jsonl --trace t.json"} + quick)
                .status == 0);
  }

  [[nodiscard]] std::string as(const std::string& format) const {
    return run("report r.jsonl --format " + format).output;
  }
};

}  // namespace cotenant::testing
