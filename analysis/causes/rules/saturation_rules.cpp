#include <climits>
#include <cmath>

#include "analysis/causes/rules/remedies.hpp"
#include "analysis/causes/rules/rules.hpp"
#include "analysis/lists.hpp"

namespace cotenant::analysis::rules {
namespace {

// A full resource limits a tenant only if that makes at least this part of its traffic.
constexpr double least_own_part = 0.25;
// SMs count as active even while they wait for memory. They are taken to compute only if arithmetic
// fills this much of their active time.
constexpr double least_arithmetic_part = 0.25;

/// The part of the wall time in which a tenant can use the device at all.
struct own_time {
  double share = 1;
  facts::period during = facts::period::all;
};

own_time own_time_of(const device_evidence& evidence, const tenant_evidence& load) {
  constexpr double nearly_all = 0.9;
  if (const double serving = load.qps * load.period_s; load.settings.paced() &&
                                                       load.falls_short() && serving < nearly_all &&
                                                       evidence.loads.size() == 1) {
    return {serving, facts::period::while_serving};
  }
  double waiting = 0;
  for (const tenant_evidence& other : evidence.loads) {
    if (load.was_seen_working() && !load.settings.paced() && other.index != load.index) {
      waiting += (load.delay(delay_kind::turn, other.index) +
                  load.delay(delay_kind::switching, other.index)) /
                 load.settings.procs;
    }
  }
  // A tenant that waits for most of the time is limited by the turns, not by a resource.
  return waiting > 1 - nearly_all && waiting < 0.6
             ? own_time{1 - waiting, facts::period::own_slices}
             : own_time{};
}

facts::units units_of(const device_evidence& evidence, const tenant_evidence& load) {
  return {load.units, load.units < evidence.device->units};
}

bool has_room_for_more_units(const device_evidence& evidence, const tenant_evidence& load) {
  return load.units + (load.workers * evidence.device->mask_granularity.value_or(1)) <=
             evidence.device->units &&
         load.worker->cus.granted < load.worker->cus.site_limit.value_or(INT_MAX);
}

workloads::advice compute_advice(const device_evidence& evidence, const tenant_evidence& load,
                                 double share) {
  if (has_room_for_more_units(evidence, load)) {
    return {advice_kind::more_units};
  }
  if (load.worker->cus.site_limit) {
    return {advice_kind::has_all_site_units};
  }
  return {advice_kind::less_arithmetic, {}, {share}};
}

/// Null unless the counters show the SMs computing, and not waiting for memory or for the link.
std::optional<facts::sm_use> sms_are_computing(const device_evidence& evidence,
                                               const tenant_evidence& load, const own_time& time) {
  const resource_use& use = load.use;
  if (!use.sm_active || !use.arithmetic_active || !evidence.has_ceilings() ||
      load.has_resident_kernel() ||
      *use.arithmetic_active < least_arithmetic_part * *use.sm_active) {
    return std::nullopt;
  }
  const double scale = static_cast<double>(evidence.device->units) / load.units / time.share;
  const double active = std::min(*use.sm_active * scale, 1.0);
  const double arithmetic = std::min(*use.arithmetic_active * scale, active);
  const double memory = use.memory_bytes / time.share /
                        memory_ceiling(evidence.ceilings, load.units).value_or(HUGE_VAL);
  if (std::max(memory, use.link_used_by_kernels ? evidence.link_share() : 0) >=
      std::max(arithmetic, least_saturated_share)) {
    return std::nullopt;
  }
  return facts::sm_use{time.during, units_of(evidence, load), active, arithmetic,
                       use.tensor_active >= use.arithmetic_active};
}

}  // namespace

std::optional<finding> link_saturated(const device_evidence& evidence,
                                      const tenant_evidence& load) {
  const auto ceiling = link_ceiling(evidence.use, evidence.ceilings);
  if (!ceiling || load.use.link_bytes() < least_own_part * evidence.use.link_bytes()) {
    return std::nullopt;
  }
  const own_time time = evidence.loads.size() == 1 ? own_time_of(evidence, load) : own_time{};
  const double moved = evidence.use.link_bytes() / time.share;
  finding found = load.with_relief(
      workloads::bottleneck::link,
      {.kind = finding_kind::link_saturated,
       .share = moved / *ceiling,
       .facts = facts::link_use{
           time.during, moved, *ceiling, evidence.on_host(),
           evidence.ceilings.mapped_gb_per_s.has_value(), load.use.link_used_by_kernels,
           std::abs((evidence.use.upload_bytes / evidence.use.link_bytes()) - (2.0 / 3)) < 1e-6}});
  if (load.use.link_used_by_kernels) {
    found.advice = {{advice_kind::copy_once}};
  } else if (moved >= full_share * *ceiling) {
    found.advice = {{advice_kind::link_is_full}};
  }
  append(found.remedies, twice_the_workers(evidence, load, /*should_matter=*/false));
  return found;
}

std::optional<finding> memory_saturated(const device_evidence& evidence,
                                        const tenant_evidence& load) {
  const auto own_ceiling = memory_ceiling(evidence.ceilings, load.units);
  if (!own_ceiling || load.use.memory_bytes <= 0) {
    return std::nullopt;
  }
  const own_time time = own_time_of(evidence, load);
  const double own = load.use.memory_bytes / time.share;
  const double whole_ceiling =
      memory_ceiling(evidence.ceilings, evidence.device->units).value_or(1);
  const bool with_others = load.use.memory_bytes >= least_own_part * evidence.use.memory_bytes &&
                           evidence.memory_share() > own / *own_ceiling;
  const bool few_units = !with_others && *own_ceiling < whole_ceiling;
  const double moved = with_others ? evidence.use.memory_bytes : own;
  const double ceiling = with_others ? whole_ceiling : *own_ceiling;

  finding found{.kind = finding_kind::memory_saturated,
                .share = moved / ceiling,
                .facts = facts::memory_use{with_others ? facts::period::all : time.during, moved,
                                           ceiling, units_of(evidence, load), few_units,
                                           with_others && evidence.loads.size() > 1,
                                           load.demand.kernel_bytes > 0}};
  if (few_units) {
    found.advice = {{advice_kind::more_units_or_fewer_bytes}};
    found.remedies = twice_the_units(evidence, load);
  } else {
    found.advice = load.relief_from(workloads::bottleneck::device_memory).advice;
    if (found.advice.empty()) {
      found.advice = {{advice_kind::touch_fewer_bytes, {}, {moved / ceiling}}};
    }
    // Half the units tell nothing if they could not carry this much.
    if (memory_ceiling(evidence.ceilings, load.units / 2) >= std::min(moved, ceiling)) {
      found.remedies = half_the_units(evidence, load, /*should_matter=*/false);
    }
  }
  return load.with_relief(workloads::bottleneck::device_memory, std::move(found));
}

std::optional<finding> compute_saturated(const device_evidence& evidence,
                                         const tenant_evidence& load) {
  const own_time time = own_time_of(evidence, load);
  std::optional<facts::sm_use> counted = sms_are_computing(evidence, load, time);
  const auto saturated = [&](double share, const facts::any& known) {
    return load.with_relief(workloads::bottleneck::arithmetic,
                            {.kind = finding_kind::compute_saturated,
                             .share = share,
                             .facts = known,
                             .advice = {compute_advice(evidence, load, share)},
                             .remedies = half_the_units(evidence, load, /*should_matter=*/true)});
  };
  if (evidence.ceilings.multiply_adds_per_s && load.use.operations > 0) {
    // Tenants that all have the whole device fill it together.
    const bool with_others = time.during == facts::period::all &&
                             load.units == evidence.device->units &&
                             load.use.operations >= least_own_part * evidence.use.operations;
    const double done = with_others ? evidence.use.operations : load.use.operations / time.share;
    const double ceiling =
        *evidence.ceilings.multiply_adds_per_s * load.units / evidence.device->units;
    if (!counted || done / ceiling >= least_saturated_share) {
      return saturated(done / ceiling,
                       facts::arithmetic_use{time.during, units_of(evidence, load), done, ceiling,
                                             done > load.use.operations && with_others});
    }
    counted->share_of_peak = done / ceiling;
  }
  return counted ? std::optional{saturated(counted->active, *counted)} : std::nullopt;
}

}  // namespace cotenant::analysis::rules
