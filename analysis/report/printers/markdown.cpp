#include <cctype>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/printers/printers.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

std::string markdown_text(const std::string& plain) {
  const std::string line = printable(plain);
  std::string text;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    // Renderers turn bare web and mail addresses into links too.
    const bool in_address =
        c == '@' || line.compare(i, 3, "://") == 0 || (c == '.' && text.ends_with("www"));
    if (c == '<' || c == '>' || c == '&') {
      text += c == '&' ? "&amp;" : fmt::format("&{}t;", c == '<' ? 'l' : 'g');
      continue;
    }
    if (in_address || std::string_view{"\\`*_[]|#~$"}.find(c) != std::string_view::npos) {
      text += '\\';
    }
    text += c;
  }
  return text;
}

/// At the start of a block, more characters have a meaning.
std::string markdown_block(const std::string& plain) {
  std::string text = markdown_text(std::string{trimmed(plain)});
  const auto first = text.find_first_not_of("0123456789");
  const std::string_view marks = first == 0 ? "-+=" : ".)";
  if (first != std::string::npos && marks.find(text[first]) != std::string_view::npos) {
    text.insert(first, "\\");
  }
  return text;
}

std::string link_target(const std::string& path) {
  std::string text;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    text += std::isalnum(byte) != 0 || std::string_view{"/.-_"}.find(c) != std::string_view::npos
                ? std::string(1, c)
                : fmt::format("%{:02X}", byte);
  }
  return text;
}

std::string markdown_row(const std::vector<std::string>& cells) {
  return "| " + joined(mapped(cells, markdown_text), " | ") + " |\n";
}

struct markdown_printer {
  bool has_studies = false;

  std::string operator()(const study_heading& each) const {
    return "## " + markdown_text(each.text) + '\n';
  }
  std::string operator()(const heading& each) const {
    return (has_studies ? "### " : "## ") + markdown_text(each.text) + '\n';
  }
  std::string operator()(const fold& each) const {
    return fmt::format("<details{}><summary>{}</summary>\n", each.is_open ? " open" : "",
                       markup_text(each.summary));
  }
  std::string operator()(const fold_end& /*each*/) const { return "</details>\n"; }
  std::string operator()(const paragraph& each) const { return markdown_block(each.text) + '\n'; }
  std::string operator()(const command_line& each) const {
    // Indented code would continue a list. A fence must be longer than any in the text.
    std::string fence = "```";
    while (each.text.find(fence) != std::string::npos) {
      fence += '`';
    }
    return fmt::format("{0}\n{1}\n{0}\n", fence, printable(each.text));
  }
  std::string operator()(const gallery& charts) const {
    const auto parts = mapped(charts.pictures, [](const gallery::picture& each) {
      return fmt::format("![{0}]({1}.svg)\n\n*{0}*\n", markdown_text(each.caption),
                         link_target(each.path));
    });
    return joined(parts, "\n");
  }

  std::string operator()(const bullet_list& list) const {
    std::string text;
    for (const auto& item : list.items) {
      text += "- " + markdown_block(item) + '\n';
    }
    return text;
  }

  std::string operator()(const fact_list& facts) const {
    std::string text;
    for (const auto& [name, value] : facts.items) {
      text += name.empty()
                  ? "  " + markdown_block(value) + '\n'
                  : fmt::format("- **{}:** {}\n", markdown_text(name), markdown_text(value));
    }
    return text;
  }

  std::string operator()(const table& grid) const {
    std::string text = grid.caption.empty() ? "" : (*this)(heading{grid.caption}) + '\n';
    text += markdown_row(mapped(grid.columns, [](const column& each) {
      return each.banner.empty() ? each.heading : each.banner + ": " + each.heading;
    }));
    for (const column& each : grid.columns) {
      text += each.numeric ? "|---:" : "|---";
    }
    text += "|\n" + joined(mapped(grid.rows, markdown_row), "");
    for (const auto& note : grid.notes) {
      text += '\n' + markdown_block(note) + '\n';
    }
    return text;
  }
};

}  // namespace

std::string to_markdown(const document& content) {
  std::vector<std::string> parts;
  if (!content.verdict.empty()) {
    parts.push_back("**" + markdown_text(content.verdict) + "**\n");
  }
  if (!content.title.empty()) {
    parts.push_back("# " + markdown_text(content.title) + '\n');
  }
  const markdown_printer printer{content.has_studies()};
  for (const block& each : content.blocks) {
    parts.push_back(std::visit(printer, each));
  }
  std::erase(parts, "");
  return joined(parts, "\n");
}

}  // namespace cotenant::analysis
