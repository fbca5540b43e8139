#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "analysis/causes/rules/remedies.hpp"
#include "analysis/causes/rules/rules.hpp"

namespace cotenant::analysis::rules {
namespace {

using lack = facts::unexplained::lack;

/// What the rules would have needed, and what to do about that.
std::pair<lack, std::vector<workloads::advice>> what_is_lacking(const device_evidence& evidence,
                                                                const tenant_evidence& load) {
  // Under overload, requests time out for that reason alone.
  if (load.figures->has_many_errors() && !load.figures->overloaded()) {
    return {lack::good_answers, {{advice_kind::read_the_log}}};
  }
  if (load.period_s <= 0) {
    return {lack::completions, {{advice_kind::longer_window}}};
  }
  if (evidence.is_disturbed) {
    return {lack::idle_device, {{advice_kind::repeat_when_idle}}};
  }
  if (!evidence.has_ceilings()) {
    return {lack::ceilings, {{advice_kind::probe_the_device}}};
  }
  const auto to_find_out = load.relief_from(workloads::bottleneck::unknown).advice;
  if (!load.pattern && load.seen == nullptr) {
    return {evidence.on_host() ? lack::kernels_on_host : lack::kernels, to_find_out};
  }
  if (!load.pattern && load.was_seen_working() && !load.use.sm_active &&
      load.share_of_period(load.seen->busy) >= 0.5) {
    return {lack::counters, {proposing(advice_kind::compare_units, "cus", "all,50%")}};
  }
  return {lack::none, to_find_out};
}

}  // namespace

finding unexplained(const device_evidence& evidence, const tenant_evidence& load,
                    const std::vector<finding>& candidates) {
  auto [lacking, advice] = what_is_lacking(evidence, load);
  facts::unexplained known{
      .lacking = lacking,
      .busy = lacking == lack::counters ? load.share_of_period(load.seen->busy) : 0};
  if (load.misses_only_in_company()) {
    known.p99_alone_ms = load.alone->p99_ms();
  } else if (load.settings.paced() && load.falls_short()) {
    known.utilisation = load.figures->utilisation;
    known.service_ms = load.figures->service_ms;
  }
  for (const finding& each : candidates) {
    if (lacking == lack::none && each.kind != finding_kind::rate_limited && each.share >= 0.05 &&
        std::ranges::count(known.smaller_causes | std::views::keys, each.kind) == 0) {
      known.smaller_causes.emplace_back(each.kind, each.share.value_or(0));
    }
  }
  return {.kind = finding_kind::unexplained,
          .facts = known,
          .advice = std::move(advice),
          .tenant = load.index,
          .remedies = evidence.time_sliced() ? side_by_side(evidence, load).remedies
                                             : std::vector<workloads::remedy>{}};
}

}  // namespace cotenant::analysis::rules
