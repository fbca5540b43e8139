#include <algorithm>
#include <array>
#include <cctype>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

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
std::string gnuplot_text(const std::string& plain, bool break_at_commas = false) {
  std::string line = printable(plain);
  if (break_at_commas) {
    boost::replace_all(line, ", ", "\n");
  }
  // An escape that starts with 0 takes up to four digits, so with fewer it would swallow the next.
  std::string text = "\"";
  for (const char c : line) {
    const auto byte = static_cast<unsigned char>(c);
    text += byte >= 0x80 || c == ' ' || std::isalnum(byte) != 0 ? std::string(1, c)
                                                                : fmt::format("\\{:04o}", byte);
  }
  return text + '"';
}

std::string axis_commands(char name, const figure_axis& axis) {
  std::string text = fmt::format("set {}label {}\n", name, gnuplot_text(axis.label));
  if (axis.logarithmic) {
    text += fmt::format("set logscale {}\n", name);
  }
  if (axis.ticks.empty()) {
    return text;
  }
  std::vector<std::string> ticks;
  std::size_t longest = 0;
  std::size_t lines = 1;
  for (const auto& [at, label] : axis.ticks) {
    // A tick's label is also a format.
    ticks.push_back(
        fmt::format("{} {}", gnuplot_text(boost::replace_all_copy(label, "%", "%%"), true), at));
    lines = std::max(lines, split(label, ',').size());
    for (const auto& part : split(label, ',')) {
      longest = std::max(longest, part.size());
    }
  }
  if (name == 'x' && lines > 1 && longest * ticks.size() <= 70) {
    text += fmt::format("set bmargin {}\n", lines + 2);  // gnuplot leaves room for one
  }
  const bool crowded = name == 'x' && longest * ticks.size() > 70;
  return text + fmt::format("set {}tics ({}){}\n", name, joined(ticks, ", "),
                            crowded ? " rotate by 30 right" : "");
}

std::string range_commands(const figure& drawn) {
  if (drawn.style == figure_style::spans) {
    return fmt::format(
        "set yrange [{}:-0.4]\nset xrange [0:*] noextend\nset style fill solid 0.9 noborder\n",
        drawn.y.ticks.back().first - 0.6);
  }
  std::string text;
  if (drawn.style == figure_style::stacked) {
    text = "set yrange [0:100]\n";
  } else if (!drawn.y.logarithmic) {
    text = "set yrange [0:*]\nset offsets 0, 0, graph 0.05, 0\n";
  }
  if (drawn.x.ticks.empty()) {
    return text;
  }
  const auto [first, last] = std::ranges::minmax(drawn.x.ticks);
  if (drawn.x.logarithmic) {
    const double room = drawn.style == figure_style::curves ? 1 : 1.25;
    return text + fmt::format("set xrange [{}:{}]\n", first.first / room, last.first * room);
  }
  const double room = drawn.style == figure_style::lines && last.first > first.first
                          ? (last.first - first.first) / 20
                          : 0.6;
  return text + fmt::format("set xrange [{}:{}]\n", first.first - room, last.first + room);
}

std::string plot_clause(const figure& drawn, std::size_t index) {
  const auto count = static_cast<double>(drawn.data.size());
  const std::string colour = fmt::format("lc rgb '{}'", palette.at(index % palette.size()));
  const bool keyed = !drawn.data[index].name.empty() && drawn.data.size() <= 2 * palette.size();
  const std::string title = keyed ? "title " + gnuplot_text(drawn.data[index].name) : "notitle";
  // Later lines are thinner, so that one does not hide another that it coincides with.
  const double width = 3.2 - (2 * static_cast<double>(index) / std::max(count - 1, 1.0));
  switch (drawn.style) {
    case figure_style::lines:
      return fmt::format("$s{} using 1:2:3:4 with yerrorlines lw {} pt {} ps 0.6 {} {}", index,
                         width, point_shapes.at(index % point_shapes.size()), colour, title);
    case figure_style::curves:
      return fmt::format("$s{} using 1:2 with lines lw {} {} {}", index, width, colour, title);
    case figure_style::spans:
      return fmt::format("$s{} using 1:2:3:4:($2-0.35):($2+0.35) with boxxyerror {} {}", index,
                         colour, title);
    case figure_style::stacked:
      return fmt::format("$s{} using 1:2:($1-0.35):($1+0.35):3:4 with boxxyerror {} {}", index,
                         colour, title);
    default:
      const double shift = 0.7 * (((static_cast<double>(index) + 0.5) / count) - 0.5);
      return fmt::format(
          "$s{0} using ($1+{1}):2:({2}) with boxes {3} {4}, $s{0} using ($1+{1}):2:3:4 with "
          "yerrorbars pt 0 lc rgb '#1c2430' notitle",
          index, shift, 0.7 / count, colour, title);
  }
}

}  // namespace

std::string to_gnuplot(const figure& drawn, image_format format) {
  std::string text = "set encoding utf8\n";
  text += format == image_format::svg
              ? fmt::format(
                    "set terminal svg size 560,380 dynamic noenhanced font 'sans-serif,13' "
                    "background '#ffffff' name 'figure_{}'\n",
                    boost::replace_all_copy(drawn.name, "-", "_"))
              : "set terminal pdfcairo size 14cm,9.5cm noenhanced font 'sans-serif,12'\n";
  text +=
      "set border 3 lc rgb '#5a6675'\nset tics nomirror out textcolor rgb '#1c2430'\nunset "
      "mxtics\nset grid ytics lt 1 lc rgb '#e3e7ec'\n"
      "set key above horizontal left Left reverse samplen 2 noenhanced\nset style fill solid 0.85 "
      "border lc rgb '#ffffff'\nset format y '%g'\n";
  text += axis_commands('x', drawn.x) + axis_commands('y', drawn.y) + range_commands(drawn);
  std::vector<std::string> clauses;
  for (std::size_t index = 0; index < drawn.data.size(); ++index) {
    text += fmt::format("$s{} << END\n", index);
    for (const mark& each : drawn.data[index].marks) {
      // An interval that reaches below zero has no place on a logarithmic axis.
      const double low =
          drawn.y.logarithmic ? std::max(each.range.low, each.y / 10) : each.range.low;
      text += fmt::format("{} {} {} {}\n", each.x, each.y, low, each.range.high);
    }
    text += "END\n";
    clauses.push_back(plot_clause(drawn, index));
  }
  text += "plot " + joined(clauses, ", \\\n     ") + '\n';
  // The SVG terminal passes "&#x" on as a character reference, so its & is written as one too.
  return format == image_format::svg
             ? boost::replace_all_copy(text, R"(\0046\0043x)", R"(\0046\0043x26\0073\0043x)")
             : text;
}

}  // namespace cotenant::analysis
