#include "analysis/verdicts/gate.hpp"

#include <fmt/format.h>

#include "analysis/report/tables/tables.hpp"
#include "analysis/runs/merge.hpp"
#include "analysis/statistics/number_text.hpp"
#include "launcher/commands/common/measuring.hpp"
#include "launcher/system/messages.hpp"

namespace cotenant::launcher {

namespace {

std::string shortcoming_of(const analysis::report& report, const analysis::comparison& compared) {
  if (compared.metric->key == "errors") {
    const auto share_at = [&](std::size_t point) {
      return analysis::percent_text(report.points[point].tenants[compared.tenant].error_share());
    };
    return fmt::format("has errors in {} of its requests, against {}",
                       share_at(compared.request.candidate), share_at(compared.request.baseline));
  }
  std::string text = "has no interval for the " + compared.metric->in_words();
  if (compared.lower_bound) {
    text = "has a latency that is only a lower bound";
  } else if (compared.ratio_ci95) {
    text = fmt::format("has {} times the {}",
                       analysis::ratio_text(compared.ratio, compared.ratio_ci95),
                       compared.metric->in_words());
  }
  if (!compared.falls_behind) {
    return text;
  }
  return text + (compared.is_overloaded ? ", and does not keep up"
                                        : ", and does not serve all of its queries");
}

}  // namespace

exit_status gate_status(const analysis::report& report, const measuring_options& options) {
  if (!options.tolerated_loss) {
    return exit_done;
  }
  exit_status status = exit_done;
  const auto note = [&](bool is_proven, const std::string& miss) {
    complain("{}a loss of {:g}% is not ruled out: {}", is_proven ? "" : "too few trials to tell; ",
             options.tolerated_loss.value_or(0) * 100, miss);
    status = worse_of(status, is_proven ? exit_gate_missed : exit_undecided);
  };
  // A part may have been dealt none of the comparisons.
  if (report.comparisons.empty() && !options.part) {
    note(true, "nothing could be compared");
  }
  if (report.source->paired) {
    for (const std::size_t index : analysis::unmatched_points(*report.source)) {
      note(true, report.design.label(index) + " has no match");
    }
    for (const comparison_request& each : report.source->comparisons) {
      if (const auto met = report.points[each.candidate].targets_met(); met != true) {
        note(met.has_value(),
             fmt::format("the target of {} is {}", report.design.label(each.candidate),
                         analysis::verdict_name(met)));
      }
    }
  }
  for (const auto& [compared, is_proven] :
       analysis::gate_misses(report.comparisons, report.points, *options.tolerated_loss)) {
    const analysis::arm_names arms = analysis::arms_of(report, compared);
    note(is_proven || !report.points[compared.request.candidate].measured(),
         fmt::format("{} against {}{}{} {}", arms.candidate, arms.baseline,
                     arms.where.empty() ? "" : " at ", arms.where,
                     shortcoming_of(report, compared)));
  }
  return status;
}

}  // namespace cotenant::launcher
