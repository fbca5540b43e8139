#include <array>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/printers/printers.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

// \@nodocument is \relax once a document has begun, which is how the file knows that it is \input.
constexpr std::string_view latex_opening =
    R"(% Compile this file alone, or \input it into a document that loads booktabs and graphicx.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\cotenantend{}
\else
  \documentclass{article}
  \usepackage[margin=2cm]{geometry}
  \usepackage{booktabs,graphicx}
  % pdfLaTeX has no glyphs for most scripts; with LuaLaTeX and a suitable font they print.
  \expandafter\def\csname UTFviii@undefined@err\endcsname#1{\PackageWarning{cotenant}{A character has no glyph}?}
  \def\cotenantend{\end{document}}
  \begin{document}
\fi
\providecommand\cotenantfit[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}

)";

// A tabular does not break across pages.
constexpr std::size_t rows_per_tabular = 45;

std::string latex_text(const std::string& plain) {
  static constexpr auto escapes =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"\\", "\\textbackslash{}"},
                                                                    {"{", "\\{"},
                                                                    {"}", "\\}"},
                                                                    {"$", "\\$"},
                                                                    {"&", "\\&"},
                                                                    {"#", "\\#"},
                                                                    {"%", "\\%"},
                                                                    {"_", "\\_"},
                                                                    {"^", "\\^{}"},
                                                                    {"~", "\\~{}"},
                                                                    {"<", "\\textless{}"},
                                                                    {">", "\\textgreater{}"},
                                                                    {"|", "\\textbar{}"},
                                                                    {"[", "{[}"},
                                                                    {"]", "{]}"},
                                                                    {"*", "{*}"},
                                                                    {"`", "\\`{}"},
                                                                    {"\"", "\\texttt{\\char34}"},
                                                                    {"--", "-{}-{}"},
                                                                    {"±", "$\\pm$"},
                                                                    {"†", "$\\dagger$"},
                                                                    {"→", "$\\rightarrow$"},
                                                                    {"µ", "$\\mu$"},
                                                                    {"“", "``"},
                                                                    {"”", "''"}});
  const std::string line = printable(plain);
  std::string text;
  for (std::string_view rest = line; !rest.empty();) {
    const auto* const found = std::ranges::find_if(
        escapes, [&](const auto& escape) { return rest.starts_with(escape.first); });
    text += found == escapes.end() ? rest.substr(0, 1) : found->second;
    rest.remove_prefix(found == escapes.end() ? 1 : found->first.size());
  }
  return text;
}

std::string latex_row(const std::vector<std::string>& cells) {
  return joined(mapped(cells, latex_text), " & ") + " \\\\\n";
}

std::string tabular_head(const table& grid) {
  std::string alignment;
  for (const column& each : grid.columns) {
    alignment += each.numeric ? 'r' : 'l';
  }
  std::vector<std::string> banners;
  std::string rules;
  for (std::size_t first = 1; const auto& [name, span] : grid.banners()) {
    banners.push_back(fmt::format("\\multicolumn{{{}}}{{c}}{{{}}}", span, latex_text(name)));
    if (!name.empty()) {
      rules += fmt::format("\\cmidrule(lr){{{}-{}}}", first, first + span - 1);
    }
    first += span;
  }
  return fmt::format(
      "\\noindent\\cotenantfit{{\\begin{{tabular}}{{{}}}\n\\toprule\n{}{}\\midrule\n", alignment,
      banners.empty() ? "" : joined(banners, " & ") + " \\\\\n" + rules + '\n',
      latex_row(mapped(grid.columns, &column::heading)));
}

struct latex_printer {
  std::string operator()(const fold& /*each*/) const { return ""; }
  std::string operator()(const fold_end& /*each*/) const { return ""; }
  std::string operator()(const study_heading& each) const {
    return "\\section*{" + latex_text(each.text) + "}\n";
  }
  std::string operator()(const heading& each) const {
    return "\\subsection*{" + latex_text(each.text) + "}\n";
  }
  std::string operator()(const paragraph& each) const { return latex_text(each.text) + "\n\n"; }
  std::string operator()(const command_line& each) const {
    return R"({\raggedright\small\texttt{)" +
           boost::replace_all_copy(
               boost::replace_all_copy(latex_text(each.text), ",", ",\\allowbreak{}"), "/",
               "/\\allowbreak{}") +
           "}\\par}\\medskip\n\n";
  }
  std::string operator()(const gallery& charts) const {
    std::string text;
    for (std::size_t index = 0; const auto& picture : charts.pictures) {
      // Two to a line.
      const bool opens_line = index++ % 2 == 0;
      text += fmt::format(
          "{}\\begin{{minipage}}[t]{{0.48\\linewidth}}\\vspace{{0pt}}\\centering\\includegraphics["
          "width=\\linewidth]{{{}.pdf}}\\par{{\\footnotesize {}\\par}}\\end{{minipage}}{}",
          opens_line ? "\\bigskip\\noindent" : "\\hfill", picture.path, latex_text(picture.caption),
          opens_line && index < charts.pictures.size() ? "%\n" : "\\par\n\n");
    }
    return text;
  }

  std::string operator()(const bullet_list& list) const {
    std::string text = "\\begin{itemize}\n";
    for (const auto& item : list.items) {
      text += "\\item " + latex_text(item) + '\n';
    }
    return text + "\\end{itemize}\n\n";
  }

  std::string operator()(const fact_list& facts) const {
    std::string text;
    for (const auto& [name, value] : facts.items) {
      text += fmt::format("{{\\raggedright\\hangindent=1em\\noindent{}{}\\par}}\n",
                          name.empty() ? "\\hspace*{1em}" : "\\textbf{" + latex_text(name) + ":} ",
                          latex_text(value));
    }
    return text + "\\medskip\n\n";
  }

  std::string operator()(const table& grid) const {
    std::string text = grid.caption.empty() ? "" : (*this)(heading{grid.caption});
    for (std::size_t index = 0; index < grid.rows.size(); ++index) {
      const bool is_last = index + 1 == grid.rows.size();
      if (index % rows_per_tabular == 0) {
        text += tabular_head(grid);
      } else if (is_last && grid.last_row_is_total) {
        text += "\\midrule\n";
      }
      text += latex_row(grid.rows[index]);
      if (is_last || (index + 1) % rows_per_tabular == 0) {
        text += "\\bottomrule\n\\end{tabular}}\\par\\smallskip\n";
      }
    }
    for (const auto& note : grid.notes) {
      text += "\\noindent{\\footnotesize " + latex_text(note) + "}\\par\n";
    }
    return text + '\n';
  }
};

}  // namespace

std::string to_latex(const document& content) {
  std::string text{latex_opening};
  if (!content.verdict.empty()) {
    text = "% " + latex_text(content.verdict) + '\n' + text + "\\noindent\\textbf{" +
           latex_text(content.verdict) + "}\n\n";
  }
  if (!content.title.empty()) {
    text += (content.has_studies() ? "\\section*{\\LARGE " : "\\section*{") +
            latex_text(content.title) + "}\n\n";
  }
  for (const block& each : content.blocks) {
    text += std::visit(latex_printer{}, each);
  }
  return text + "\\cotenantend\n";
}

}  // namespace cotenant::analysis
