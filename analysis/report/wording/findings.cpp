#include <algorithm>

#include <fmt/format.h>

#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {

std::vector<std::string> tenants_of(const std::vector<const finding*>& findings,
                                    const model::scenario& scenario) {
  std::vector<std::string> names;
  for (const finding* each : findings) {
    const std::string& name = scenario.tenants[each->tenant].name;
    if (scenario.tenants.size() > 1 && !each->concerns_all_tenants() &&
        std::ranges::count(names, name) == 0) {
      names.push_back(name);
    }
  }
  return names;
}

std::string named_statement(const finding& found, const std::vector<std::string>& tenants) {
  return fmt::format("{}{}: {}", name_of(found.kind),
                     tenants.empty() ? "" : " (" + and_list(tenants) + ")",
                     statement_of(found).text);
}

std::string experiment_text(const finding& found) {
  if (!found.tested) {
    return found.untested ? fmt::format("No experiment could run: {}.", text_of(*found.untested))
                          : "";
  }
  const experiment_result& tested = *found.tested;
  const std::string opening =
      fmt::format("{}: with {}", tested.confirmed ? "Confirmed" : "Not confirmed", tested.change);
  if (!tested.ratio) {
    return fmt::format("{} it ran at {} QPS.", opening, rounded_text(tested.treated_qps));
  }
  const std::string ratio = ratio_text(tested.ratio, tested.ratio_ci95);
  return fmt::format("{} {}{}.", opening,
                     !tested.by_p99 ? fmt::format("this ran {} times as fast", ratio)
                                    : fmt::format("its p99 was divided by {}", ratio),
                     tested.expected_no_change ? ", where this cause predicts little change" : "");
}

}  // namespace cotenant::analysis
