#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/causes/rules/rules.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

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

}  // namespace

std::optional<finding> pageable_memory(const device_evidence& evidence,
                                       const tenant_evidence& load) {
  const device_probe& ceilings = evidence.ceilings;
  const auto times = stage_times_of(evidence, load);
  if (!load.pattern || load.pattern->memory != workloads::memory_kind::pageable ||
      evidence.on_host() || !times || !ceilings.pageable_h2d_gb_per_s ||
      !ceilings.pageable_d2h_gb_per_s) {
    return std::nullopt;
  }
  const double copying = ((load.demand.upload_bytes / *ceilings.pageable_h2d_gb_per_s) +
                          (load.demand.download_bytes / *ceilings.pageable_d2h_gb_per_s)) /
                         1e9;
  const double measured = load.workers / load.qps;
  return load.with_relief(
      workloads::bottleneck::pageable_copies,
      {.kind = finding_kind::pageable_memory,
       .share = copying / measured,
       .statement = fmt::format(
           "Copies of pageable memory hold the host and move {} GB/s, against {} GB/s "
           "pinned: about {} ms of the {} ms measured.",
           rounded_text(load.demand.link_bytes() / 1e9 / copying),
           rounded_text(load.demand.link_bytes() / 1e9 / (times->upload + times->download)),
           rounded_text(copying * 1e3), rounded_text(measured * 1e3)),
       .evidence = {{"pageable_ms", copying * 1e3},
                    {"pinned_ms", (times->upload + times->download) * 1e3},
                    {"measured_ms", measured * 1e3}}});
}

std::optional<finding> call_bound(const device_evidence& evidence, const tenant_evidence& load) {
  const device_probe& ceilings = evidence.ceilings;
  if (!load.pattern || !load.figures->submit_share || !ceilings.launch_us ||
      !ceilings.kernel_round_trip_us || !ceilings.query_round_trip_us) {
    return std::nullopt;
  }
  const workloads::issue_pattern& pattern = *load.pattern;
  const double period_us = load.workers / load.qps * 1e6;
  const double seen_us = *load.figures->submit_share * period_us;
  const double calls = calls_per_query(pattern, evidence.on_host());
  // Calls also block, on pageable copies or a full queue; that time is the device's, not the
  // host's.
  constexpr double slowest_call = 3;
  const double issuing_us = std::min(seen_us, calls * *ceilings.launch_us * slowest_call);

  if (pattern.rewrites_inputs && pattern.memory != workloads::memory_kind::pageable &&
      seen_us > 2 * issuing_us) {
    return load.with_relief(
        workloads::bottleneck::input_rewriting,
        {.kind = finding_kind::host_bound,
         .share = seen_us / period_us,
         .statement = fmt::format(
             "The host spends {} of its time rewriting the inputs and issuing the work.",
             percent_text(seen_us / period_us)),
         .evidence = {{"host_us", seen_us}, {"measured_us", period_us}}});
  }
  if (pattern.has_resident_kernel()) {
    return std::nullopt;  // the probe has timed none of its fixed costs
  }
  // A query cannot end before its last slice, issued after all the others, has made a round trip.
  const double round_trip_us =
      pattern.makes_copies() ? *ceilings.query_round_trip_us : *ceilings.kernel_round_trip_us;
  const double rounds =
      pattern.makes_copies() && pattern.order == workloads::issue_order::depth_first
          ? std::ceil(static_cast<double>(pattern.slices) / pattern.streams)
          : 1;
  const double waiting_us =
      std::max((issuing_us * (1 - (1.0 / pattern.slices))) + round_trip_us, rounds * round_trip_us);
  const double fixed_us = std::max(issuing_us, waiting_us / pattern.in_flight);
  return load.with_relief(
      workloads::bottleneck::calls,
      {.kind = finding_kind::host_bound,
       .share = fixed_us / period_us,
       .statement = fmt::format("Making {} and waiting for an answer takes about {} µs "
                                "whatever the size, of the {} µs measured per query.",
                                counted(static_cast<std::int64_t>(calls), "call"),
                                rounded_text(fixed_us), rounded_text(period_us)),
       .evidence = {{"calls", calls},
                    {"issuing_us", issuing_us},
                    {"fixed_us", fixed_us},
                    {"measured_us", period_us}}});
}

std::optional<finding> too_few_cpus(const device_evidence& evidence) {
  const machine_info& machine = *evidence.summary->machine;
  const double cpus = std::min<double>(machine.cpus, machine.cpu_quota.value_or(machine.cpus));
  double spinning = 0;
  for (const tenant& each : evidence.summary->source->scenario.tenants) {
    spinning += each.settings.wait == wait_mode::spin ? each.settings.procs : 0;
  }
  const auto spinner =
      std::ranges::find(evidence.loads, wait_mode::spin,
                        [](const tenant_evidence& load) { return load.settings.wait; });
  if (spinning <= cpus || spinner == evidence.loads.end()) {
    return std::nullopt;
  }
  return finding{
      .kind = finding_kind::host_bound,
      .share = 1 - (cpus / spinning),
      .statement = fmt::format(
          "{} workers spin on {:g} CPUs{}, so each is off its CPU {} of the time.", spinning, cpus,
          cpus < machine.cpus ? " (the cgroup's quota)" : "", percent_text(1 - (cpus / spinning))),
      .evidence = {{"spinning_workers", spinning}, {"cpus", cpus}},
      .advice = "Try --wait block, or fewer workers.",
      .tenant = spinner->index,
      .remedies = {{{{"wait", "block"}}}}};
}

}  // namespace cotenant::analysis::rules
