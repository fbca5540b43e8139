#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "analysis/report/printers/printers.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

// The policy stops the page from running or fetching anything, whatever is in it.
constexpr std::string_view html_opening = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 1120px; margin: 2.5rem auto; padding: 0 1.5rem; overflow-wrap: anywhere }
h1 { font-size: 1.8rem; line-height: 1.2; margin: 0 0 .6rem }
h2.study { font-size: 1.5rem; line-height: 1.25; margin-top: 3.5rem; padding-top: 1rem; border: 0; border-top: 3px solid #1c2430 }
h2, h3 { font-size: 1.15rem; margin: 2.2rem 0 .7rem; padding-bottom: .25rem; border-bottom: 1px solid #d9dee5 }
p, ul { max-width: 60rem; margin: .5rem 0 }
ul { padding-left: 1.2rem }
li { margin: .3rem 0 }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1.2rem; margin: 1rem 0; padding: .8rem 1rem; background: #f4f6f9; border-radius: 6px; font-size: .9rem }
dt { color: #5a6675 }
dd { margin: 0 }
dl.lead { font-size: 1rem; row-gap: .45rem; border-left: 4px solid #0072b2 }
dl.lead dt { color: inherit; font-weight: 600 }
.verdict { font-size: 1.25rem; font-weight: 600; margin-bottom: 1.2rem }
details { margin-top: 2rem }
summary { cursor: pointer; font-weight: 600; padding: .6rem 1rem; background: #f4f6f9; border-radius: 6px }
pre { padding: .8rem 1rem; background: #1c2430; color: #eef2f7; border-radius: 6px; white-space: pre-wrap }
.table { container-type: inline-size; overflow-x: auto; overflow-wrap: normal; margin: 1.4rem 0 .4rem }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; border-block: 2px solid #1c2430 }
caption { text-align: left; font-weight: 600; padding-bottom: .4rem }
th, td { padding: .25rem .5rem; text-align: left }
td.number { white-space: nowrap }
th { font-weight: 600 }
thead { border-bottom: 1px solid #1c2430 }
th.group { text-align: center; border-bottom: 1px solid #aab3bf; border-inline: 8px solid #fff }
tbody tr:nth-child(even) { background: #f4f6f9 }
tr.total { font-weight: 600; border-top: 1px solid #1c2430 }
.number { text-align: right }
.note { font-size: .82rem; color: #5a6675; margin: .1rem 0 }
.gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)); gap: 1.5rem 2rem; margin: 2rem 0; align-items: end }
figure { margin: 0; break-inside: avoid }
figure svg { width: 100%; height: auto }
figcaption { font-size: .85rem; color: #5a6675; text-align: center }
@media (max-width: 600px) { body { margin-top: 1.2rem; padding: 0 .8rem } h1 { font-size: 1.4rem } dl { display: block } dd { margin-bottom: .4rem } }
@media print { html, body { font-size: 11px } body { margin: 0; padding: 0 } .table { overflow: visible; width: auto; break-inside: avoid } th, td { padding: .15rem .4rem } .gallery { grid-template-columns: 1fr 1fr } }
)";

/// Shows each row of the tables that `selector` finds as a card, below a width in pixels.
std::string card_style(std::string_view selector, int below) {
  return fmt::format(
      "@media screen {{ @container (max-width: {1}px) {{ {0} :is(table, tbody, caption) {{ "
      "display: block }} {0} thead {{ display: none }} "
      "{0} tr {{ display: grid; grid-template-columns: repeat(auto-fill, minmax(7rem, 1fr)) }} "
      "{0} td {{ text-align: left; white-space: normal; overflow-wrap: anywhere }} {0} td:empty {{ "
      "display: none }} "
      "{0} td::before {{ content: attr(data-label); display: block; font-size: .75rem; color: "
      "#5a6675 }} }} }}\n",
      selector, below);
}

std::string element(std::string_view tag, const std::string& plain,
                    std::string_view attributes = "") {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, attributes, markup_text(plain));
}

/// A table that is too wide for a window is shown there as a card for each row. The class says how
/// much room it needs, in characters, once its text is wrapped.
std::string_view width_class(const table& grid) {
  constexpr std::size_t padding = 2;
  std::size_t width = 0;
  for (std::size_t i = 0; i < grid.columns.size(); ++i) {
    std::size_t widest = 0;
    const auto fit = [&](const std::string& text, bool wraps) {
      for (const std::string& piece : wraps ? split(text, ' ') : std::vector{text}) {
        widest = std::max(widest, piece.size());
      }
    };
    fit(grid.columns[i].heading, true);
    for (const auto& cells : grid.rows) {
      fit(cells[i], !grid.columns[i].numeric);
    }
    width += widest + padding;
  }
  for (const auto& [most, name] : {std::pair{42U, ""}, {84U, " medium"}, {140U, " wide"}}) {
    if (width <= most) {
      return name;
    }
  }
  return " widest";
}

struct html_printer {
  bool has_studies = false;

  std::string operator()(const study_heading& each) const {
    return element("h2", each.text, " class=\"study\"");
  }
  std::string operator()(const heading& each) const {
    return element(has_studies ? "h3" : "h2", each.text);
  }
  std::string operator()(const fold& each) const {
    return (each.is_open ? "<details open>" : "<details>") + element("summary", each.summary);
  }
  std::string operator()(const fold_end& /*each*/) const { return "</details>"; }
  std::string operator()(const paragraph& each) const { return element("p", each.text); }
  std::string operator()(const command_line& each) const { return element("pre", each.text); }

  std::string operator()(const gallery& charts) const {
    std::string text = "<div class=\"gallery\">\n";
    for (const auto& picture : charts.pictures) {
      text += fmt::format("<figure>{}{}</figure>\n", picture.svg,
                          element("figcaption", picture.caption));
    }
    return text + "</div>";
  }

  std::string operator()(const bullet_list& list) const {
    std::string text = "<ul>\n";
    for (const auto& item : list.items) {
      text += element("li", item) + '\n';
    }
    return text + "</ul>";
  }

  std::string operator()(const fact_list& facts) const {
    std::string text = facts.is_prominent ? "<dl class=\"lead\">\n" : "<dl>\n";
    for (const auto& [name, value] : facts.items) {
      text += element("dt", name) + element("dd", value) + '\n';
    }
    return text + "</dl>";
  }

  std::string operator()(const table& grid) const {
    const auto alignment = [&](std::size_t i) {
      return grid.columns[i].numeric ? " class=\"number\"" : "";
    };
    const auto label = [&](std::size_t i) {
      const column& each = grid.columns[i];
      return fmt::format(
          " data-label=\"{}\"",
          markup_text(each.banner.empty() ? each.heading : each.banner + ": " + each.heading));
    };
    std::string text = fmt::format("<div class=\"table{}\"><table>", width_class(grid)) +
                       (grid.caption.empty() ? "" : element("caption", grid.caption)) +
                       "\n<thead><tr>";
    for (const auto& [name, span] : grid.banners()) {
      text +=
          element("th", name,
                  fmt::format(" colspan=\"{}\"{}", span, name.empty() ? "" : " class=\"group\""));
    }
    if (!grid.banners().empty()) {
      text += "</tr>\n<tr>";
    }
    for (std::size_t i = 0; i < grid.columns.size(); ++i) {
      text += element("th", grid.columns[i].heading, alignment(i));
    }
    text += "</tr></thead>\n<tbody>\n";
    for (const auto& cells : grid.rows) {
      text +=
          grid.last_row_is_total && &cells == &grid.rows.back() ? "<tr class=\"total\">" : "<tr>";
      for (std::size_t i = 0; i < cells.size(); ++i) {
        text += element("td", cells[i], alignment(i) + label(i));
      }
      text += "</tr>\n";
    }
    text += "</tbody></table></div>";
    for (const auto& note : grid.notes) {
      text += '\n' + element("p", note, " class=\"note\"");
    }
    return text;
  }
};

}  // namespace

std::string markup_text(const std::string& plain) {
  std::string text = boost::replace_all_copy(printable(plain), "&", "&amp;");
  boost::replace_all(text, "<", "&lt;");
  boost::replace_all(text, ">", "&gt;");
  boost::replace_all(text, "\"", "&quot;");
  return text;
}

std::string to_html(const document& content) {
  const bool has_verdict = !content.verdict.empty();
  std::string text = fmt::format(
      "{}{}</style>\n{}\n</head>\n<body>\n{}{}\n", html_opening,
      card_style(".medium", 700) + card_style(".wide", 1100) + card_style(".widest", 9999),
      element("title", has_verdict ? content.verdict : content.title),
      has_verdict ? element("p", content.verdict, " class=\"verdict\"") : "",
      element("h1", content.title));
  const html_printer printer{content.has_studies()};
  for (const block& each : content.blocks) {
    text += std::visit(printer, each) + '\n';
  }
  return text + "</body>\n</html>\n";
}

}  // namespace cotenant::analysis
