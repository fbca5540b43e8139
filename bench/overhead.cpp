// The launcher against a bare CUDA loop on the same work, in turns. Usage: bench-overhead [TURNS]

#include <fmt/format.h>

#include "analysis/numbers.hpp"
#include "bench/support.hpp"
#include "model/json.hpp"
#include "model/units.hpp"

namespace cotenant::bench {
namespace {

struct contest {
  std::string name;
  std::string bare_arguments;
  std::string launcher_arguments;
  double bare_units = 1;  ///< What one query is worth.
  double launcher_units = 1;
};

std::vector<std::string> run_contest(const contest& each, int turns) {
  std::vector<double> bare;
  std::vector<double> launcher;
  for (int go = 0; go < 2 * turns; ++go) {
    // A B B A, so that a steady drift favours neither.
    if ((go + 1) / 2 % 2 == 0) {
      bare.push_back(
          parse_number(output_of(built("bench/bare-loop"), each.bare_arguments + " 0.4")) *
          each.bare_units);
    } else {
      const auto printed = output_of(
          built("launcher"),
          each.launcher_arguments +
              " --backend cuda --duration 400ms --repeats 1 --no-save --no-probe --format json");
      launcher.push_back(parse_json(printed)["points"][0]["qps"].get<double>() *
                         each.launcher_units);
    }
  }
  const estimate baseline = estimate_of(bare).value_or(estimate{});
  const estimate candidate = estimate_of(launcher).value_or(estimate{});
  return {each.name, estimate_text(baseline), estimate_text(candidate),
          ratio_text(candidate.mean / baseline.mean, ratio_interval(baseline, candidate, 1))};
}

table measure_overhead(int turns) {
  table result{.columns = {{"work", false}, {"bare loop"}, {"launcher"}, {"ratio [95%]"}}};
  for (const std::string size : {"16Ki", "1Mi", "64Mi"}) {
    result.rows.push_back(
        run_contest({size + ", 2 streams: QPS", fmt::format("pipeline {} 2", parse_count(size)),
                     "--streams 2 --size " + size},
                    turns));
  }
  const double vector_gb = static_cast<double>(parse_count("64Mi") * element_bytes) / 1e9;
  result.rows.push_back(run_contest(
      {"64Mi, a copy and the resident add: GB/s", fmt::format("copy {} 1", parse_count("64Mi")),
       "--streams 1 --size 64Mi --memory resident", 2 * vector_gb, 3 * vector_gb},
      turns));
  return result;
}

}  // namespace
}  // namespace cotenant::bench

int main(int argc, char** argv) {
  return cotenant::bench::print_benchmark(
      [&] { return cotenant::bench::measure_overhead(argc > 1 ? std::stoi(argv[1]) : 6); });
}
