#include "analysis/report/printers/plot_layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

// In characters, and in pixels.
constexpr std::size_t plot_columns = 58;
constexpr std::size_t label_columns = 24;
constexpr int line_height = 19;

std::string broken_into_lines(const std::string& label) {
  std::string text;
  std::size_t used = 0;
  for (const std::string& word : split(printable(label), ' ')) {
    const bool fits = used + 1 + word.size() <= label_columns;
    if (!text.empty()) {
      text += fits ? ' ' : '\n';
    }
    used = (fits ? used + 1 : 0) + word.size();
    text += shortened(word, plot_columns - 10);
  }
  return text;
}

void lay_flat(plot_layout& layout, const chart& drawn) {
  std::ptrdiff_t lines = 1;
  for (const auto& [x, label] : drawn.x.ticks) {
    lines = std::max(
        lines, 1 + std::ranges::count(
                       layout.x_ticks.emplace_back(x, broken_into_lines(label)).second, '\n'));
  }
  const auto bars = drawn.style == chart_style::bars ? std::ssize(drawn.data) : 1;
  const auto [first, last] = std::ranges::minmax(drawn.x.ticks);
  layout.lies_flat = true;
  layout.x_range = {.low = first.first - 0.6, .high = last.first + 0.6};
  layout.height =
      90 + static_cast<int>(std::ssize(drawn.x.ticks) *
                            (16 + std::max({lines * line_height, bars * 14, std::ptrdiff_t{28}})));
}

bool series_coincide(const chart& drawn) {
  std::map<double, std::vector<double>> heights;
  double highest = 0;
  for (const series& line : drawn.data) {
    for (const mark& each : line.marks) {
      heights[each.x].push_back(each.y);
      highest = std::max(highest, each.y);
    }
  }
  return std::ranges::any_of(heights, [&](auto& entry) {
    std::ranges::sort(entry.second);
    return std::ranges::adjacent_find(entry.second, [&](double low, double high) {
             return high - low < (drawn.y.logarithmic ? 0.1 * high : 0.02 * highest);
           }) != entry.second.end();
  });
}

void lay_upright(plot_layout& layout, const chart& drawn) {
  const auto along = [&](double x) { return drawn.x.logarithmic ? std::log(x) : x; };
  const auto back = [&](double place) { return drawn.x.logarithmic ? std::exp(place) : place; };
  auto ticks = drawn.x.ticks;
  std::ranges::sort(ticks);
  const double first = along(ticks.front().first);
  const double length = std::max(along(ticks.back().first) - first, 1e-9);
  const double room = length / (drawn.style == chart_style::curves ? 30 : 16);
  layout.x_range = {.low = back(first - room), .high = back(first + length + room)};
  double free_from = -HUGE_VAL;
  for (const auto& [x, label] : ticks) {
    const double middle = (along(x) - first) / length * (plot_columns - 8);
    if (const double half = (static_cast<double>(label.size()) + 1) / 2;
        middle - half >= free_from) {
      layout.x_ticks.emplace_back(x, printable(label));
      free_from = middle + half;
    }
  }
  if (drawn.style == chart_style::lines && series_coincide(drawn)) {
    layout.series_offset = std::min(length / 55, room / static_cast<double>(drawn.data.size()));
  }
}

}  // namespace

std::string key_text(const std::string& name) {
  return shortened(printable(name), plot_columns - 4);
}

std::string knee_text(double load) { return "highest load shown to hold, " + rounded_text(load); }

plot_layout layout_of(const chart& drawn) {
  constexpr std::size_t most_keyed = 16;
  plot_layout layout{.height = 340, .has_key = drawn.data.size() <= most_keyed};
  if (drawn.style == chart_style::bars || drawn.style == chart_style::stacked) {
    lay_flat(layout, drawn);
  } else if (!drawn.x.ticks.empty()) {
    lay_upright(layout, drawn);
  }

  std::vector<std::size_t> lengths;
  for (const series& each : drawn.data) {
    if (layout.has_key && !each.name.empty()) {
      lengths.push_back(key_text(each.name).size());
    }
  }
  for (const level& each : drawn.levels) {
    lengths.push_back(key_text(each.name).size());
  }
  if (drawn.knee) {
    lengths.push_back(knee_text(*drawn.knee).size());
  }
  if (!lengths.empty()) {
    layout.key_columns = std::max<std::size_t>(plot_columns / (std::ranges::max(lengths) + 6), 1);
    layout.height +=
        line_height * static_cast<int>(1 + ((lengths.size() - 1) / layout.key_columns));
  }
  return layout;
}

}  // namespace cotenant::analysis
