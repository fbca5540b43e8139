#include <algorithm>

#include <fmt/format.h>

#include "analysis/causes/rules.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis::rules {
namespace {

// Halving the load on what binds would double QPS, were nothing else to bind soon after.
constexpr double gain_from_half_the_load = 1.25;

remedy half_the_size(const model::settings& settings) {
  return {{{"size", std::to_string(settings.size / 2)}}, gain_from_half_the_load};
}

/// Under time slicing one worker's units work at a time; otherwise all workers' do.
double units_at_work(const device_evidence& evidence) {
  double units = 0;
  for (const tenant_evidence& load : evidence.loads) {
    const double own = load.worker->cus.granted;
    const auto masks = static_cast<int>(load.settings->cu_masks.size());
    units = evidence.time_sliced()
                ? std::max(units, own)
                : units + (own * (masks > 0 ? std::min(masks, load.workers) : load.workers));
  }
  return std::clamp<double>(units, 1, evidence.device->units);
}

}  // namespace

std::optional<finding> link_saturated(const device_evidence& evidence) {
  const auto& load = evidence.heaviest(&query_work::upload_bytes);
  const auto times = stage_times_of(evidence, load);
  // On the host, mapped memory is just memory.
  if (!times || times->link == 0 || (evidence.on_host() && !load.settings->makes_copies())) {
    return std::nullopt;
  }
  const double moved =
      (evidence.demand(&query_work::upload_bytes) + evidence.demand(&query_work::download_bytes)) /
      1e9;
  const double ceiling = load.work.link_bytes() / 1e9 / times->link;
  return finding{
      .kind = finding_kind::link_saturated,
      .share = moved / ceiling,
      .statement = fmt::format(
          "{} {} GB/s, {} of the {} GB/s that large copies reach{}.",
          evidence.on_host() ? "Copies move" : "The link carries", rounded_text(moved),
          percent_text(moved / ceiling), rounded_text(ceiling),
          evidence.on_host() && moved > 1.1 * ceiling ? "; caches supply the excess" : ""),
      .evidence = {{"gb_per_s", moved}, {"ceiling_gb_per_s", ceiling}},
      .advice =
          moved < full_share * ceiling
              ? "Fewer slices, or more in flight, may fill the rest; beyond that, move fewer bytes."
              : "More workers or streams only add latency: move fewer bytes, or keep them on the "
                "device.",
      .tenant = load.index,
      .remedies = {{{{"memory", "resident"}}, gain_from_half_the_load},
                   half_the_size(*load.settings)}};
}

std::optional<finding> memory_saturated(const device_evidence& evidence) {
  if (!evidence.ceilings.memory_gb_per_s) {
    return std::nullopt;
  }
  const auto& load = evidence.heaviest(&query_work::kernel_bytes);
  if (load.settings->memory == memory_kind::mapped && !evidence.on_host()) {
    return std::nullopt;
  }
  const double moved = evidence.demand(&query_work::kernel_bytes) / 1e9;
  const double ceiling = *evidence.ceilings.memory_gb_per_s;
  return finding{
      .kind = finding_kind::memory_saturated,
      .share = moved / ceiling,
      .statement = fmt::format(
          "Kernels read and write {} GB/s, {} of the {} GB/s of a large copy in device memory{}.",
          rounded_text(moved), percent_text(moved / ceiling), rounded_text(ceiling),
          moved > 1.1 * ceiling ? "; caches supply the excess" : ""),
      .evidence = {{"gb_per_s", moved}, {"ceiling_gb_per_s", ceiling}},
      .advice = "Sharing cannot add throughput: touch fewer bytes, for instance by fusing kernels.",
      .tenant = load.index,
      .remedies = {half_the_size(*load.settings)}};
}

std::optional<finding> compute_saturated(const device_evidence& evidence) {
  if (!evidence.ceilings.multiply_adds_per_s) {
    return std::nullopt;
  }
  const auto& load = evidence.heaviest(&query_work::operations);
  const double units = units_at_work(evidence);
  const double done = evidence.demand(&query_work::operations);
  const double ceiling = *evidence.ceilings.multiply_adds_per_s * units / evidence.device->units;
  return finding{
      .kind = finding_kind::compute_saturated,
      .share = done / ceiling,
      .statement =
          fmt::format("Kernels do {} billion multiply-adds a second, {} of what {} units can.",
                      rounded_text(done / 1e9), percent_text(done / ceiling), units),
      .evidence = {{"multiply_adds_per_s", done},
                   {"ceiling_multiply_adds_per_s", ceiling},
                   {"units", units}},
      .advice = units < evidence.device->units
                    ? "Give the workers more units."
                    : "Sharing cannot add throughput: it takes less arithmetic or another device.",
      .tenant = load.index,
      .remedies = {{{load.settings->workload == workload_kind::matmul
                         ? std::pair{"matrix", std::to_string(load.settings->matrix / 2)}
                         : std::pair{"intensity", std::to_string(load.settings->intensity / 2)}},
                    gain_from_half_the_load}}};
}

}  // namespace cotenant::analysis::rules
