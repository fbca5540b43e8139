#include "model/support/text.hpp"

#include <algorithm>

#include "analysis/lists.hpp"
#include "analysis/report/printers/printers.hpp"

namespace cotenant::analysis {
namespace {

constexpr std::size_t line_width = 100;
constexpr std::string_view gutter = "  ";

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; }));
}

std::string padded(const std::string& text, std::size_t width, bool to_the_right) {
  const std::string space(width - std::min(width, width_of(text)), ' ');
  return to_the_right ? space + text : text + space;
}

std::string line_of(const std::vector<std::string>& cells) {
  std::string line = joined(cells, gutter);
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

std::string wrapped(const std::string& lead, const std::string& text) {
  std::string lines = lead;
  std::size_t used = width_of(lead);
  const std::size_t indent = used;
  for (const auto& word : split(printable(text), ' ')) {
    if (used > indent) {
      const bool fits = used + 1 + width_of(word) <= line_width;
      lines += fits ? " " : '\n' + std::string(indent, ' ');
      used = fits ? used + 1 : indent;
    }
    lines += word;
    used += width_of(word);
  }
  return lines + '\n';
}

struct text_printer {
  std::string operator()(const heading& each) const { return printable(each.text) + '\n'; }
  std::string operator()(const study_heading& each) const {
    const std::string title = printable(each.text);
    return title + '\n' + std::string(std::min(width_of(title), line_width), '=') + "\n\n";
  }
  std::string operator()(const paragraph& each) const { return wrapped("", each.text) + '\n'; }
  std::string operator()(const command_line& each) const {
    return "    " + printable(each.text) + "\n\n";
  }
  std::string operator()(const gallery& /*each*/) const { return ""; }
  std::string operator()(const fold& /*each*/) const { return ""; }
  std::string operator()(const fold_end& /*each*/) const { return ""; }

  std::string operator()(const bullet_list& list) const {
    std::string text;
    for (const auto& item : list.items) {
      text += wrapped("- ", item);
    }
    return text + '\n';
  }

  std::string operator()(const fact_list& facts) const {
    std::size_t width = 0;
    for (const auto& fact : facts.items) {
      width = std::max(width, width_of(fact.first) + gutter.size());
    }
    std::string text;
    for (const auto& [name, value] : facts.items) {
      text += wrapped(padded(printable(name), width, false), value);
    }
    return text.empty() ? text : text + '\n';
  }

  std::string operator()(const table& grid) const {
    std::vector<std::vector<std::string>> rows{mapped(grid.columns, &column::heading)};
    rows.insert(rows.end(), grid.rows.begin(), grid.rows.end());
    std::vector<std::size_t> widths(grid.columns.size());
    for (auto& cells : rows) {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        cells[i] = printable(cells[i]);
        widths[i] = std::max(widths[i], width_of(cells[i]));
      }
    }
    std::string text = grid.caption.empty() ? "" : printable(grid.caption) + '\n';
    text += banner_line(grid, widths);
    const auto rule = mapped(widths, [](std::size_t width) { return std::string(width, '-'); });
    for (std::size_t index = 0; index < rows.size(); ++index) {
      if (index == 1 || (grid.last_row_is_total && index + 1 == rows.size())) {
        text += line_of(rule);
      }
      for (std::size_t i = 0; i < widths.size(); ++i) {
        rows[index][i] = padded(rows[index][i], widths[i], grid.columns[i].numeric);
      }
      text += line_of(rows[index]);
    }
    for (const auto& note : grid.notes) {
      text += wrapped("", note);
    }
    return text + '\n';
  }

  /// Widens the columns under a heading that is wider than they are.
  static std::string banner_line(const table& grid, std::vector<std::size_t>& widths) {
    std::vector<std::string> cells;
    for (std::size_t first = 0; const auto& [name, span] : grid.banners()) {
      std::size_t width = gutter.size() * (span - 1);
      for (std::size_t i = first; i < first + span; ++i) {
        width += widths[i];
      }
      const std::string shown = printable(name);
      widths[first] += width_of(shown) - std::min(width, width_of(shown));
      cells.push_back(padded(shown, width, span == 1));
      first += span;
    }
    return cells.empty() ? "" : line_of(cells);
  }
};

}  // namespace

std::string to_text(const document& content) {
  std::string text;
  for (const std::string& line : {content.verdict, content.title}) {
    text += line.empty() ? "" : printable(line) + "\n\n";
  }
  for (const block& each : content.blocks) {
    text += std::visit(text_printer{}, each);
  }
  if (text.ends_with("\n\n")) {
    text.pop_back();
  }
  return text;
}

}  // namespace cotenant::analysis
