#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/decision/decision.hpp"
#include "analysis/report/tables/tables.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {
namespace {

std::string shortcoming_of(const analysis::report& report, const comparison& compared) {
  if (compared.metric->key == "errors") {
    const auto share_at = [&](std::size_t point) {
      return percent_text(report.points[point].tenants[compared.tenant].error_share());
    };
    return fmt::format("has errors in {} of its requests, against {}",
                       share_at(compared.request.candidate), share_at(compared.request.baseline));
  }
  if (!report.points[compared.request.candidate].measured()) {
    return "has no figures";
  }
  if (!report.points[compared.request.baseline].measured()) {
    return "has a baseline without figures";
  }
  std::string text = "has no interval for the " + compared.metric->in_words();
  if (compared.lower_bound) {
    text = "has a latency that is only a lower bound";
  } else if (compared.ratio_ci95) {
    text = fmt::format("has {} times the {}", ratio_text(compared.ratio, compared.ratio_ci95),
                       compared.metric->in_words());
  }
  if (!compared.falls_behind) {
    return text;
  }
  return text + (compared.is_overloaded ? ", and does not keep up"
                                        : ", and does not serve all of its queries");
}

}  // namespace

std::string miss_text(const analysis::report& report, const gate_miss& miss) {
  switch (miss.fault) {
    case gate_fault::nothing_compared:
      return "nothing could be compared";
    case gate_fault::no_match:
      return report.design.label(miss.point) + " has no match";
    case gate_fault::target:
      return fmt::format("the target of {} is {}", report.design.label(miss.point),
                         verdict_name(report.points[miss.point].targets_met()));
    case gate_fault::figure:
      break;
  }
  return arms_of(report, miss.compared).text() + ' ' + shortcoming_of(report, miss.compared);
}

std::string gate_verdict(const analysis::report& report) {
  if (!report.gate) {
    return "";
  }
  const gate_outcome& gate = *report.gate;
  if (gate.misses.empty()) {
    return fmt::format("Gate passed: nothing that it watches is shown to be {:g}% worse.",
                       100 * gate.tolerated_loss);
  }
  return fmt::format(
      "Gate {}: {}{}.", gate.passed() == false ? "failed" : "undecided",
      miss_text(report, gate.misses.front()),
      gate.misses.size() > 1 ? fmt::format(" (and {} more)", gate.misses.size() - 1) : "");
}

decision gate_decision(const analysis::report& report, const gate_outcome& gate) {
  constexpr std::size_t most_named = 5;
  decision made{.result = comparison_sentences(report)};
  made.result.resize(std::min<std::size_t>(made.result.size(), 2));
  const double percent = 100 * gate.tolerated_loss;
  for (const gate_miss& each : gate.misses | std::views::take(most_named)) {
    made.why.push_back(
        fmt::format("{}: {}.", each.is_proven ? "Failed" : "Undecided", miss_text(report, each)));
  }
  if (gate.misses.size() > most_named) {
    made.why.push_back(fmt::format("JSON and JUnit have all {}.", gate.misses.size()));
  }
  if (const auto passed = gate.passed()) {
    made.action.emplace_back(*passed ? "Accept the change." : "Do not accept the change.");
    return made;
  }
  const gate_miss& first = gate.misses.front();
  if (report.has_predictions() || (first.fault == gate_fault::figure &&
                                   !report.points[first.compared.request.baseline].measured())) {
    made.action.emplace_back("Measure both sides before you accept the change.");
    return made;
  }
  made.action.push_back(fmt::format(
      "Measure more before you accept the change: there are too few trials to rule out a loss of "
      "{:g}%.",
      percent));
  const auto trials = static_cast<int>(report.points[first.point].trials.size());
  made.next = more_trials(report, std::max(3, 2 * trials));
  return made;
}

}  // namespace cotenant::analysis
