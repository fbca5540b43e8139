#include <algorithm>

#include <fmt/format.h>

#include "analysis/causes/rules/rules.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis::rules {
namespace {

/// Under time slicing one worker's units work at a time; otherwise all workers' do.
double units_at_work(const device_evidence& evidence) {
  double units = 0;
  for (const tenant_evidence& load : evidence.loads) {
    const double own = load.worker->cus.granted;
    const auto masks = static_cast<int>(load.settings.cu_masks.size());
    units = evidence.time_sliced()
                ? std::max(units, own)
                : units + (own * (masks > 0 ? std::min(masks, load.workers) : load.workers));
  }
  return std::clamp<double>(units, 1, evidence.device->units);
}

}  // namespace

std::optional<finding> link_saturated(const device_evidence& evidence) {
  const auto& load = evidence.heaviest(&workloads::query_demand::upload_bytes);
  // A workload that declares no pattern still crosses the link at the same rates.
  const auto times =
      workloads::stage_times_of(load.demand, load.pattern.value_or(workloads::issue_pattern{}),
                                *evidence.device, evidence.ceilings, load.worker->cus.granted);
  // On the host, mapped memory is just memory.
  if (!times || times->link == 0 ||
      (evidence.on_host() && load.pattern && !load.pattern->makes_copies())) {
    return std::nullopt;
  }
  const double moved = (evidence.demand(&workloads::query_demand::upload_bytes) +
                        evidence.demand(&workloads::query_demand::download_bytes)) /
                       1e9;
  const double ceiling = load.demand.link_bytes() / 1e9 / times->link;
  return load.with_relief(
      workloads::bottleneck::link,
      {.kind = finding_kind::link_saturated,
       .share = moved / ceiling,
       .statement = fmt::format(
           "{} {} GB/s, {} of the {} GB/s that large copies reach{}.",
           evidence.on_host() ? "Copies move" : "The link carries", rounded_text(moved),
           percent_text(moved / ceiling), rounded_text(ceiling),
           evidence.on_host() && moved > 1.1 * ceiling ? "; caches supply the excess" : ""),
       .evidence = {{"gb_per_s", moved}, {"ceiling_gb_per_s", ceiling}},
       .advice = moved < full_share * ceiling ? ""
                                              : "More workers or streams only add latency: move "
                                                "fewer bytes, or keep them on the device."});
}

std::optional<finding> memory_saturated(const device_evidence& evidence) {
  if (!evidence.ceilings.memory_gb_per_s) {
    return std::nullopt;
  }
  const auto& load = evidence.heaviest(&workloads::query_demand::kernel_bytes);
  if (load.pattern && load.pattern->memory == workloads::memory_kind::mapped &&
      !evidence.on_host()) {
    return std::nullopt;
  }
  const double moved = evidence.demand(&workloads::query_demand::kernel_bytes) / 1e9;
  const double ceiling = *evidence.ceilings.memory_gb_per_s;
  return load.with_relief(
      workloads::bottleneck::device_memory,
      {.kind = finding_kind::memory_saturated,
       .share = moved / ceiling,
       .statement = fmt::format(
           "Kernels read and write {} GB/s, {} of the {} GB/s of a large copy in device memory{}.",
           rounded_text(moved), percent_text(moved / ceiling), rounded_text(ceiling),
           moved > 1.1 * ceiling ? "; caches supply the excess" : ""),
       .evidence = {{"gb_per_s", moved}, {"ceiling_gb_per_s", ceiling}},
       .advice =
           "Sharing cannot add throughput: touch fewer bytes, for instance by fusing kernels."});
}

std::optional<finding> compute_saturated(const device_evidence& evidence) {
  if (!evidence.ceilings.multiply_adds_per_s) {
    return std::nullopt;
  }
  const auto& load = evidence.heaviest(&workloads::query_demand::operations);
  const double units = units_at_work(evidence);
  const double done = evidence.demand(&workloads::query_demand::operations);
  const double ceiling = *evidence.ceilings.multiply_adds_per_s * units / evidence.device->units;
  return load.with_relief(
      workloads::bottleneck::arithmetic,
      {.kind = finding_kind::compute_saturated,
       .share = done / ceiling,
       .statement =
           fmt::format("Kernels do {} billion multiply-adds a second, {} of what {} units can.",
                       rounded_text(done / 1e9), percent_text(done / ceiling), units),
       .evidence = {{"multiply_adds_per_s", done},
                    {"ceiling_multiply_adds_per_s", ceiling},
                    {"units", units}},
       .advice =
           units < evidence.device->units
               ? "Give the workers more units."
               : "Sharing cannot add throughput: it takes less arithmetic or another device."});
}

}  // namespace cotenant::analysis::rules
