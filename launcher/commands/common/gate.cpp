#include <fmt/format.h>

#include "analysis/report/tables/tables.hpp"
#include "analysis/runs/merge.hpp"
#include "analysis/statistics/number_text.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/system/messages.hpp"

namespace cotenant::launcher {

namespace {

std::string shortcoming_of(const analysis::comparison& compared) {
  if (compared.lower_bound) {
    return "has a latency that is only a lower bound";
  }
  const std::string ratio =
      compared.ratio_ci95
          ? "has the ratio " + analysis::ratio_text(compared.ratio, compared.ratio_ci95)
          : "has no interval";
  return compared.falls_behind
             ? ratio + (compared.has_rate ? ", and does not keep up"
                                          : ", and does not serve all of its queries")
             : ratio;
}

}  // namespace

bool passes_gate(const analysis::report& report, const measuring_options& options) {
  if (!options.tolerated_loss) {
    return true;
  }
  std::vector<std::string> misses;
  // A part may have been dealt none of the comparisons.
  if (report.comparisons.empty() && !options.part) {
    misses.emplace_back("nothing could be compared");
  }
  if (report.source->paired) {
    for (const std::size_t index : analysis::unmatched_points(*report.source)) {
      misses.push_back(report.design.label(index) + " has no match");
    }
    for (const comparison_request& each : report.source->comparisons) {
      if (report.points[each.candidate].lacks_a_target()) {
        misses.push_back(report.design.label(each.candidate) + " does not meet its latency target");
      }
    }
  }
  for (const analysis::comparison& each : report.comparisons) {
    if (each.excludes_loss(*options.tolerated_loss)) {
      continue;
    }
    const analysis::arm_names arms = analysis::arms_of(report, each);
    misses.push_back(fmt::format("{} against {}{}{} {}", arms.candidate, arms.baseline,
                                 arms.where.empty() ? "" : " at ", arms.where,
                                 shortcoming_of(each)));
  }
  for (const auto& miss : misses) {
    complain("a loss of {:g}% is not ruled out: {}", *options.tolerated_loss * 100, miss);
  }
  return misses.empty();
}

}  // namespace cotenant::launcher
