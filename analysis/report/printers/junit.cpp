#include <algorithm>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/decision/decision.hpp"
#include "analysis/report/printers/printers.hpp"
#include "analysis/report/tables/tables.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

struct test_case {
  std::string name;
  std::string_view outcome;  ///< "failure", "error" or "skipped". Empty if it passed.
  std::vector<std::string> messages;
};

/// An undecided gate stops a build as a failed one does, so its cases are errors and not skipped.
std::vector<test_case> gate_cases(const analysis::report& report, const gate_outcome& gate) {
  first_seen_map<std::string, test_case> cases;
  for (const comparison& each : report.comparisons) {
    const std::string name = arms_of(report, each).text();
    cases[name].name = name;
  }
  for (const gate_miss& each : gate.misses) {
    const std::string text = miss_text(report, each);
    const std::string name =
        each.fault == gate_fault::figure ? arms_of(report, each.compared).text() : text;
    test_case& own = cases[name];
    own.name = name;
    if (own.outcome.empty()) {
      own.outcome = each.is_proven ? "failure" : "error";
    }
    own.messages.push_back(each.is_proven ? text : "too few trials to tell: " + text);
  }
  return cases.values();
}

test_case point_case(const analysis::report& report, std::size_t index) {
  const point_summary& summary = report.points[index];
  const std::string label = report.design.label(index);
  test_case made{.name = label.empty() ? "the only point" : label};
  if (!summary.measured()) {
    made.outcome = summary.status == point_status::failed ? "error" : "skipped";
    made.messages = {summary.reason.value_or("")};
  } else if (const auto met = meets_needs(summary); met != true) {
    made.outcome = met.has_value() ? "failure" : "skipped";
    made.messages = {fmt::format("{}: {}", verdict_name(met), figures_text(summary))};
  }
  return made;
}

/// A search answers only for what it recommends.
std::vector<test_case> point_cases(const analysis::report& report) {
  const bool is_search = report.placement || !report.tunings.empty();
  std::vector<test_case> cases =
      mapped(is_search ? decision_of(report).points : report.design.points,
             [&](std::size_t index) { return point_case(report, index); });
  if (report.placement) {
    for (const unplaced_tenant& each : report.placement->decided->unplaced) {
      cases.push_back({each.name, "failure", {reason_for(each)}});
    }
  }
  return cases;
}

}  // namespace

std::string to_junit(const analysis::report& report) {
  const std::vector<test_case> cases =
      report.gate ? gate_cases(report, *report.gate) : point_cases(report);
  const auto count = [&](std::string_view outcome) {
    return std::ranges::count(cases, outcome, &test_case::outcome);
  };
  std::string text = fmt::format(
      "<testsuites name=\"{}\">\n<testsuite name=\"cotenant\" tests=\"{}\" failures=\"{}\" "
      "errors=\"{}\" skipped=\"{}\">\n",
      markup_text(report.gate ? gate_verdict(report) : "cotenant"), cases.size(), count("failure"),
      count("error"), count("skipped"));
  for (const test_case& each : cases) {
    text += fmt::format(R"(<testcase classname="cotenant" name="{}">)", markup_text(each.name));
    if (!each.outcome.empty()) {
      text += fmt::format(R"(<{0} message="{1}">{1}</{0}>)", each.outcome,
                          markup_text(joined(each.messages, "; ")));
    }
    text += "</testcase>\n";
  }
  return text + "</testsuite>\n</testsuites>\n";
}

}  // namespace cotenant::analysis
