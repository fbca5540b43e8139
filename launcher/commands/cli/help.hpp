#pragma once

// The texts of `--help`, and the documents that the build writes from the table of commands.

#include <string>

#include "launcher/commands/cli/option_spec.hpp"

namespace cotenant::launcher {

constexpr const char* examples =
    R"(  launcher --procs 4 --streams 2                      one scenario
  launcher --procs 1,2,4,8 --streams 1,2              a comma list is an axis: 8 points
  launcher compare --procs 4 --size 16Ki              custom streams against the default stream
  launcher --procs 4 --size 16Ki --explain            find the cause, and prove it
  launcher --procs 4 --sharing mps -- python3 serve.py
  launcher --workload job --procs 1,2,4 --sharing processes,mps -- ./simulate input
  launcher --workload server --url 'http://127.0.0.1:{port}/' --rate 20 -- ./serve --port {port}
  launcher --tenant name=serving,size=16Ki,rate=100 --tenant name=batch,intensity=8000
  launcher tune --procs 4 --size 16Ki                 search for the best settings
  launcher study queue-sharing --out report.html      a ready study; --list shows them all)";

constexpr const char* purpose = "what happens when several processes share one GPU, and why";
constexpr const char* exit_statuses =
    "0 done, 1 a trial failed, 2 bad input, 3 a gate or target was missed, 128+N signal N.";

/// For `--help`: the workloads, and the names of the settings among these options, by workload.
/// Empty if there are none.
std::string settings_help(const option_list& options);

/// In roff.
std::string manual_page();
std::string bash_completion();

}  // namespace cotenant::launcher
