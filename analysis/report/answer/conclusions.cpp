#include "analysis/report/answer/conclusions.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analysis/figures/figure_spec.hpp"
#include "analysis/lists.hpp"
#include "analysis/report/answer/places.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {

namespace {

std::string check_sentence(const std::vector<checked_figure>& checks) {
  const checked_figure& worst =
      *std::ranges::max_element(checks, {}, [](const checked_figure& each) {
        return std::abs(std::log(each.predicted / each.measured));
      });
  return fmt::format(
      "The predicted range holds the measurement for {} of {}. At worst, the {} "
      "was predicted {} too {}.",
      std::ranges::count_if(checks, &checked_figure::is_in_range),
      counted(std::ssize(checks), "figure"), worst.figure->in_words(),
      percent_text(std::abs(worst.error())), worst.error() > 0 ? "high" : "low");
}

/// A profile's first point is its program alone.
std::string profile_sentence(const analysis::report& report) {
  const tenant_summary& alone = report.points.front().tenants.front();
  std::vector<std::string> others;
  for (const std::size_t index : report.measured_points() | std::views::drop(1)) {
    const point_summary& each = report.points[index];
    if (each.settings().paced()) {
      continue;
    }
    others.push_back(fmt::format("{} for “{}”",
                                 percent_text(each.tenants.front().mean_qps() / alone.mean_qps()),
                                 each.source->case_name));
  }
  return fmt::format("Alone, one worker reaches {} QPS.{}", estimate_text(alone.qps),
                     others.empty() ? "" : " Against that it has " + and_list(others) + '.');
}

}  // namespace

std::vector<std::string> conclusions_of(const analysis::report& report) {
  if (report.placement) {
    return placement_sentences(report, *report.placement);
  }
  if (report.measured_points().empty()) {
    return {};
  }
  if (!report.tunings.empty()) {
    return tuning_sentences(report, report.tunings.front());
  }
  if (report.is_of_profile()) {
    return {profile_sentence(report)};
  }
  if (report.has_predictions() && !report.is_all_predicted()) {
    return {report.checks.empty() ? "No point has both a prediction and a measurement."
                                  : check_sentence(report.checks)};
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
  for (std::string& each : all) {
    each.insert(0, report.is_all_predicted() ? "Predicted: " : "");
  }
  return all;
}

}  // namespace cotenant::analysis
