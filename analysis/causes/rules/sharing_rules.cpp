#include <algorithm>

#include "analysis/causes/rules/remedies.hpp"
#include "analysis/causes/rules/rules.hpp"
#include "analysis/lists.hpp"

namespace cotenant::analysis::rules {
namespace {

/// A process gives the device up whenever its kernels run dry: once per query, and also while the
/// next slice of a stream is being copied. Queries in flight on other streams share those turns.
double turns_per_query(const workloads::issue_pattern& pattern) {
  if (pattern.has_resident_kernel()) {
    return 0;
  }
  const double turns = rounds_of(pattern);
  return pattern.creates_streams() || !pattern.makes_copies() ? turns / pattern.in_flight : turns;
}

/// Switches a second that one tenant causes. 0 where neither its workload nor the observer tells.
double turns_per_second(const tenant_evidence& load) {
  if (load.seen != nullptr) {
    return load.was_seen_working() ? load.per_query(load.seen->turns) * load.qps : 0;
  }
  return load.pattern ? load.qps * turns_per_query(*load.pattern) : 0;
}

/// The share of the time in which the tenant's kernels have the device.
double busy_share(const device_evidence& evidence, const tenant_evidence& load) {
  if (load.was_seen_working()) {
    return load.per_query(load.seen->busy) * load.qps;
  }
  return load.qps * stage_times_of(evidence, load).value_or(workloads::stage_times{}).all_kernels;
}

/// The share of its time in which a worker waits for the device. Work that waits there while the
/// host goes on issuing more delays no query.
double awaited_share(const tenant_evidence& load) {
  return load.was_seen_working()
             ? std::min(load.seen->awaited / load.seen->qps /
                            std::min(load.period_s, load.settings.procs / load.seen->qps),
                        1.0)
             : 1;
}

}  // namespace

std::optional<finding> context_switching(const device_evidence& evidence,
                                         const tenant_evidence& load) {
  const device_probe& ceilings = evidence.ceilings;
  // What other tenants' switches cost an observed tenant is in its blame.
  const bool has_blame = load.seen != nullptr && load.seen_alone != nullptr && load.workers == 1;
  if (!evidence.time_sliced() || !ceilings.switch_us || !ceilings.timeslice_us || has_blame ||
      (load.seen != nullptr ? !load.was_seen_working() || load.seen->kernels <= 0
                            : !load.pattern)) {
    return std::nullopt;
  }
  const double yielded = sum_of(evidence.loads, turns_per_second);
  const double busy = sum_of(
      evidence.loads, [&](const tenant_evidence& each) { return busy_share(evidence, each); });
  // A resident kernel keeps the device for the whole of each turn, with or without work.
  const bool resident = std::ranges::any_of(evidence.loads, &tenant_evidence::has_resident_kernel);
  const double per_second =
      std::max(yielded, resident ? 1e6 / (*ceilings.timeslice_us + *ceilings.switch_us)
                                 : busy * 1e6 / *ceilings.timeslice_us);
  // Switches cannot take time that the kernels are known to fill.
  const double switching =
      std::min(per_second * *ceilings.switch_us / 1e6, std::max(1 - busy, 0.0));
  const double per_query = load.was_seen_working()
                               ? load.share_of_period(load.delay(delay_kind::switching, load.index))
                               : 0;

  facts::switching seen{evidence.workers(), *ceilings.switch_us, *ceilings.timeslice_us, switching};
  const double share = std::min(switching, awaited_share(load));
  if (load.settings.paced() && load.falls_short() && per_query > share) {
    seen.share_of_serving = per_query;
  } else if (awaited_share(load) < switching / 2) {
    seen.awaited = awaited_share(load);
  }
  return cured_by(side_by_side(evidence, load), {.kind = finding_kind::context_switching,
                                                 .share = seen.share_of_serving.value_or(share),
                                                 .facts = seen});
}

std::optional<finding> replicas_take_turns(const device_evidence& evidence,
                                           const tenant_evidence& load) {
  if (!evidence.time_sliced() || load.workers < 2 || !evidence.has_ceilings()) {
    return std::nullopt;
  }
  double waiting = 0;
  if (load.was_seen_working()) {
    const double turns = load.delay(delay_kind::turn, load.index);
    const double switches = load.delay(delay_kind::switching, load.index);
    waiting = std::min(load.share_of_period(turns > switches ? turns + switches : turns),
                       awaited_share(load));
  } else if (const auto times = stage_times_of(evidence, load);
             times && load.pattern && !load.has_resident_kernel()) {
    // Workers take turns once their kernels, each as long as it is alone, fill most of the time.
    const double kernels_s =
        std::max(times->all_kernels, times->one_kernel * load.pattern->kernels);
    waiting = load.qps * kernels_s >= 0.7 ? 1 - (1.0 / load.workers) : 0;
  }
  const double used = evidence.fullest_share();
  return cured_by(side_by_side(evidence, load),
                  {.kind = finding_kind::time_sliced,
                   .share = std::min(waiting, 1 - used),
                   .facts = facts::replicas_in_turns{load.workers, waiting, used}});
}

/// For a tenant that was not observed both here and alone, and so has no blame to go by.
std::optional<finding> waiting_for_a_turn(const device_evidence& evidence,
                                          const tenant_evidence& load) {
  const auto p99_ms = load.figures->p99_ms();
  const bool others_fill_their_turns =
      std::ranges::any_of(evidence.loads, [&](const tenant_evidence& other) {
        // A twentieth of the time is enough to meet one query in a hundred.
        return &other != &load &&
               (other.has_resident_kernel() || busy_share(evidence, other) > 0.05);
      });
  if ((load.seen != nullptr && load.seen_alone != nullptr) || !load.settings.paced() ||
      load.figures->overloaded() || !evidence.time_sliced() || !others_fill_their_turns ||
      !evidence.ceilings.timeslice_us || !p99_ms) {
    return std::nullopt;
  }
  const double turns_ms =
      (evidence.workers() - load.workers) *
      (*evidence.ceilings.timeslice_us + evidence.ceilings.switch_us.value_or(0)) / 1e3;
  if (turns_ms > 2 * *p99_ms) {
    return std::nullopt;  // the others give the device up early
  }
  return cured_by(units_of_its_own(evidence, load),
                  {.kind = finding_kind::time_sliced,
                   .share = std::min(turns_ms / *p99_ms, 1.0),
                   .facts = facts::others_turns{turns_ms, *p99_ms},
                   .caused_by_neighbours = true});
}

std::optional<finding> queue_oversubscribed(const device_evidence& evidence,
                                            const tenant_evidence& load) {
  const kfd_record seen = evidence.fullest_runlist();
  if (seen.scheduler != "hws" || !seen.compute_queues || !seen.compute_queue_limit ||
      !seen.processes || !seen.process_limit) {
    return std::nullopt;
  }
  const int queues = *seen.compute_queues;
  const int limit = *seen.compute_queue_limit;
  if (queues <= limit && *seen.processes <= *seen.process_limit) {
    return std::nullopt;
  }

  facts::full_runlist runlist{*seen.processes, *seen.process_limit, queues, limit};
  workloads::relief cure = advising(advice_kind::fewer_queues);
  if (const int fitting = most_queues_each(evidence, load);
      *seen.processes <= *seen.process_limit && fitting >= 1 && !load.settings.masked()) {
    runlist.most_queues_each = fitting;
    cure = by_setting(advice_kind::most_queues, "hw-queues", std::to_string(fitting));
  } else if (load.settings.sharing != sharing_mode::threads &&
             can_be_threads(evidence.summary->scenario())) {
    cure = by_setting(advice_kind::fewer_queues_or_threads, "sharing", "threads");
  }
  // This has slowed programs tenfold and no ceiling shows it, so it outranks the estimates.
  return cured_by(cure, {.kind = finding_kind::queue_oversubscribed, .share = 1, .facts = runlist});
}

}  // namespace cotenant::analysis::rules
