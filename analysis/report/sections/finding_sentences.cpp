#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/places.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/report/wording/wording.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {

namespace {

std::string finding_text(const finding& found, const std::vector<std::string>& tenants) {
  std::vector<std::string> parts{named_statement(found, tenants), experiment_text(found),
                                 advice_text(found.advice)};
  std::erase(parts, "");
  return joined(parts, " ");
}

/// Findings that one sentence can stand for.
struct like_findings {
  std::vector<std::size_t> points;
  std::vector<const finding*> findings;
};

std::string common_sentence(const analysis::report& report, const place_names& names,
                            const like_findings& alike) {
  const analysis::design& design = report.design;
  const auto clearest = static_cast<std::size_t>(
      std::ranges::max_element(alike.findings, {}, &finding::share) - alike.findings.begin());
  const finding& example = *alike.findings[clearest];
  const std::string text = finding_text(
      example, tenants_of({&example}, report.points[alike.points[clearest]].scenario()));
  const bool same_words = std::ranges::all_of(alike.findings, [&](const finding* each) {
    return statement_of(*each).text == statement_of(example).text &&
           advice_text(each->advice) == advice_text(example.advice);
  });
  const std::string where = names.of(alike.points);
  if (same_words) {
    return at_place(where, text);
  }
  // The figures are those of one point, so all that is said of the others is their cause.
  return at_place(point_text(design, alike.points[clearest]),
                  fmt::format("{} This is the main finding {}.", text,
                              where.empty() ? "at every point" : "for " + where));
}

}  // namespace

std::vector<std::string> finding_sentences(const analysis::report& report) {
  const analysis::design& design = report.design;
  std::vector<std::string> sentences;
  first_seen_map<std::string, like_findings> by_cause;
  for (const std::size_t index : design.points) {
    const model::scenario& scenario = report.points[index].scenario();
    const auto& findings = report.findings[index];
    first_seen_map<std::string, std::vector<const finding*>> in_full;
    for (const finding& each : findings) {
      const bool is_main = &each == main_finding(findings, each.tenant);
      if (design.points.size() == 1 || each.tested || each.untested) {
        in_full[finding_text(each, {})].push_back(&each);
      } else if (is_main || !each.share) {
        const std::string key =
            fmt::format("{} {} {}", name_of(each.kind), is_main ? "" : statement_of(each).text,
                        joined(tenants_of({&each}, scenario), ""));
        like_findings& alike = by_cause[key];
        // Two devices of one point may have the same finding.
        if (alike.points.empty() || alike.points.back() != index) {
          alike.points.push_back(index);
          alike.findings.push_back(&each);
        }
      }
    }
    for (const auto& alike : in_full.values()) {
      sentences.push_back(at_place(point_text(design, index),
                                   finding_text(*alike.front(), tenants_of(alike, scenario))));
    }
  }
  const place_names names{design, report.measured_points()};
  for (const like_findings& alike : by_cause.values()) {
    sentences.push_back(common_sentence(report, names, alike));
  }
  return sentences;
}

}  // namespace cotenant::analysis
