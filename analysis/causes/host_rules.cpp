#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/causes/rules.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis::rules {
namespace {

double calls_per_query(const model::settings& settings, bool on_host) {
  if (settings.submit == submit_mode::ring) {
    return 0;
  }
  if (settings.submit == submit_mode::graph && !on_host) {
    return 1;
  }
  return static_cast<double>(settings.slice_count()) *
         (settings.kernels + settings.copies_per_slice());
}

/// The one change that takes most calls, or waits, out of a query.
std::pair<remedy, std::string> fewer_calls(const model::settings& settings) {
  if (settings.submit == submit_mode::graph && settings.inflight == 1) {
    return {{{{"inflight", "4"}}}, "Hide the wait with --inflight 4, or use larger queries."};
  }
  if (settings.slice_count() > 1) {
    return {{{{"slices", "1"}}},
            "Make fewer calls: try --slices 1, --memory mapped, or larger queries."};
  }
  if (settings.makes_copies() && settings.kernels == 1) {
    return {{{{"memory", "mapped"}}},
            "Make fewer calls: try --memory mapped or larger queries; or hide the wait with "
            "--inflight 4."};
  }
  if (settings.kernels > 1) {
    return {{{{"kernels", "1"}}}, "Make fewer calls: fuse the kernels, or use larger queries."};
  }
  if (settings.inflight == 1) {
    return {{{{"inflight", "4"}}}, "Hide the wait with --inflight 4, or use larger queries."};
  }
  if (settings.memory == memory_kind::mapped && settings.workload == workload_kind::add &&
      settings.creates_streams()) {
    return {{{{"submit", "ring"}}},
            "Make no calls at all: try --submit ring; or use larger queries."};
  }
  // Nothing is left to remove, so the test is that twice the calls for the same data are slower.
  return {{{{"slices", "2"}}, 1 / 1.25}, "Use larger queries, or more workers with --sharing mps."};
}

}  // namespace

std::optional<finding> pageable_memory(const device_evidence& evidence,
                                       const tenant_evidence& load) {
  const device_probe& ceilings = evidence.ceilings;
  const auto times = stage_times_of(evidence, load);
  if (load.settings->memory != memory_kind::pageable || evidence.on_host() || !times ||
      !ceilings.pageable_h2d_gb_per_s || !ceilings.pageable_d2h_gb_per_s) {
    return std::nullopt;
  }
  const double copying = ((load.work.upload_bytes / *ceilings.pageable_h2d_gb_per_s) +
                          (load.work.download_bytes / *ceilings.pageable_d2h_gb_per_s)) /
                         1e9;
  const double measured = load.workers / load.qps;
  return finding{.kind = finding_kind::pageable_memory,
                 .share = copying / measured,
                 .statement = fmt::format(
                     "Copies of pageable memory hold the host and move {} GB/s, against {} GB/s "
                     "pinned: about {} ms of the {} ms measured.",
                     rounded_text(load.work.link_bytes() / 1e9 / copying),
                     rounded_text(load.work.link_bytes() / 1e9 / (times->upload + times->download)),
                     rounded_text(copying * 1e3), rounded_text(measured * 1e3)),
                 .evidence = {{"pageable_ms", copying * 1e3},
                              {"pinned_ms", (times->upload + times->download) * 1e3},
                              {"measured_ms", measured * 1e3}},
                 .advice = "Try --memory pinned.",
                 .tenant = load.index,
                 .remedies = {{{{"memory", "pinned"}}}}};
}

std::optional<finding> call_bound(const device_evidence& evidence, const tenant_evidence& load) {
  const model::settings& settings = *load.settings;
  const device_probe& ceilings = evidence.ceilings;
  if (settings.own_program() || !load.figures->submit_share || !ceilings.launch_us ||
      !ceilings.kernel_round_trip_us || !ceilings.query_round_trip_us) {
    return std::nullopt;
  }
  const double period_us = load.workers / load.qps * 1e6;
  const double seen_us = *load.figures->submit_share * period_us;
  const double calls = calls_per_query(settings, evidence.on_host());
  // Calls also block, on pageable copies or a full queue; that time is the device's, not the
  // host's.
  constexpr double slowest_call = 3;
  const double issuing_us = std::min(seen_us, calls * *ceilings.launch_us * slowest_call);

  if (settings.refill && settings.memory != memory_kind::pageable && seen_us > 2 * issuing_us) {
    return finding{.kind = finding_kind::host_bound,
                   .share = seen_us / period_us,
                   .statement = fmt::format(
                       "The host spends {} of its time rewriting the inputs and issuing the work.",
                       percent_text(seen_us / period_us)),
                   .evidence = {{"host_us", seen_us}, {"measured_us", period_us}},
                   .advice = settings.inflight == 1
                                 ? "Try --inflight 2, so that it does so while the device works."
                                 : "Use more workers, so that more CPUs share the writing.",
                   .tenant = load.index,
                   .remedies = {{{{"refill", "false"}}}}};
  }
  if (settings.submit == submit_mode::ring) {
    return std::nullopt;  // the probe has timed none of its fixed costs
  }
  // A query cannot end before its last slice, issued after all the others, has made a round trip.
  const double round_trip_us =
      settings.makes_copies() ? *ceilings.query_round_trip_us : *ceilings.kernel_round_trip_us;
  const double rounds =
      settings.makes_copies() && settings.order == issue_order::depth_first
          ? std::ceil(static_cast<double>(settings.slice_count()) / settings.streams_in_use())
          : 1;
  const double waiting_us = std::max(
      (issuing_us * (1 - (1.0 / settings.slice_count()))) + round_trip_us, rounds * round_trip_us);
  const double fixed_us = std::max(issuing_us, waiting_us / settings.inflight);
  const auto [test, advice] = fewer_calls(settings);
  return finding{.kind = finding_kind::host_bound,
                 .share = fixed_us / period_us,
                 .statement = fmt::format("Making {} and waiting for an answer takes about {} µs "
                                          "whatever the size, of the {} µs measured per query.",
                                          counted(static_cast<std::int64_t>(calls), "call"),
                                          rounded_text(fixed_us), rounded_text(period_us)),
                 .evidence = {{"calls", calls},
                              {"issuing_us", issuing_us},
                              {"fixed_us", fixed_us},
                              {"measured_us", period_us}},
                 .advice = advice,
                 .tenant = load.index,
                 .remedies = {test}};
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
                        [](const tenant_evidence& load) { return load.settings->wait; });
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
