#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/causes/rules.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::rules {
namespace {

double calls_per_query(const settings& values, bool on_host) {
  if (values.submit == submit_mode::ring) {
    return 0;
  }
  if (values.submit == submit_mode::graph && !on_host) {
    return 1;
  }
  return static_cast<double>(values.slice_count()) * (values.kernels + values.copies_per_slice());
}

/// The one change that takes most calls, or waits, out of a query.
std::pair<remedy, std::string> fewer_calls(const settings& values) {
  if (values.submit == submit_mode::graph && values.inflight == 1) {
    return {{{{"inflight", "4"}}}, "Hide the wait with --inflight 4, or use larger queries."};
  }
  if (values.slice_count() > 1) {
    return {{{{"slices", "1"}}},
            "Make fewer calls: try --slices 1, --memory mapped, or larger queries."};
  }
  if (values.makes_copies() && values.kernels == 1) {
    return {{{{"memory", "mapped"}}},
            "Make fewer calls: try --memory mapped or larger queries; or hide the wait with "
            "--inflight 4."};
  }
  if (values.kernels > 1) {
    return {{{{"kernels", "1"}}}, "Make fewer calls: fuse the kernels, or use larger queries."};
  }
  if (values.inflight == 1) {
    return {{{{"inflight", "4"}}}, "Hide the wait with --inflight 4, or use larger queries."};
  }
  if (values.memory == memory_kind::mapped && values.workload == workload_kind::add &&
      values.creates_streams()) {
    return {{{{"submit", "ring"}}},
            "Make no calls at all: try --submit ring; or use larger queries."};
  }
  // Nothing is left to remove, so the test is that twice the calls for the same data are slower.
  return {{{{"slices", "2"}}, 1 / 1.25}, "Use larger queries, or more workers with --sharing mps."};
}

}  // namespace

std::optional<finding> pageable_memory(const situation& at, const tenant_load& load) {
  const device_probe& most = at.ceilings;
  const auto times = stage_times_of(at, load);
  if (load.values->memory != memory_kind::pageable || at.on_host() || !times ||
      !most.pageable_h2d_gb_per_s || !most.pageable_d2h_gb_per_s) {
    return std::nullopt;
  }
  const double copying = ((load.work.upload_bytes / *most.pageable_h2d_gb_per_s) +
                          (load.work.download_bytes / *most.pageable_d2h_gb_per_s)) /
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

std::optional<finding> call_bound(const situation& at, const tenant_load& load) {
  const settings& values = *load.values;
  const device_probe& most = at.ceilings;
  if (values.own_program() || !load.figures->submit_share || !most.launch_us ||
      !most.kernel_round_trip_us || !most.query_round_trip_us) {
    return std::nullopt;
  }
  const double period_us = load.workers / load.qps * 1e6;
  const double seen_us = *load.figures->submit_share * period_us;
  const double calls = calls_per_query(values, at.on_host());
  // Calls also block, on pageable copies or a full queue; that time is the device's, not the
  // host's.
  constexpr double slowest_call = 3;
  const double issuing_us = std::min(seen_us, calls * *most.launch_us * slowest_call);

  if (values.refill && values.memory != memory_kind::pageable && seen_us > 2 * issuing_us) {
    return finding{.kind = finding_kind::host_bound,
                   .share = seen_us / period_us,
                   .statement = fmt::format(
                       "The host spends {} of its time rewriting the inputs and issuing the work.",
                       percent_text(seen_us / period_us)),
                   .evidence = {{"host_us", seen_us}, {"measured_us", period_us}},
                   .advice = values.inflight == 1
                                 ? "Try --inflight 2, so that it does so while the device works."
                                 : "Use more workers, so that more CPUs share the writing.",
                   .tenant = load.index,
                   .remedies = {{{{"refill", "false"}}}}};
  }
  if (values.submit == submit_mode::ring) {
    return std::nullopt;  // the probe has timed none of its fixed costs
  }
  // A query cannot end before its last slice, issued after all the others, has made a round trip.
  const double round_trip_us =
      values.makes_copies() ? *most.query_round_trip_us : *most.kernel_round_trip_us;
  const double rounds =
      values.makes_copies() && values.order == issue_order::depth_first
          ? std::ceil(static_cast<double>(values.slice_count()) / values.streams_in_use())
          : 1;
  const double waiting_us = std::max(
      (issuing_us * (1 - (1.0 / values.slice_count()))) + round_trip_us, rounds * round_trip_us);
  const double fixed_us = std::max(issuing_us, waiting_us / values.inflight);
  const auto [test, advice] = fewer_calls(values);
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

std::optional<finding> too_few_cpus(const situation& at) {
  const machine_info& machine = *at.summary->machine;
  const double cpus = std::min<double>(machine.cpus, machine.cpu_quota.value_or(machine.cpus));
  double spinning = 0;
  for (const tenant& each : at.summary->source->whole.tenants) {
    spinning += each.values.wait == wait_mode::spin ? each.values.procs : 0;
  }
  const auto spinner = std::ranges::find(at.loads, wait_mode::spin,
                                         [](const tenant_load& load) { return load.values->wait; });
  if (spinning <= cpus || spinner == at.loads.end()) {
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

}  // namespace cotenant::rules
