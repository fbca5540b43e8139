#include <fmt/format.h>

#include "analysis/report/charts/kinds.hpp"

namespace cotenant::analysis {
namespace {

/// A row for each tenant, whose band begins where that of the last tenant on its GPU ends.
template <class Part>
chart filling_chart(chart result, const analysis::report& report, const placement_outcome& outcome,
                    Part part_of) {
  constexpr std::size_t most_rows = 32;
  result.style = chart_style::stacked;
  double total = 0;
  for (const gpu_outcome& gpu : outcome.gpus) {
    if (!result.data.empty() && result.x.ticks.size() + gpu.tenants.size() > most_rows) {
      result.caption += fmt::format(", for {} of {} GPUs", result.data.size(), outcome.gpus.size());
      break;
    }
    series& bands = result.data.emplace_back(series{.name = fmt::format("GPU {}", gpu.number)});
    double below = 0;
    for (std::size_t index = 0; const tenant& each : report.points[gpu.point].scenario().tenants) {
      const auto row = static_cast<double>(result.x.ticks.size());
      const double percent = 100 * part_of(gpu, index++);
      result.x.ticks.emplace_back(row, fmt::format("{}: {}", bands.name, each.name));
      bands.marks.push_back({.x = row, .y = percent, .range = {below, below + percent}});
      below += percent;
    }
    total += below;
  }
  return total > 0 ? result : chart{};
}

}  // namespace

std::vector<chart> gpu_charts(const analysis::report& report, const placement_outcome& outcome) {
  const auto load = [](const gpu_outcome& gpu, std::size_t tenant) {
    return gpu.tenants[tenant].load;
  };
  const auto memory = [&](const gpu_outcome& gpu, std::size_t tenant) {
    const point_summary& summary = report.points[gpu.point];
    const device_info* const card = summary.machine->device_of(summary.settings(tenant));
    return card != nullptr && card->memory_bytes > 0
               ? static_cast<double>(summary.tenants[tenant].device_memory_bytes.value_or(0)) /
                     static_cast<double>(card->memory_bytes)
               : 0;
  };
  std::vector all{
      filling_chart({.name = "load",
                     .caption = "Each GPU's tenants and their load, from their profiles",
                     .y = {.label = "load on the GPU (%)"}},
                    report, outcome, load),
      filling_chart({.name = "memory",
                     .caption = "Each GPU's tenants and their peak memory, from their profiles",
                     .y = {.label = "memory of the GPU (%)"}},
                    report, outcome, memory)};
  std::erase_if(all, [](const chart& each) { return each.data.empty(); });
  return all;
}

}  // namespace cotenant::analysis
