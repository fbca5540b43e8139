#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/causes/rules/rules.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/settings/codecs.hpp"

namespace cotenant::analysis::rules {
namespace {

finding remark(finding_kind kind, std::string statement, std::string advice) {
  return {.kind = kind, .statement = std::move(statement), .advice = std::move(advice)};
}

}  // namespace

std::optional<finding> rate_limited(const device_evidence& /*evidence*/,
                                    const tenant_evidence& load) {
  if (!load.settings.paced() || load.figures->falls_behind() || load.figures->starved) {
    return std::nullopt;
  }
  return finding{.kind = finding_kind::rate_limited,
                 .share = 1,
                 .statement = fmt::format("The workers keep up with the {} QPS that arrive.",
                                          rounded_text(load.figures->offered_qps)),
                 .evidence = {{"offered_qps", load.figures->offered_qps.value_or(0)}},
                 .advice = load.settings.replay
                               ? "To see what would limit them, play the trace faster."
                               : "To see what would limit them, use --rate closed.",
                 .tenant = load.index};
}

std::optional<finding> no_effect(const device_evidence& evidence, const tenant_evidence& load) {
  const model::settings& settings = load.settings;
  const bool has_priorities = load.pattern && load.pattern->stream_kind == stream_kind::priority;
  std::set<int> own_levels;
  for (const priority_record& each : load.worker->priorities) {
    own_levels.insert(each.granted);
  }
  const auto note = [&](std::string statement, std::string advice) {
    finding found = remark(finding_kind::no_effect, std::move(statement), std::move(advice));
    found.evidence = {{"workers", evidence.workers()},
                      {"priority_levels", static_cast<double>(own_levels.size())}};
    found.tenant = load.index;
    return found;
  };
  if (has_priorities && evidence.on_host()) {
    return note("The host's queues have no priorities.", "Measure priorities on a GPU.");
  }
  if (has_priorities && own_levels.size() == 1 && evidence.workers() == 1) {
    return note("All streams have the same priority, so it decides nothing.",
                "Give some of them another, as in --priorities high,normal.");
  }
  if (has_priorities && evidence.time_sliced()) {
    return note(
        "Stream priorities act only inside a process here: processes take equal turns whatever "
        "theirs are.",
        "Between processes they need --sharing mps.");
  }
  if (settings.masked() && evidence.time_sliced()) {
    return note(
        "Masks do not let these processes run side by side: they still take turns, each on its own "
        "few units.",
        "Partitioning the device needs --sharing mps.");
  }
  return std::nullopt;
}

std::optional<finding> throttled(const device_evidence& evidence, const tenant_evidence& load) {
  std::set<std::string> reasons;
  int trials = 0;
  for (const device_conditions* each : evidence.conditions()) {
    if (each->throttle_reasons && !each->throttle_reasons->empty()) {
      reasons.insert(each->throttle_reasons->begin(), each->throttle_reasons->end());
      ++trials;
    }
  }
  if (trials == 0 || &load != &evidence.loads.front()) {
    return std::nullopt;
  }
  finding found = remark(
      finding_kind::throttled,
      fmt::format("The device held its clocks down ({}) in {} of {}.", fmt::join(reasons, ", "),
                  trials, counted(std::ssize(evidence.summary->trials), "trial")),
      "These figures depend on its power and cooling; use a --duration long enough for it to "
      "settle.");
  found.evidence = {{"trials", trials}};
  found.tenant = load.index;
  return found;
}

std::optional<finding> foreign_process(const device_evidence& evidence,
                                       const tenant_evidence& load) {
  int most = 0;
  for (const device_conditions* each : evidence.conditions()) {
    most = std::max(most, each->foreign_processes.value_or(0));
  }
  if (most == 0 || &load != &evidence.loads.front()) {
    return std::nullopt;
  }
  finding found =
      remark(finding_kind::foreign_process,
             fmt::format("{} not of this run had the device open.", counted(most, "process")),
             "Whatever it ran is in these figures; repeat them on an idle device.");
  found.evidence = {{"processes", most}};
  found.tenant = load.index;
  return found;
}

}  // namespace cotenant::analysis::rules
