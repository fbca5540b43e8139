#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "analysis/causes/rules/remedies.hpp"
#include "analysis/causes/rules/rules.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis::rules {
namespace {

bool ranks_take_turns(const device_evidence& evidence, const tenant_evidence& load) {
  return evidence.time_sliced() && load.workers > 1 && evidence.ceilings.timeslice_us &&
         evidence.ceilings.switch_us;
}

/// What is left of the time beside the work that is known to fill the device.
double room_on(const device_evidence& evidence) {
  return 1 - std::min(std::max(evidence.memory_share(),
                               evidence.use.operations /
                                   evidence.ceilings.multiply_adds_per_s.value_or(HUGE_VAL)),
                      1.0);
}

std::string_view rank_word(const rank_figures& ranks) {
  return ranks.profile.is_chain ? "stage" : "rank";
}

/// For ranks that wait for one that is slower than they are.
finding waiting_for_the_slowest(const tenant_evidence& load, const rank_figures& ranks,
                                int slowest) {
  const double working = ranks.working[static_cast<std::size_t>(slowest)];
  finding found = load.with_relief(
      workloads::bottleneck::slow_rank,
      {.statement = fmt::format(
           "The others wait for {} {}: it works {} of the time, and the least busy {} {}.",
           rank_word(ranks), slowest, percent_text(working), rank_word(ranks),
           percent_text(std::ranges::min(ranks.working))),
       .evidence = {{"waited_for_rank", slowest}, {"its_working_share", working}}});
  if (found.advice.empty()) {
    found.advice =
        fmt::format("Give {} {} more units or a device of its own.", rank_word(ranks), slowest);
  }
  return found;
}

/// For ranks of which none is busy all the time.
finding waiting_for_each_other(const tenant_evidence& load, const rank_figures& ranks,
                               double idle) {
  finding found{
      .statement =
          ranks.profile.is_chain
              ? fmt::format("With {} {} in flight, the {} stages wait {} of the time, each for the "
                            "one before it.",
                            ranks.in_flight, ranks.in_flight == 1 ? "query" : "queries",
                            load.settings.procs, percent_text(idle))
              : fmt::format("The ranks wait {} of the time for each other, at {} in each query.",
                            percent_text(idle), counted(ranks.profile.meetings, "point"))};
  if (ranks.slowest_rank) {
    found.statement += fmt::format(" The slowest is {} {}.", rank_word(ranks), *ranks.slowest_rank);
    found.evidence = {{"waited_for_rank", *ranks.slowest_rank}};
  }
  return load.with_relief(workloads::bottleneck::idle_ranks, std::move(found));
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

  const std::string other_wait = load.relief_from(workloads::bottleneck::spinning_wait).advice;
  return load.with_relief(
      workloads::bottleneck::spinning_wait,
      {.kind = finding_kind::peer_bound,
       .share = std::min(spinning_us / (load.period_s * 1e6), room_on(evidence)),
       .statement = fmt::format(
           "A rank that waits in a spinning kernel keeps the device for its whole time slice of {} "
           "ms, "
           "while the rank that it waits for cannot run: {} that a query takes.",
           rounded_text(slice_us / 1e3), part_text(spinning_us / 1e3, load.period_s * 1e3, "ms")),
       .evidence = {{"timeslice_us", slice_us},
                    {"waits_per_query", ranks->profile.meetings},
                    {"measured_us", load.period_s * 1e6}},
       .advice = cure.remedies.empty()
                     ? fmt::format("Try {}, which gives the device up.", other_wait)
                     : fmt::format("{} With {}, a waiting rank gives the device up instead.",
                                   cure.advice, other_wait),
       .remedies = std::move(cure.remedies)});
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
  workloads::relief cure = side_by_side(evidence, load);
  return finding{
      .kind = finding_kind::context_switching,
      .share = std::min(switches * switch_us / (load.period_s * 1e6), room_on(evidence)),
      .statement = fmt::format("{} ranks take turns on the device, so each step of each rank needs "
                               "a switch of {} µs: {} that a query takes.",
                               load.workers, rounded_text(switch_us),
                               part_text(switches * switch_us, load.period_s * 1e6, "µs")),
      .evidence = {{"processes", load.workers},
                   {"switch_us", switch_us},
                   {"switches_per_query", switches}},
      .advice = std::move(cure.advice),
      .tenant = load.index,
      .remedies = std::move(cure.remedies)};
}

std::optional<finding> waiting_for_peers(const device_evidence& evidence,
                                         const tenant_evidence& load) {
  const auto& ranks = load.figures->ranks;
  // At a rate, ranks also idle because no query has arrived.
  if (!ranks || !ranks->idle_share || load.settings.procs < 2 ||
      (load.settings.paced() && !load.figures->overloaded)) {
    return std::nullopt;
  }
  constexpr double always_busy = 0.85;
  const double idle = *ranks->idle_share;
  finding found = ranks->slowest_rank && std::ranges::max(ranks->working) >= always_busy
                      ? waiting_for_the_slowest(load, *ranks, *ranks->slowest_rank)
                      : waiting_for_each_other(load, *ranks, idle);
  found.kind = finding_kind::peer_bound;
  found.evidence.emplace_back("idle_share", idle);
  // Ranks that share all units leave them to each other, so waiting need not waste any. Ranks that
  // take turns wait because of that.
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
  return load.with_relief(
      workloads::bottleneck::calls,
      {.kind = finding_kind::host_bound,
       .share = fixed_us / period_us,
       .statement = fmt::format(
           "Starting {} and waiting for {}, whatever the size, takes {} measured per query.",
           steps == 1 ? "a kernel" : fmt::format("{} steps in a row", steps),
           steps == 1 ? "it" : "each", part_text(fixed_us, period_us, "µs")),
       .evidence = {{"steps", steps}, {"fixed_us", fixed_us}, {"measured_us", period_us}}});
}

}  // namespace cotenant::analysis::rules
