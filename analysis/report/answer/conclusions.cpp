#include "analysis/report/answer/conclusions.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/places.hpp"

namespace cotenant::analysis {

std::vector<std::string> conclusions_of(const analysis::report& report) {
  if (report.measured_points().empty()) {
    return {};
  }
  if (!report.tunings.empty()) {
    return tuning_sentences(report, report.tunings.front());
  }
  // The points without figures are named last, since one might have been the best.
  const auto missing = filtered(
      report.design.points, [&](std::size_t index) { return !report.points[index].measured(); });
  const std::size_t most_sentences = missing.empty() ? 5 : 4;
  std::array kinds{target_sentences(report), slowdown_sentences(report),
                   comparison_sentences(report), confound_sentences(report),
                   scaling_sentences(report)};

  // The longest kind gives way, and of equals the last, so that none crowds out the others.
  while (sum_of(kinds, std::ranges::size) > static_cast<double>(most_sentences)) {
    std::ranges::max_element(kinds.rbegin(), kinds.rend(), {}, std::ranges::size)->pop_back();
  }
  sentences all;
  for (const sentences& kind : kinds) {
    append(all, kind);
  }
  if (all.size() < most_sentences) {
    append(all, fastest_point_sentences(report));
  }
  if (all.empty() && !all_do_the_same_work(report)) {
    all = fastest_by_work_sentences(report);
  }
  if (all.empty() && !all_do_the_same_work(report)) {
    all.emplace_back(
        "The points do different work, so their QPS cannot be ranked; the table has the figures of "
        "each.");
  }
  if (!all.empty() && !missing.empty()) {
    all.push_back(fmt::format("This leaves out what has no figures: {}.",
                              place_names{report.design, report.design.points}.of(missing)));
  }
  return all;
}

}  // namespace cotenant::analysis
