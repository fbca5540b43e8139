#include "bench/contest.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "bench/support.hpp"
#include "model/support/json.hpp"
#include "model/support/quantities.hpp"
#include "model/support/text.hpp"

namespace cotenant::bench {

measurement bare(const std::string& mode, std::int64_t elements, int pieces, double passes) {
  return [=] {
    const auto figures =
        split(output_of(built("bench/bare-loop"),
                        fmt::format("{} {} {} {}", mode, elements, pieces, window_s)),
              ' ');
    return reading{parse_number(figures.at(0)) * passes, parse_number(figures.at(1))};
  };
}

json launcher_json(const std::string& arguments) {
  return parse_json(
      output_of(built("launcher"), arguments + " --backend cuda --no-save --format json"));
}

measurement launcher(const std::string& flags) {
  return [=] {
    const json point = launcher_json(fmt::format(
        "{} --duration {}s --repeats 1 --no-probe --observe off", flags, window_s))["points"][0];
    return reading{point["qps"].get<double>(), point["latency_ms"]["p50"].get<double>() * 1e3};
  };
}

std::map<std::string, record> measure_in_turns(const std::map<std::string, measurement>& field,
                                               int turns) {
  std::vector<std::pair<std::string, measurement>> order{field.begin(), field.end()};
  std::map<std::string, std::vector<double>> rates;
  std::map<std::string, std::vector<double>> medians;
  for (int turn = 0; turn < turns; ++turn) {
    for (const auto& [name, go] : order) {
      const reading read = go();
      rates[name].push_back(read.per_second);
      medians[name].push_back(read.median_us);
    }
    std::ranges::reverse(order);
  }
  std::map<std::string, record> records;
  for (const auto& [name, samples] : rates) {
    records[name] = {analysis::estimate_of(samples).value_or(analysis::estimate{}),
                     analysis::estimate_of(medians[name]).value_or(analysis::estimate{})};
  }
  return records;
}

}  // namespace cotenant::bench
