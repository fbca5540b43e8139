#include <algorithm>
#include <set>
#include <string>

#include "analysis/causes/rules/rules.hpp"
#include "analysis/lists.hpp"

namespace cotenant::analysis::rules {

std::optional<finding> rate_limited(const device_evidence& /*evidence*/,
                                    const tenant_evidence& load) {
  if (!load.settings.paced() || (!load.settings.idle() && load.figures->keeps_up != true) ||
      load.figures->starved) {
    return std::nullopt;
  }
  return finding{
      .kind = finding_kind::rate_limited,
      .share = 1,
      .facts = facts::keeps_up{load.figures->offered_qps},
      .advice = {{load.settings.replay ? advice_kind::play_faster : advice_kind::close_the_loop}}};
}

std::optional<finding> no_effect(const device_evidence& evidence, const tenant_evidence& load) {
  const bool has_priorities = load.pattern && load.pattern->stream_kind == stream_kind::priority;
  const auto own_levels = set_of(load.worker->priorities, &priority_record::granted);
  using because = facts::no_effect::because;
  const auto note = [&](because why, advice_kind advice) {
    return finding{
        .kind = finding_kind::no_effect,
        .facts = facts::no_effect{why, evidence.workers(), static_cast<int>(own_levels.size())},
        .advice = {{advice}}};
  };
  if (has_priorities && evidence.on_host()) {
    return note(because::host_has_no_priorities, advice_kind::use_a_gpu);
  }
  if (has_priorities && own_levels.size() == 1 && evidence.workers() == 1) {
    return note(because::one_priority, advice_kind::vary_priorities);
  }
  if (has_priorities && evidence.time_sliced()) {
    return note(because::priorities_in_turns, advice_kind::priorities_need_mps);
  }
  if (load.settings.masked() && evidence.time_sliced()) {
    return note(because::masks_in_turns, advice_kind::masks_need_mps);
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
  return finding{
      .kind = finding_kind::throttled,
      .facts = facts::throttled{reasons, trials, static_cast<int>(evidence.summary->trials.size())},
      .advice = {{advice_kind::let_clocks_settle}}};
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
  return finding{.kind = finding_kind::foreign_process,
                 .facts = facts::strangers{most},
                 .advice = {{advice_kind::repeat_without_strangers}}};
}

}  // namespace cotenant::analysis::rules
