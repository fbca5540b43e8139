#include <algorithm>

#include "analysis/causes/rules/remedies.hpp"
#include "analysis/causes/rules/rules.hpp"
#include "analysis/lists.hpp"

namespace cotenant::analysis::rules {
namespace {

double calls_per_query(const workloads::issue_pattern& pattern, bool on_host) {
  if (pattern.has_resident_kernel()) {
    return 0;
  }
  if (pattern.submit == workloads::submit_mode::graph && !on_host) {
    return 1;
  }
  return static_cast<double>(pattern.slices) * (pattern.kernels + pattern.copies);
}

/// A program that opened no context, or ran nothing in it.
std::optional<finding> never_uses_the_device(const device_evidence& evidence,
                                             const tenant_evidence& load) {
  const tenant_observation& seen = *load.seen;
  // The sensors would show a use that the observer cannot see, such as OpenCL's.
  const bool unseen_use =
      seen.used_cuda ? seen.pending > 0 : load.worker->device_memory_bytes.has_value();
  if (unseen_use || (evidence.loads.size() == 1 && evidence.use.sm_active > 0.01) ||
      (seen.used_cuda && seen.qps <= 0)) {
    return std::nullopt;
  }
  return finding{.kind = finding_kind::host_bound,
                 .share = 1,
                 .facts = facts::unused_device{seen.used_cuda},
                 .advice = {{advice_kind::use_the_device}}};
}

/// Why a tenant leaves the device idle, as far as its calls show that.
finding account_for_idling(const tenant_evidence& load, double idle_share) {
  // Frameworks take 5 to 30 µs for each launch, and a wait costs a round trip and a copy more.
  constexpr double slowest_launch_s = 50e-6;
  constexpr double slowest_wait_s = 100e-6;
  const double launches = load.per_query(load.seen->launches);
  const double waits = load.per_query(load.seen->waits);
  const double idle_s = idle_share * load.period_s;
  using because = facts::idle_device::because;
  because why = because::other_work;
  workloads::advice advice = proposing(advice_kind::larger_batches, "sharing", "mps");
  const bool calls_explain_it = idle_s <= (launches * slowest_launch_s) + (waits * slowest_wait_s);
  if (!calls_explain_it) {
    advice = {advice_kind::profile_the_host};
  } else if (waits >= 4 && 10 * waits > launches) {
    why = because::waits;
    advice = {advice_kind::read_back_once};
  } else if (launches >= 8) {
    why = because::launches;
    advice = {load.seen->kernels > 2 * load.seen->launches ? advice_kind::merge_graphs
                                                           : advice_kind::capture_a_graph};
  }
  return {.kind = finding_kind::host_bound,
          .share = std::max(idle_share, 0.0),
          .facts = facts::idle_device{why, launches, waits, load.share_of_period(load.seen->active),
                                      load.workers > 1, idle_s * 1e6, load.period_s * 1e6},
          .advice = {advice}};
}

}  // namespace

std::optional<finding> pageable_memory(const device_evidence& evidence,
                                       const tenant_evidence& load) {
  const device_probe& ceilings = evidence.ceilings;
  const resource_use& use = load.use;
  const double bytes = use.pageable_upload_bytes + use.pageable_download_bytes;
  if (bytes <= 0 || !ceilings.pageable_h2d_gb_per_s || !ceilings.pageable_d2h_gb_per_s ||
      !ceilings.h2d_gb_per_s || !ceilings.d2h_gb_per_s) {
    return std::nullopt;
  }
  const auto seconds_at = [&](double up, double down) {
    return ((use.pageable_upload_bytes / up) + (use.pageable_download_bytes / down)) / 1e9 /
           load.qps;
  };
  const double copying =
      seconds_at(*ceilings.pageable_h2d_gb_per_s, *ceilings.pageable_d2h_gb_per_s);
  const double pinned = seconds_at(*ceilings.h2d_gb_per_s, *ceilings.d2h_gb_per_s);
  return load.with_relief(workloads::bottleneck::pageable_copies,
                          {.kind = finding_kind::pageable_memory,
                           .share = copying / load.period_s,
                           .facts = facts::pageable_copies{bytes / load.qps, copying * 1e3,
                                                           pinned * 1e3, load.period_s * 1e3}});
}

std::optional<finding> idle_device(const device_evidence& evidence, const tenant_evidence& load) {
  if (load.seen == nullptr || load.pattern) {
    return std::nullopt;
  }
  if (!load.was_seen_working() || load.seen->pending <= 0) {
    return never_uses_the_device(evidence, load);
  }
  // Work that is issued starts within microseconds. Any longer wait is not the host's doing.
  constexpr double start_latency_s = 12e-6;
  const tenant_observation& seen = *load.seen;
  const double by_others = sum_of(seen.delays, [](const observed_delay& each) {
    const bool counts = each.kind == delay_kind::turn || each.kind == delay_kind::switching ||
                        each.kind == delay_kind::copy;
    return counts ? each.time : 0;
  });
  const double delayed =
      std::min(std::max(by_others, seen.pending - seen.active -
                                       ((seen.launches + seen.waits) * start_latency_s)),
               seen.awaited);
  // A pageable copy also holds the host while its bytes are staged, which the device does not
  // record.
  const double staging = pageable_memory(evidence, load).value_or(finding{}).share.value_or(0) -
                         load.share_of_period(seen.uploading + seen.downloading);
  const double idle = 1 - load.share_of_period(seen.active + delayed) - std::max(staging, 0.0);
  return cured_by({.remedies = twice_the_workers(evidence, load, /*should_matter=*/true)},
                  account_for_idling(load, idle));
}

std::optional<finding> call_bound(const device_evidence& evidence, const tenant_evidence& load) {
  const device_probe& ceilings = evidence.ceilings;
  if (!load.pattern || !load.figures->submit_share || !ceilings.launch_us ||
      !ceilings.kernel_round_trip_us || !ceilings.query_round_trip_us) {
    return std::nullopt;
  }
  const workloads::issue_pattern& pattern = *load.pattern;
  const double period_us = load.period_s * 1e6;
  const double seen_us = *load.figures->submit_share * load.workers / load.qps * 1e6;
  const double calls = calls_per_query(pattern, evidence.on_host());
  // Calls also block, on pageable copies or a full queue; that time is the device's, not the
  // host's.
  constexpr double slowest_call = 3;
  const double issuing_us = std::min(seen_us, calls * *ceilings.launch_us * slowest_call);

  const bool computes = pattern.host_percent > 0;
  if ((computes || pattern.rewrites_inputs) && pattern.memory != workloads::memory_kind::pageable &&
      seen_us > 2 * issuing_us) {
    // While the CPU computes its part the device works too, so the CPU is the limit only if it
    // hardly waits afterwards.
    constexpr double hardly_waits = 0.9;
    const double share = seen_us / period_us;
    if (computes && share < hardly_waits) {
      return std::nullopt;
    }
    return load.with_relief(
        computes ? workloads::bottleneck::host_part : workloads::bottleneck::input_rewriting,
        {.kind = finding_kind::host_bound,
         .share = share,
         .facts = facts::host_work{pattern.host_percent, seen_us, period_us}});
  }
  if (pattern.has_resident_kernel()) {
    return std::nullopt;  // the probe has timed none of its fixed costs
  }
  // A query cannot end before its last slice, issued after all the others, has made a round trip.
  const double round_trip_us =
      pattern.makes_copies() ? *ceilings.query_round_trip_us : *ceilings.kernel_round_trip_us;
  const double waiting_us = std::max((issuing_us * (1 - (1.0 / pattern.slices))) + round_trip_us,
                                     rounds_of(pattern) * round_trip_us);
  const double fixed_us = std::max(issuing_us, waiting_us / pattern.in_flight);
  return load.with_relief(workloads::bottleneck::calls,
                          {.kind = finding_kind::host_bound,
                           .share = fixed_us / period_us,
                           .facts = facts::call_costs{calls, issuing_us, fixed_us, period_us}});
}

std::optional<finding> too_few_cpus(const device_evidence& evidence, const tenant_evidence& load) {
  constexpr double full = 0.8;
  const point_summary& summary = *evidence.summary;
  const double cpus = std::min<double>(summary.machine->cpus,
                                       summary.machine->cpu_quota.value_or(summary.machine->cpus));
  const double used = sum_of(
      summary.tenants, [](const tenant_summary& each) { return each.cpu_cores_used.value_or(0); });
  const auto workers = static_cast<double>(summary.workers.size());
  // A spinning worker wants a whole CPU. If it gets less, CPUs are short, whoever has the rest.
  const bool spins = load.settings.wait == wait_mode::spin && load.pattern;
  const double own = load.figures->cpu_cores_used.value_or(0) / load.settings.procs;
  const bool kept_off = spins ? own < full && load.figures->cpu_cores_used
                              : used >= full * cpus && own >= 0.1 * used / workers;
  if (workers <= cpus || !kept_off) {
    return std::nullopt;
  }
  // On a GPU the CPUs may be full of waiting, which costs a worker only the time that it is off its
  // CPU.
  return cured_by(
      spins ? by_setting(advice_kind::wait_without_spinning, "wait", "block")
            : advising(advice_kind::fewer_workers),
      {.kind = finding_kind::host_bound,
       .share = evidence.on_host() ? 1 : 1 - (cpus / workers),
       .facts = facts::too_few_cpus{workers, cpus, cpus < summary.machine->cpus, own, used}});
}

std::optional<finding> generator_bound(const device_evidence& /*evidence*/,
                                       const tenant_evidence& load) {
  const auto& generator = load.figures->generator;
  if (!generator || !generator->is_saturated()) {
    return std::nullopt;
  }
  return finding{.kind = finding_kind::host_bound,
                 .share = generator->cpu_share,
                 .facts = facts::busy_generator{generator->cpu_share}};
}

}  // namespace cotenant::analysis::rules
