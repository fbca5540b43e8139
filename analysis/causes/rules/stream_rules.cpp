#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <string>

#include "analysis/causes/rules/remedies.hpp"
#include "analysis/causes/rules/rules.hpp"

namespace cotenant::analysis::rules {
namespace {

/// A workload that declares how it issues its work is judged by pipeline_rules.cpp, which can also
/// say how much another order would gain.
bool is_known_only_by_observation(const tenant_evidence& load) {
  return load.was_seen_working() && !load.pattern;
}

/// How full the tenant's units are, or whatever else is fuller, while its kernels run.
double fill_while_busy(const device_evidence& evidence, const tenant_evidence& load) {
  if (!evidence.has_ceilings()) {
    return 1;
  }
  const double busy = std::min(load.per_query(load.seen->any_busy) * load.qps, 1.0);
  const double units = load.use.sm_active.value_or(load.use.sm_estimate.value_or(1)) *
                       evidence.device->units / load.units;
  const double memory =
      load.use.memory_bytes / memory_ceiling(evidence.ceilings, load.units).value_or(HUGE_VAL);
  const double link = load.use.link_used_by_kernels ? evidence.link_share() : 0;
  return busy > 0 ? std::min(std::max({units, memory, link}) / busy, 1.0) : 1;
}

}  // namespace

std::optional<finding> streams_share_a_queue(const device_evidence& evidence,
                                             const tenant_evidence& load) {
  if (!is_known_only_by_observation(load)) {
    return std::nullopt;
  }
  std::set<int> queues;
  for (const observed_stream& each : load.seen->streams) {
    queues.insert(each.queues.begin(), each.queues.end());
  }
  const auto streams = static_cast<int>(load.seen->stream_count());
  // On a full device those kernels would have had to wait anyway.
  if (std::cmp_less_equal(streams, queues.size()) ||
      fill_while_busy(evidence, load) >= least_saturated_share) {
    return std::nullopt;
  }
  const double share = load.share_of_period(load.delay(delay_kind::queue, load.index));
  // A queue for the null stream too.
  const int wanted = std::min(static_cast<int>(std::bit_ceil(load.seen->stream_count() + 1)),
                              most_queues_each(evidence, load));
  const bool can_have_more = wanted > load.queues.value_or(static_cast<int>(queues.size()));
  return cured_by(can_have_more
                      ? by_setting(advice_kind::try_settings, "hw-queues", std::to_string(wanted))
                      : advising(advice_kind::fewer_streams),
                  {.kind = finding_kind::queue_sharing,
                   .share = share,
                   .facts = facts::shared_queue{streams, static_cast<int>(queues.size()), share}});
}

std::optional<finding> threads_share_a_stream(const device_evidence& /*evidence*/,
                                              const tenant_evidence& load) {
  if (!load.was_seen_working() || load.delay(delay_kind::stream, load.index) <= 0) {
    return std::nullopt;
  }
  const double share = load.share_of_period(load.delay(delay_kind::stream, load.index));
  return load.with_relief(workloads::bottleneck::null_stream,
                          {.kind = finding_kind::no_overlap,
                           .share = share,
                           .facts = facts::shared_stream{load.workers, share}});
}

std::optional<finding> copies_and_kernels_in_a_row(const device_evidence& evidence,
                                                   const tenant_evidence& load) {
  if (!is_known_only_by_observation(load) || evidence.fullest_share() >= full_share) {
    return std::nullopt;
  }
  const tenant_observation& seen = *load.seen;
  const double copying = seen.uploading + seen.downloading;
  const double longest = std::max({seen.busy, seen.uploading, seen.downloading});
  if (seen.active < 1.3 * longest) {
    return std::nullopt;
  }
  // What pinning would save is the fault of pageable memory, and not of the order.
  double staging = 0;
  if (const auto pageable = pageable_memory(evidence, load)) {
    const auto& copies = std::get<facts::pageable_copies>(pageable->facts);
    staging = std::max(copies.pageable_ms - copies.pinned_ms, 0.0) / copies.measured_ms;
  }
  return load.with_relief(
      workloads::bottleneck::serial_stages,
      {.kind = finding_kind::no_overlap,
       .share = std::min(load.share_of_period(seen.active - longest),
                         load.share_of_period(copying) - staging),
       .facts = facts::serial_copies{load.per_query(copying) * 1e3, load.per_query(seen.busy) * 1e3,
                                     load.per_query(seen.active) * 1e3,
                                     load.per_query(longest) * 1e3, load.period_s * 1e3}});
}

std::optional<finding> narrow_kernels(const device_evidence& evidence,
                                      const tenant_evidence& load) {
  if (!is_known_only_by_observation(load) || load.seen->busy <= 0) {
    return std::nullopt;
  }
  const double busy = load.share_of_period(load.seen->busy);
  const double fill = fill_while_busy(evidence, load);
  // Where kernels wait in a shared queue, that is why so few of them run at once.
  const double queued = streams_share_a_queue(evidence, load).value_or(finding{}).share.value_or(0);
  return load.with_relief(workloads::bottleneck::dependency_chain,
                          {.kind = finding_kind::dependency_bound,
                           .share = std::max(busy - queued, 0.0) * (1 - fill),
                           .facts = facts::narrow_kernels{busy, load.per_query(load.seen->kernels),
                                                          fill, load.use.sm_active.has_value(),
                                                          load.units < evidence.device->units},
                           .remedies = twice_the_workers(evidence, load, /*should_matter=*/true)});
}

}  // namespace cotenant::analysis::rules
