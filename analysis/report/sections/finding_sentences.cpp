#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/answer/places.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

namespace {

std::string experiment_sentence(const experiment_result& tested) {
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

/// The tenant that a finding has to name. Empty if there is only one, or it is about all.
std::string subject_of(const finding& found, const model::scenario& scenario) {
  return scenario.tenants.size() > 1 && !found.concerns_all_tenants()
             ? scenario.tenants[found.tenant].name
             : "";
}

/// Whether the advice is to compare settings that the report compares already.
bool was_followed(const workloads::advice& advice, const analysis::design& design) {
  const auto is_named = [&](const dimension& each) {
    return each.spec != nullptr &&
           std::ranges::count(advice.options | std::views::join | std::views::keys,
                              each.spec->name) != 0;
  };
  return (advice.kind == workloads::advice_kind::compare_sharing ||
          advice.kind == workloads::advice_kind::compare_units) &&
         (std::ranges::any_of(design.varying, is_named) ||
          std::ranges::any_of(design.by_case, is_named));
}

/// Whether an experiment has tried the advice, and it did not help.
bool was_refuted(const workloads::advice& advice, const finding& found) {
  return found.tested && !found.tested->confirmed && !found.remedies.empty() &&
         !found.remedies.front().changes.empty() &&
         std::ranges::count(advice.options | std::views::join,
                            found.remedies.front().changes.front()) != 0;
}

std::string finding_text(const finding& found, const model::scenario& scenario,
                         const analysis::design& design) {
  const std::string subject = subject_of(found, scenario);
  std::vector<std::string> parts{
      fmt::format("{}{}:", name_of(found.kind), subject.empty() ? "" : " (" + subject + ")"),
      statement_of(found).text};
  if (found.tested) {
    parts.push_back(experiment_sentence(*found.tested));
  } else if (found.untested) {
    parts.push_back(fmt::format("No experiment could run: {}.", text_of(*found.untested)));
  }
  if (!found.advice.empty() &&
      std::ranges::none_of(found.advice, [&](const workloads::advice& each) {
        return was_followed(each, design) || was_refuted(each, found);
      })) {
    parts.push_back(advice_text(found.advice));
  }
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
  const std::string text =
      finding_text(example, report.points[alike.points[clearest]].scenario(), design);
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
    for (const finding& each : findings) {
      const bool is_main = &each == main_finding(findings, each.tenant);
      if (design.points.size() == 1 || each.tested || each.untested) {
        sentences.push_back(
            at_place(point_text(design, index), finding_text(each, scenario, design)));
      } else if (is_main || !each.share) {
        const std::string key =
            fmt::format("{} {} {}", name_of(each.kind), is_main ? "" : statement_of(each).text,
                        subject_of(each, scenario));
        like_findings& alike = by_cause[key];
        // Two devices of one point may have the same finding.
        if (alike.points.empty() || alike.points.back() != index) {
          alike.points.push_back(index);
          alike.findings.push_back(&each);
        }
      }
    }
  }
  const place_names names{design, report.measured_points()};
  for (const like_findings& alike : by_cause.values()) {
    sentences.push_back(common_sentence(report, names, alike));
  }
  return sentences;
}

}  // namespace cotenant::analysis
