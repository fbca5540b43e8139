#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "analysis/report/printers/plot_layout.hpp"
#include "analysis/report/printers/printers.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

// Okabe and Ito's colours, which stay apart for colour-blind readers.
constexpr auto palette =
    names("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#b8a800");
constexpr std::array point_shapes{7, 5, 9, 13, 11, 15, 6, 4};

/// A string literal in which only letters and digits stand for themselves: gnuplot runs what is
/// between back quotes, even inside a string, before it reads escapes.
std::string gnuplot_text(const std::string& line) {
  std::string text = "\"";
  bool escaped = false;
  for (const char c : line) {
    const auto byte = static_cast<unsigned char>(c);
    // A digit after an escape is escaped too: gnuplot 5 would read it as a fourth digit of that.
    escaped =
        std::isdigit(byte) != 0 ? escaped : byte < 0x80 && c != ' ' && std::isalpha(byte) == 0;
    text += escaped ? fmt::format("\\{:03o}", byte) : std::string(1, c);
  }
  // gnuplot 6 draws \U+0041 as A, so there the backslash is itself written in that way.
  boost::replace_all(text, R"(\134U\053)",
                     R"x(".(GPVAL_VERSION < 6 ? "\134" : "\134U+005C")."U\053)x");
  return text + '"';
}

std::string axis_commands(char name, const chart_axis& axis,
                          const std::vector<std::pair<double, std::string>>& shown) {
  std::string text = axis.label.empty() ? ""
                                        : fmt::format("set {}label {}\n", name,
                                                      gnuplot_text(printable(axis.label)));
  text += fmt::format("unset m{}tics\n", name);
  if (axis.logarithmic) {
    text += fmt::format("set logscale {}\n", name);
  }
  if (shown.empty()) {
    return text + fmt::format("set format {} '%.10g'\n", name);
  }
  std::vector<std::string> ticks;
  ticks.reserve(shown.size());
  for (const auto& [at, label] : shown) {
    // A tick's label is also a format.
    ticks.push_back(
        fmt::format("{} {}", gnuplot_text(boost::replace_all_copy(label, "%", "%%")), at));
  }
  return text + fmt::format("set {}tics ({})\n", name, joined(ticks, ", "));
}

/// An interval far wider than the figures is cut off, or it would flatten them.
interval value_range(const chart& drawn) {
  const interval values = extent_of(drawn);
  double highest_end = 0;
  for (const series& line : drawn.data) {
    for (const mark& each : line.marks) {
      highest_end = std::max(highest_end, each.range.high);
    }
  }

  const double top = std::clamp(highest_end, values.high, 2 * values.high);
  if (drawn.y.logarithmic) {
    return {.low = std::pow(10, std::floor(std::log10(values.low / 1.1))),
            .high = top * std::pow(top / values.low, 0.12)};
  }
  return {.low = 0,
          .high = drawn.style == chart_style::stacked ? std::max(std::round(highest_end), 100.0)
                                                      : std::max(1.12 * top, 1e-9)};
}

/// A round step that leaves at most five gaps, since flat bars have little room for their numbers.
double tick_step(double highest) {
  const double power = std::pow(10, std::floor(std::log10(highest / 5)));
  for (const double factor : {1, 2, 5}) {
    if (highest <= 5 * factor * power) {
      return factor * power;
    }
  }
  return 10 * power;
}

std::string frame_commands(const chart& drawn, const plot_layout& layout) {
  if (drawn.style == chart_style::spans) {
    return axis_commands('x', drawn.x, {}) + axis_commands('y', drawn.y, drawn.y.ticks) +
           fmt::format(
               "set yrange [{}:-0.4]\nset xrange [0:*] noextend\nset style fill solid 0.9 "
               "noborder\n",
               drawn.y.ticks.back().first - 0.6);
  }
  const interval values = value_range(drawn);
  const interval places = layout.x_range;
  if (layout.lies_flat) {
    return axis_commands('x', drawn.y, {}) + axis_commands('y', {}, layout.x_ticks) +
           fmt::format(
               "set xrange [0:{}]\nset yrange [{}:{}]\nset xtics {}\nset grid xtics lt 1 lc rgb "
               "'#e3e7ec'\nset rmargin 4\n",
               values.high, places.high, places.low, tick_step(values.high));
  }
  return axis_commands('x', drawn.x, layout.x_ticks) + axis_commands('y', drawn.y, {}) +
         fmt::format(
             "set xrange [{}:{}]\nset yrange [{}:{}]\nset grid ytics lt 1 lc rgb '#e3e7ec'\nset "
             "rmargin 3\n",
             places.low, places.high, values.low, values.high);
}

/// Where a series' marks go along the x axis, as a gnuplot expression.
std::string place_of_series(const chart& drawn, const plot_layout& layout, std::size_t index) {
  const auto count = static_cast<double>(drawn.data.size());
  const double step = drawn.style == chart_style::bars ? 0.7 / count : layout.series_offset;
  const double shift = step * (static_cast<double>(index) - ((count - 1) / 2));
  return drawn.x.logarithmic ? fmt::format("$1*{}", std::exp(shift)) : fmt::format("$1+{}", shift);
}

