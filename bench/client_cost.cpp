// What the client library adds to each query: loops whose queries do nothing.

#include <cotenant.h>

#include "analysis/statistics/number_text.hpp"
#include "bench/support.hpp"
#include "model/support/json.hpp"

int main(int argc, char** /*argv*/) {
  using namespace cotenant;
  if (argc > 1) {  // started by the launcher, below
    cotenant_session* const session = cotenant_join();
    while (cotenant_next(session) != 0) {
    }
    cotenant_leave(session);
    return 0;
  }
  return bench::print_benchmark([] {
    analysis::table result{.columns = {{"client", false}, {"µs per query"}}};
    const std::string python =
        "python3 -c [0\tfor\t_\tin\t__import__('cotenant').queries()\tif\tFalse]";
    for (const auto& [name, program] :
         {std::pair<std::string, std::string>{
              "C", bench::built("bench/bench-client_cost").string() + " loop"},
          {"Python", python}}) {
      const auto printed = bench::output_of(
          bench::built("launcher"),
          "--backend host --duration 1s --warmup 200ms --no-save --no-probe --format json -- " +
              program);
      result.rows.push_back(
          {name,
           analysis::rounded_text(1e6 / parse_json(printed)["points"][0]["qps"].get<double>(), 2)});
    }
    return result;
  });
}
