#include <climits>
#include <cmath>
#include <string>

#include <fmt/format.h>

#include "analysis/causes/rules/remedies.hpp"
#include "analysis/causes/rules/rules.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis::rules {
namespace {

// A tenant that makes less of a resource's traffic is not limited by it, however full it is.
constexpr double least_own_part = 0.25;
// SMs count as active while they wait for memory. They compute if arithmetic takes this much of
// that time.
constexpr double least_arithmetic_part = 0.25;

/// The part of the wall time in which a tenant can use the device at all.
struct own_time {
  double share = 1;
  std::string_view opening;  ///< For a sentence, unless it is all of the time.

  [[nodiscard]] std::string sentence(std::string rest) const {
    rest.front() = opening.empty() ? static_cast<char>(std::toupper(rest.front())) : rest.front();
    return std::string{opening} + rest;
  }
};

own_time own_time_of(const device_evidence& evidence, const tenant_evidence& load) {
  constexpr double nearly_all = 0.9;
  if (const double serving = load.qps * load.period_s; load.settings.paced() &&
                                                       load.falls_short() && serving < nearly_all &&
                                                       evidence.loads.size() == 1) {
    return {serving, "While a query is being served, "};
  }
  double waiting = 0;
  for (const tenant_evidence& other : evidence.loads) {
    if (load.was_seen_working() && !load.settings.paced() && other.index != load.index) {
      waiting += (load.delay(delay_kind::turn, other.index) +
                  load.delay(delay_kind::switching, other.index)) /
                 load.settings.procs;
    }
  }
  // With much less than half of the time, the turns are the finding.
  return waiting > 1 - nearly_all && waiting < 0.6
             ? own_time{1 - waiting, "In its own time slices, "}
             : own_time{};
}

/// "94% of the 56.0 GB/s", or words for a figure that is not below its ceiling.
std::string part_of_ceiling(double bytes_per_s, double ceiling) {
  return fmt::format(
      "{} GB/s, {} the {} GB/s", rounded_text(bytes_per_s / 1e9),
      bytes_per_s < ceiling ? percent_text(bytes_per_s / ceiling) + " of" : "no less than",
      rounded_text(ceiling / 1e9));
}

std::string units_text(const device_evidence& evidence, const tenant_evidence& load) {
  return load.units < evidence.device->units ? fmt::format("its {} units", load.units)
                                             : fmt::format("the {} units", load.units);
}

std::string sharing_advice(double share, std::string_view cure) {
  return share >= full_share ? fmt::format("Sharing cannot add throughput: {}.", cure)
                             : fmt::format("Sharing can add about {} at most; beyond that, {}.",
                                           percent_text((1 / std::max(share, 0.01)) - 1), cure);
}

bool has_room_for_more_units(const device_evidence& evidence, const tenant_evidence& load) {
  return load.units + (load.workers * evidence.device->mask_granularity.value_or(1)) <=
             evidence.device->units &&
         load.worker->cus.granted < load.worker->cus.site_limit.value_or(INT_MAX);
}

std::string compute_advice(const device_evidence& evidence, const tenant_evidence& load,
                           double share) {
  if (has_room_for_more_units(evidence, load)) {
    return "Give it more units.";
  }
  if (load.worker->cus.site_limit) {
    return "It has all the units that the site gives this job.";
  }
  return sharing_advice(share, "it takes less arithmetic, faster kernels or another device");
}

/// Null unless the counters show the SMs computing, and not waiting for memory or for the link.
std::optional<finding> sms_are_computing(const device_evidence& evidence,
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
  return finding{
      .share = active,
      .statement = time.sentence(fmt::format(
          "{} are active {} of the time, and their {} {}.", units_text(evidence, load),
          percent_text(active),
          use.tensor_active >= use.arithmetic_active ? "tensor cores" : "busiest arithmetic pipes",
          percent_text(arithmetic))),
      .evidence = {
          {"sm_active", active}, {"arithmetic_active", arithmetic}, {"units", load.units}}};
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
       .statement = time.sentence(fmt::format(
           "{} {} that {} reach{}.", evidence.on_host() ? "copies move" : "the link carries",
           part_of_ceiling(moved, *ceiling),
           evidence.ceilings.mapped_gb_per_s ? "large copies or mapped kernels" : "large copies",
           evidence.on_host() && moved > 1.1 * *ceiling ? "; caches supply the excess" : "")),
       .evidence = {{"gb_per_s", moved / 1e9}, {"ceiling_gb_per_s", *ceiling / 1e9}},
       .advice = moved < full_share * *ceiling ? ""
                                               : "More workers or streams only add latency: move "
                                                 "fewer bytes, or keep them on the device."});
  if (load.use.link_used_by_kernels) {
    found.statement += " Most of it is kernels reading or writing host memory.";
    found.advice =
        "Copy the data to the device once, instead of having kernels fetch it again and again.";
  }
  std::ranges::move(twice_the_workers(evidence, load, /*should_matter=*/false),
                    std::back_inserter(found.remedies));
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

  finding found{
      .kind = finding_kind::memory_saturated,
      .share = moved / ceiling,
      .statement =
          (with_others ? own_time{} : time)
              .sentence(fmt::format(
                  "{} read and write {} {}{}.",
                  with_others && evidence.loads.size() > 1 ? "all tenants' kernels" : "kernels",
                  part_of_ceiling(moved, ceiling),
                  few_units ? fmt::format("that {} can", units_text(evidence, load))
                            : "of a large copy in device memory",
                  moved > 1.1 * ceiling && load.demand.kernel_bytes > 0
                      ? "; caches supply the excess"
                      : "")),
      .evidence = {
          {"gb_per_s", moved / 1e9}, {"ceiling_gb_per_s", ceiling / 1e9}, {"units", load.units}}};
  if (few_units) {
    found.advice = "Give it more units, or touch fewer bytes.";
    found.remedies = twice_the_units(evidence, load);
  } else {
    found.advice = sharing_advice(
        moved / ceiling, "touch fewer bytes, for instance by fusing kernels or by batching");
    if (const std::string own_advice =
            load.relief_from(workloads::bottleneck::device_memory).advice;
        !own_advice.empty()) {
      found.advice = own_advice;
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
  std::optional<finding> found = sms_are_computing(evidence, load, time);
  if (evidence.ceilings.multiply_adds_per_s && load.use.operations > 0) {
    // Tenants that all have the whole device fill it together.
    const bool with_others = time.opening.empty() && load.units == evidence.device->units &&
                             load.use.operations >= least_own_part * evidence.use.operations;
    const double done = with_others ? evidence.use.operations : load.use.operations / time.share;
    const double ceiling =
        *evidence.ceilings.multiply_adds_per_s * load.units / evidence.device->units;
    const std::string part =
        done < ceiling ? percent_text(done / ceiling) + " of what" : "all that";
    if (!found || done / ceiling >= least_saturated_share) {
      found = {.share = done / ceiling,
               .statement = time.sentence(fmt::format(
                   "{} do {} billion multiply-adds a second, {} {} can.",
                   done > load.use.operations && with_others ? "all tenants' kernels" : "kernels",
                   rounded_text(done / 1e9), part, units_text(evidence, load))),
               .evidence = {{"multiply_adds_per_s", done},
                            {"ceiling_multiply_adds_per_s", ceiling},
                            {"units", load.units}}};
    } else {
      found->statement += fmt::format(
          " The kernel's own design is the limit: its multiply-adds are {} they can.", part);
    }
  }
  if (!found) {
    return std::nullopt;
  }
  found->kind = finding_kind::compute_saturated;
  found->advice = compute_advice(evidence, load, found->share.value_or(0));
  found->remedies = half_the_units(evidence, load, /*should_matter=*/true);
  return load.with_relief(workloads::bottleneck::arithmetic, std::move(*found));
}

}  // namespace cotenant::analysis::rules
