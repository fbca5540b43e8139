#include "analysis/report/answer/conclusions.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/places.hpp"

namespace cotenant::analysis {

namespace {

/// A warning that names the points without figures, since one might have been the best. Empty if
/// there is none.
std::string unmeasured_sentence(const analysis::report& report) {
  const auto missing = filtered(
      report.design.points, [&](std::size_t index) { return !report.points[index].measured(); });
  return missing.empty()
             ? ""
             : fmt::format("This leaves out what has no figures: {}.",
                           place_names{report.design, report.design.points}.of(missing));
}

}  // namespace

std::vector<std::string> conclusions_of(const analysis::report& report) {
  if (report.measured_points().empty()) {
    return {};
  }
  if (!report.tunings.empty()) {
    return tuning_sentences(report, report.tunings.front());
  }
  const std::string unmeasured = unmeasured_sentence(report);
  const std::size_t most_sentences = unmeasured.empty() ? 5 : 4;
  const std::array kinds{target_sentences(report), slowdown_sentences(report),
                         comparison_sentences(report), confound_sentences(report),
                         scaling_sentences(report)};

  // The kinds take turns, so that none crowds out the others.
  std::array<std::size_t, kinds.size()> kept{};
  std::size_t count = 0;
  for (std::size_t turn = 0; turn < most_sentences * kinds.size() && count < most_sentences;
       ++turn) {
    if (const std::size_t kind = turn % kinds.size(); kept.at(kind) < kinds.at(kind).size()) {
      ++kept.at(kind);
      ++count;
    }
  }
  sentences all;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    std::ranges::copy(std::span{kinds.at(kind)}.first(kept.at(kind)), std::back_inserter(all));
  }
  if (all.size() < most_sentences) {
    std::ranges::copy(fastest_point_sentences(report), std::back_inserter(all));
  }
  if (all.empty() && !all_do_the_same_work(report)) {
    all = fastest_by_work_sentences(report);
  }
  if (all.empty() && !all_do_the_same_work(report)) {
    all.emplace_back(
        "The points do different work, so their QPS cannot be ranked; the table has the figures of "
        "each.");
  }
  if (!all.empty() && !unmeasured.empty()) {
    all.push_back(unmeasured);
  }
  return all;
}

}  // namespace cotenant::analysis
