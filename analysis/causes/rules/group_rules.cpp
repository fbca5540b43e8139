#include <algorithm>
#include <cmath>
#include <cstddef>

#include "analysis/causes/rules/remedies.hpp"
#include "analysis/causes/rules/rules.hpp"

namespace cotenant::analysis::rules {
namespace {

bool ranks_take_turns(const device_evidence& evidence, const tenant_evidence& load) {
  return evidence.time_sliced() && load.workers > 1 && evidence.ceilings.timeslice_us &&
         evidence.ceilings.switch_us;
}

/// The share of the time that the device's memory and arithmetic are not known to fill.
double room_on(const device_evidence& evidence) {
  return 1 - std::min(std::max(evidence.memory_share(),
                               evidence.use.operations /
                                   evidence.ceilings.multiply_adds_per_s.value_or(HUGE_VAL)),
                      1.0);
}

/// For ranks that wait for one that is slower than they are.
finding waiting_for_the_slowest(const tenant_evidence& load, const rank_figures& ranks, int slowest,
                                double idle) {
  const double working = ranks.working[static_cast<std::size_t>(slowest)];
  finding found =
      load.with_relief(workloads::bottleneck::slow_rank,
                       {.facts = facts::slow_rank{ranks.profile.is_chain, slowest, working,
                                                  std::ranges::min(ranks.working), idle}});
  if (found.advice.empty()) {
    found.advice = {{ranks.profile.is_chain ? advice_kind::help_stage : advice_kind::help_rank,
                     {},
                     {1.0 * slowest}}};
  }
  return found;
}

}  // namespace

std::optional<finding> spinning_in_turns(const device_evidence& evidence,
                                         const tenant_evidence& load) {
  const auto& ranks = load.figures->ranks;
  if (!ranks || !ranks->profile.waits_in_kernel || !ranks_take_turns(evidence, load)) {
    return std::nullopt;
  }
  // Before the rank that is waited for has its turn, each of the others may have one.
  const double slice_us = evidence.ceilings.timeslice_us.value_or(0);
  const double spinning_us =
      ranks->profile.meetings * (load.workers - 1) * slice_us / ranks->in_flight;
  workloads::relief cure = side_by_side(evidence, load);

  // Where the ranks cannot run side by side, the other way of waiting is all that is left.
  if (!cure.remedies.empty()) {
    cure.advice.push_back(proposing(advice_kind::or_yield_the_device, "peer-wait", "stream"));
  } else {
    cure.advice.clear();
  }
  return load.with_relief(
      workloads::bottleneck::spinning_wait,
      cured_by(cure, {.kind = finding_kind::peer_bound,
                      .share = std::min(spinning_us / (load.period_s * 1e6), room_on(evidence)),
                      .facts = facts::spinning_waits{slice_us, ranks->profile.meetings, spinning_us,
                                                     load.period_s * 1e6}}));
}

std::optional<finding> switching_at_steps(const device_evidence& evidence,
                                          const tenant_evidence& load) {
  const auto& ranks = load.figures->ranks;
  if (!ranks || ranks->profile.waits_in_kernel || !ranks_take_turns(evidence, load)) {
    return std::nullopt;
  }
  const double switch_us = evidence.ceilings.switch_us.value_or(0);
  const double switches =
      static_cast<double>(ranks->profile.kernel_steps) * load.workers / ranks->in_flight;
  return cured_by(
      side_by_side(evidence, load),
      {.kind = finding_kind::context_switching,
       .share = std::min(switches * switch_us / (load.period_s * 1e6), room_on(evidence)),
       .facts = facts::switching_steps{load.workers, switch_us, switches, load.period_s * 1e6}});
}

std::optional<finding> waiting_for_peers(const device_evidence& evidence,
                                         const tenant_evidence& load) {
  const auto& ranks = load.figures->ranks;
  // At a rate, ranks also idle because no query has arrived.
  if (!ranks || !ranks->idle_share || load.settings.procs < 2 ||
      (load.settings.paced() && !load.figures->overloaded())) {
    return std::nullopt;
  }
  constexpr double always_busy = 0.85;
  const double idle = *ranks->idle_share;
  finding found =
      ranks->slowest_rank && std::ranges::max(ranks->working) >= always_busy
          ? waiting_for_the_slowest(load, *ranks, *ranks->slowest_rank, idle)
          : load.with_relief(workloads::bottleneck::idle_ranks,
                             {.facts = facts::waiting_ranks{
                                  ranks->profile.is_chain, load.settings.procs, ranks->in_flight,
                                  ranks->profile.meetings, idle, ranks->slowest_rank}});
  found.kind = finding_kind::peer_bound;
  // Waiting wastes only the room that the other ranks leave unused. Where ranks take turns, the
  // turns are the cause.
  found.share = ranks_take_turns(evidence, load) ? 0 : std::min(idle, 1 - evidence.fullest_share());
  return found;
}

std::optional<finding> step_bound(const device_evidence& evidence, const tenant_evidence& load) {
  const auto& ranks = load.figures->ranks;
  if (!ranks || !evidence.ceilings.kernel_round_trip_us) {
    return std::nullopt;
  }
  const int steps =
      ranks->profile.kernel_steps * (ranks->profile.is_chain ? load.settings.procs : 1);
  const double fixed_us = *evidence.ceilings.kernel_round_trip_us *
                          std::max(static_cast<double>(steps) / ranks->in_flight, 1.0);
  const double period_us = load.period_s * 1e6;
  // The probe times a launch, but not a meeting. Where a group only moves bytes and has the whole
  // device, all the time that the bytes do not need goes to those two.
  const bool only_moves_bytes =
      load.demand.operations + load.demand.tensor_operations < load.demand.kernel_bytes;
  if (fixed_us < period_us / 2 && only_moves_bytes && ranks->profile.meetings > 0 &&
      !evidence.on_host() && !evidence.time_sliced() && evidence.loads.size() == 1 &&
      load.workers == load.settings.procs && load.worker->cus.granted == evidence.device->units &&
      evidence.has_ceilings()) {
    return load.with_relief(
        workloads::bottleneck::idle_ranks,
        {.kind = finding_kind::peer_bound,
         .share = room_on(evidence),
         .facts = facts::meeting_costs{steps, ranks->profile.meetings,
                                       (1 - room_on(evidence)) * period_us, period_us}});
  }
  return load.with_relief(workloads::bottleneck::calls,
                          {.kind = finding_kind::host_bound,
                           .share = fixed_us / period_us,
                           .facts = facts::step_costs{steps, fixed_us, period_us}});
}

}  // namespace cotenant::analysis::rules
