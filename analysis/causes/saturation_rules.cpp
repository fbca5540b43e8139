#include <algorithm>

#include <fmt/format.h>

#include "analysis/causes/rules.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::rules {
namespace {

// Halving the load on what binds would double QPS, were nothing else to bind soon after.
constexpr double gain_from_half_the_load = 1.25;

remedy half_the_size(const settings& values) {
  return {{{"size", std::to_string(values.size / 2)}}, gain_from_half_the_load};
}

/// Under time slicing one worker's units work at a time; otherwise all workers' do.
double units_at_work(const situation& at) {
  double units = 0;
  for (const tenant_load& load : at.loads) {
    const double own = load.worker->cus.granted;
    const auto masks = static_cast<int>(load.values->cu_masks.size());
    units = at.time_sliced()
                ? std::max(units, own)
                : units + (own * (masks > 0 ? std::min(masks, load.workers) : load.workers));
  }
  return std::clamp<double>(units, 1, at.device->units);
}

}  // namespace

std::optional<finding> link_saturated(const situation& at) {
  const auto& load = at.heaviest(&query_work::upload_bytes);
  const auto times = stage_times_of(at, load);
  // On the host, mapped memory is just memory.
  if (!times || times->link == 0 || (at.on_host() && !load.values->makes_copies())) {
    return std::nullopt;
  }
  const double moved =
      (at.demand(&query_work::upload_bytes) + at.demand(&query_work::download_bytes)) / 1e9;
  const double ceiling = load.work.link_bytes() / 1e9 / times->link;
  return finding{
      .kind = finding_kind::link_saturated,
      .share = moved / ceiling,
      .statement =
          fmt::format("{} {} GB/s, {} of the {} GB/s that large copies reach{}.",
                      at.on_host() ? "Copies move" : "The link carries", rounded_text(moved),
                      percent_text(moved / ceiling), rounded_text(ceiling),
                      at.on_host() && moved > 1.1 * ceiling ? "; caches supply the excess" : ""),
      .evidence = {{"gb_per_s", moved}, {"ceiling_gb_per_s", ceiling}},
      .advice =
          moved < full_share * ceiling
              ? "Fewer slices, or more in flight, may fill the rest; beyond that, move fewer bytes."
              : "More workers or streams only add latency: move fewer bytes, or keep them on the "
                "device.",
      .tenant = load.index,
      .remedies = {{{{"memory", "resident"}}, gain_from_half_the_load},
                   half_the_size(*load.values)}};
}

std::optional<finding> memory_saturated(const situation& at) {
  if (!at.ceilings.memory_gb_per_s) {
    return std::nullopt;
  }
  const auto& load = at.heaviest(&query_work::kernel_bytes);
  if (load.values->memory == memory_kind::mapped && !at.on_host()) {
    return std::nullopt;
  }
  const double moved = at.demand(&query_work::kernel_bytes) / 1e9;
  const double ceiling = *at.ceilings.memory_gb_per_s;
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
      .remedies = {half_the_size(*load.values)}};
}

std::optional<finding> compute_saturated(const situation& at) {
  if (!at.ceilings.multiply_adds_per_s) {
    return std::nullopt;
  }
  const auto& load = at.heaviest(&query_work::operations);
  const double units = units_at_work(at);
  const double done = at.demand(&query_work::operations);
  const double ceiling = *at.ceilings.multiply_adds_per_s * units / at.device->units;
  return finding{
      .kind = finding_kind::compute_saturated,
      .share = done / ceiling,
      .statement =
          fmt::format("Kernels do {} billion multiply-adds a second, {} of what {} units can.",
                      rounded_text(done / 1e9), percent_text(done / ceiling), units),
      .evidence = {{"multiply_adds_per_s", done},
                   {"ceiling_multiply_adds_per_s", ceiling},
                   {"units", units}},
      .advice = units < at.device->units
                    ? "Give the workers more units."
                    : "Sharing cannot add throughput: it takes less arithmetic or another device.",
      .tenant = load.index,
      .remedies = {{{load.values->workload == workload_kind::matmul
                         ? std::pair{"matrix", std::to_string(load.values->matrix / 2)}
                         : std::pair{"intensity", std::to_string(load.values->intensity / 2)}},
                    gain_from_half_the_load}}};
}

}  // namespace cotenant::rules