std::string plot_clause(const chart& drawn, const plot_layout& layout, std::size_t index) {
  const auto count = static_cast<double>(drawn.data.size());
  const std::string colour = fmt::format("lc rgb '{}'", palette.at(index % palette.size()));
  const std::string& name = drawn.data[index].name;
  const std::string look =
      colour +
      (layout.has_key && !name.empty() ? " title " + gnuplot_text(key_text(name)) : " notitle");
  const std::string x = place_of_series(drawn, layout, index);
  // Later lines are thinner, so that one does not hide another that it coincides with.
  const double width = count > 1 ? 3.6 - (2.4 * static_cast<double>(index) / (count - 1)) : 2.4;
  const interval values = value_range(drawn);
  const bool has_bounds = std::ranges::any_of(drawn.data[index].marks, &mark::is_lower_bound);
  const auto arrows = [&](const std::string& columns) {
    return has_bounds ? fmt::format(
                            ", $s{} using {} with vectors filled size screen 0.015,25 fixed lw 1.5 "
                            "{} notitle",
                            index, columns, colour)
                      : "";
  };
  switch (drawn.style) {
    case chart_style::lines:
      return fmt::format(
                 "$s{0} using ({1}):2:3:4 with yerrorbars lw 1.2 ps 0 {2} notitle, $s{0} using "
                 "({1}):2 with linespoints lw {3} pt {4} ps 0.7 {5}",
                 index, x, colour, width, point_shapes.at(index % point_shapes.size()), look) +
             arrows(fmt::format(
                 "({}):($5 > 0 ? $2 : NaN):(0):({})", x,
                 drawn.y.logarithmic
                     ? fmt::format("$2*{}", std::pow(values.high / values.low, 0.08) - 1)
                     : fmt::format("{}", 0.09 * values.high)));
    case chart_style::curves:
      return fmt::format("$s{} using 1:2 with lines lw {} {}", index, 1.3 * width, look);
    case chart_style::spans:
      return fmt::format("$s{} using 1:2:3:4:($2-0.35):($2+0.35) with boxxyerror {}", index, look);
    case chart_style::stacked:
      return fmt::format("$s{} using 2:1:3:4:($1-0.35):($1+0.35) with boxxyerror {}", index, look);
    default:
      return fmt::format(
                 "$s{0} using 2:({1}):(0):2:({1}-{2}):({1}+{2}) with boxxyerror {3}, $s{0} using "
                 "2:($3 < $4 ? {1} : NaN):3:4 with xerrorbars ps 0 lc rgb '#1c2430' notitle",
                 index, x, 0.35 / count, look) +
             arrows(fmt::format("($5 > 0 ? $2 : NaN):({}):({}):(0)", x, 0.09 * values.high));
  }
}

}  // namespace

std::string to_gnuplot(const chart& drawn, image_format format) {
  const plot_layout layout = layout_of(drawn);
  std::string text = "set encoding utf8\n";
  text +=
      format == image_format::svg
          ? fmt::format(
                "set terminal svg size {},{} dynamic noenhanced font 'sans-serif,13' background "
                "'#ffffff' name 'figure_{}'\n",
                plot_layout::width, layout.height, boost::replace_all_copy(drawn.name, "-", "_"))
          : fmt::format("set terminal pdfcairo size 14cm,{}cm noenhanced font 'sans-serif,12'\n",
                        14.0 * layout.height / plot_layout::width);
  text += fmt::format(
      "set border 3 lc rgb '#5a6675'\nset tics nomirror out textcolor rgb '#1c2430'\nset key "
      "tmargin right horizontal maxcols {} Left reverse samplen 2 noenhanced\nset style fill solid "
      "0.85 border lc rgb '#ffffff'\n",
      layout.key_columns);
  text += "set pointintervalbox 0\n";  // or gnuplot 6 blanks the middle of each error bar
  text += frame_commands(drawn, layout);

  std::vector<std::string> clauses;
  const interval values = value_range(drawn);
  for (std::size_t index = 0; index < drawn.data.size(); ++index) {
    text += fmt::format("$s{} << END\n", index);
    for (const mark& each : drawn.data[index].marks) {
      const double low =
          drawn.style == chart_style::spans ? each.range.low : std::max(each.range.low, values.low);
      text += fmt::format("{} {} {} {} {:d}\n", each.x, each.y, low, each.range.high,
                          each.is_lower_bound);
    }
    text += "END\n";
    clauses.push_back(plot_clause(drawn, layout, index));
  }
  for (std::size_t index = 0; index < drawn.levels.size(); ++index) {
    const level& each = drawn.levels[index];
    text += fmt::format("$l{0} << END\n{1} {3}\n{2} {3}\nEND\n", index, layout.x_range.low,
                        layout.x_range.high, each.y);
    clauses.push_back(fmt::format(
        "$l{} using {} with lines lw 1.5 dt ({},5) lc rgb '#1c2430' title {}", index,
        layout.lies_flat ? "2:1" : "1:2", 10 - (4 * index), gnuplot_text(key_text(each.name))));
  }
  if (drawn.knee) {
    text += fmt::format("$k << END\n{0} {1}\n{0} {2}\nEND\n", *drawn.knee, values.low, values.high);
    clauses.push_back("$k using 1:2 with lines lw 2 dt (2,4) lc rgb '#d55e00' title " +
                      gnuplot_text(knee_text(*drawn.knee)));
  }
  text += "plot " + joined(clauses, ", \\\n     ") + '\n';
  // The SVG terminal passes "&#x" on as a character reference, so its & is written as one too.
  return format == image_format::svg
             ? boost::replace_all_copy(text, R"(\046\043x)", R"(\046\043x26\073\043x)")
             : text;
}

}  // namespace cotenant::analysis
