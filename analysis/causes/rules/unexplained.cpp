#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "analysis/causes/rules/remedies.hpp"
#include "analysis/causes/rules/rules.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis::rules {
namespace {

/// At a rate, a query's latency is the time of serving it and the time in the queue before that.
std::string shortfall_sentence(const tenant_evidence& load) {
  if (load.misses_only_in_company()) {
    return fmt::format("It meets its target alone, with a p99 of {} ms. ",
                       rounded_text(load.alone->latency.quantile_ms(0.99)));
  }
  if (!load.settings.paced() || !load.falls_short() || !load.figures->utilisation) {
    return "";
  }
  return fmt::format("Serving a query takes {} ms on average, so at this rate the workers are {}. ",
                     rounded_text(load.figures->service_ms),
                     load.figures->utilisation < 1.0
                         ? percent_text(load.figures->utilisation) + " loaded"
                         : "fully loaded");
}

struct missing_evidence {
  std::string statement;
  std::string advice;
};

/// Null if the rules had all that they need.
std::optional<missing_evidence> what_is_missing(const device_evidence& evidence,
                                                const tenant_evidence& load) {
  if (load.figures->has_many_errors()) {
    return {{"Over 1% of its requests got no good answer.",
             "The server's output, in the log, may say why."}};
  }
  if (load.period_s <= 0) {
    return {{"No query completed in the window.", "Raise --duration."}};
  }
  if (evidence.is_disturbed) {
    return {{"Another process was running kernels, which cannot be told from this run's.",
             "Repeat it on an idle device."}};
  }
  if (!evidence.has_ceilings()) {
    return {{"The device's ceilings were not measured.", "Run without --no-probe."}};
  }
  if (load.pattern) {
    return std::nullopt;
  }
  if (load.seen == nullptr) {
    return {{evidence.on_host() ? "On the host, only a program's CPU time is seen."
                                : "Its kernels were not seen.",
             load.relief_from(workloads::bottleneck::unknown).advice}};
  }
  if (load.was_seen_working() && !load.use.sm_active &&
      load.share_of_period(load.seen->busy) >= 0.5) {
    return {{fmt::format("Its kernels run {} of the time, but no counters of the device say "
                         "whether arithmetic or memory limits them.",
                         percent_text(load.share_of_period(load.seen->busy))),
             "Compare --cus all,50%: arithmetic takes twice as long on half the units, and memory "
             "does not."}};
  }
  return std::nullopt;
}

}  // namespace

finding unexplained(const device_evidence& evidence, const tenant_evidence& load,
                    const std::vector<finding>& candidates) {
  finding found{.kind = finding_kind::unexplained,
                .statement = shortfall_sentence(load),
                .tenant = load.index};
  if (evidence.time_sliced()) {
    found.remedies = side_by_side(evidence, load).remedies;
  }
  if (auto missing = what_is_missing(evidence, load)) {
    found.statement += missing->statement;
    found.advice = std::move(missing->advice);
    return found;
  }
  found.statement += "No cause is large enough to be named as the limit.";
  found.advice = load.relief_from(workloads::bottleneck::unknown).advice;
  for (const finding& each : candidates) {
    const std::string name = fmt::format("{}_share", name_of(each.kind));
    if (each.kind == finding_kind::rate_limited || each.share.value_or(0) < 0.05 ||
        std::ranges::count(found.evidence, name, &std::pair<std::string, double>::first) != 0) {
      continue;
    }
    if (found.evidence.empty()) {
      found.statement +=
          fmt::format(" The nearest is {}, at {}.", name_of(each.kind), percent_text(each.share));
    }
    found.evidence.emplace_back(name, each.share.value_or(0));
  }
  return found;
}

}  // namespace cotenant::analysis::rules
