#include "launcher/commands/common/gate.hpp"

#include <fmt/format.h>

#include "analysis/report/sections/tables.hpp"
#include "analysis/runs/merge.hpp"
#include "analysis/statistics/number_text.hpp"
#include "launcher/system/messages.hpp"

namespace cotenant {

bool passes_gate(const report& analysed, const options& given) {
  if (!given.tolerated_loss) {
    return true;
  }
  std::vector<std::string> misses;
  // A part may have been dealt none of the comparisons.
  if (analysed.comparisons.empty() && !given.part) {
    misses.emplace_back("nothing could be compared");
  }
  if (analysed.source->paired) {
    for (const std::size_t index : unmatched_points(*analysed.source)) {
      misses.push_back(analysed.shape.label(index) + " has no match");
    }
  }
  for (const comparison& each : analysed.comparisons) {
    if (each.excludes_loss(*given.tolerated_loss)) {
      continue;
    }
    const arm_names arms = arms_of(analysed, each);
    misses.push_back(fmt::format("{} against {}{}{} {}", arms.candidate, arms.baseline,
                                 arms.where.empty() ? "" : " at ", arms.where,
                                 each.ratio_ci95
                                     ? "has the ratio " + ratio_text(each.ratio, each.ratio_ci95)
                                     : "has no interval"));
  }
  for (const auto& miss : misses) {
    tell(fmt::format("launcher: a loss of {:g}% is not ruled out: {}", *given.tolerated_loss * 100,
                     miss));
  }
  return misses.empty();
}

}  // namespace cotenant
