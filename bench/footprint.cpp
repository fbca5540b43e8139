// Peak memory against the window's length and the number of workers. Usage: bench-footprint
// [BACKEND]

#include <fmt/format.h>

#include "analysis/statistics/number_text.hpp"
#include "bench/support.hpp"

int main(int argc, char** argv) {
  using namespace cotenant;
  return bench::print_benchmark([&] {
    analysis::table result{.columns = {{"settings", false}, {"launcher MB"}, {"one worker MB"}}};
    for (const char* settings : {"--procs 1 --duration 500ms", "--procs 1 --duration 5s",
                                 "--procs 64 --duration 1s --wait block"}) {
      const auto used = bench::resources_of(
          bench::built("launcher"),
          fmt::format("{} --backend {} --size 4Ki --repeats 1 --no-probe --no-save", settings,
                      argc > 1 ? argv[1] : "auto"));
      result.rows.push_back(
          {settings, analysis::rounded_text(used.peak_mb),
           used.children_peak_mb > 0 ? analysis::rounded_text(used.children_peak_mb) : "-"});
    }
    return result;
  });
}
