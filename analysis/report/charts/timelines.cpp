#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/charts/kinds.hpp"

namespace cotenant::analysis {

chart timeline_chart(const timeline& recorded, const occupancy& used, int workers,
                     const std::string& where) {
  constexpr std::size_t most_rows = 16;
  // About three queries of each worker.
  constexpr std::size_t most_operations = 600;
  auto starts = mapped(recorded.activities, &activity::start_ns);
  std::ranges::sort(starts);
  const std::int64_t legible_ns =
      starts.size() > most_operations ? starts[most_operations] : recorded.length_ns;
  const double query_us = used.measured_us.value_or(HUGE_VAL);
  const double shown_us =
      std::min(3 * query_us * workers * used.in_flight, static_cast<double>(legible_ns) / 1e3);
  chart result{.name = "timeline",
               .caption = caption_at(recorded.exact ? "Timeline of each stream"
                                                    : "Timeline of each stream, waiting included",
                                     where),
               .style = chart_style::spans,
               .x = {.label = "µs"}};
  std::map<std::pair<int, int>, double> rows;
  for (const activity& each : recorded.activities) {
    rows[{each.worker, each.stream}] = 0;
  }
  if (rows.size() > most_rows) {
    result.caption += fmt::format(" (the first {} of {} streams)", most_rows, rows.size());
  }
  for (auto& [place, y] : rows) {
    if (result.y.ticks.size() == most_rows) {
      break;
    }
    y = -1 - static_cast<double>(result.y.ticks.size());
    result.y.ticks.emplace_back(y, fmt::format("worker {} s{}", place.first, place.second));
  }
  for (const auto name : names_of(engine{})) {
    result.data.push_back({.name = std::string{name}});
  }
  for (const activity& each : recorded.activities) {
    const interval span{.low = static_cast<double>(each.start_ns) / 1e3,
                        .high = std::min(static_cast<double>(each.end_ns) / 1e3, shown_us)};
    const double y = rows[{each.worker, each.stream}];
    if (y < 0 && span.low < shown_us) {
      result.data[static_cast<std::size_t>(each.engine)].marks.push_back(
          {.x = span.low, .y = y, .range = span});
    }
  }
  std::erase_if(result.data, [](const series& each) { return each.marks.empty(); });
  return result;
}

}  // namespace cotenant::analysis
