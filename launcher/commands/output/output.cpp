#include "launcher/commands/output/output.hpp"

#include <filesystem>
#include <map>

#include <fmt/format.h>

#include "analysis/report/printers/printers.hpp"
#include "analysis/report/sections/compose.hpp"
#include "launcher/commands/output/drawing.hpp"
#include "launcher/commands/output/output_file.hpp"
#include "model/settings/codecs.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

std::string formatted(const analysis::document& content, output_format format) {
  switch (format) {
    case output_format::markdown:
      return analysis::to_markdown(content);
    case output_format::latex:
      return analysis::to_latex(content);
    case output_format::html:
      return analysis::to_html(content);
    case output_format::csv:
      return analysis::to_csv(content);
    default:
      return analysis::to_text(content);
  }
}

std::optional<output_format> format_of_extension(const std::string& extension) {
  using enum output_format;
  const std::map<std::string, output_format> formats{
      {"", table},     {".txt", table},   {".json", json},
      {".csv", csv},   {".md", markdown}, {".markdown", markdown},
      {".tex", latex}, {".html", html},   {".htm", html}};
  const auto found = formats.find(canonical_name(extension));
  return found != formats.end() ? std::optional{found->second} : std::nullopt;
}

}  // namespace

output_format parse_format(const std::string& text) {
  try {
    return codec::parse_as("format", codec::choice<output_format>{}, text);
  } catch (const input_error& error) {
    const auto meant = format_of_extension('.' + text);
    throw input_error(error.what() +
                      (meant ? fmt::format("; did you mean {}?", name_of(*meant)) : ""));
  }
}

output_format output_options::chosen_format() const {
  if (format || !file) {
    return format.value_or(output_format::table);
  }
  const auto found = format_of_extension(std::filesystem::path{*file}.extension().string());
  if (!found) {
    throw input_error(
        fmt::format("out: the extension of {} names no format; allowed: .txt, .json, .csv, .md, "
                    ".tex, .html, or any with --format (trials are saved with --results)",
                    in_quotes(*file)));
  }
  return *found;
}

void check_output(const output_options& output) {
  static_cast<void>(output.chosen_format());
  if (output.file) {
    check_writable("out", *output.file, output.overwrite);
  }
  if (output.figures_folder) {
    check_figures_folder(*output.figures_folder, output.overwrite);
  }
}

void print_report(const analysis::report& report, const output_options& output) {
  const output_format format = output.chosen_format();
  write_output(output.file, [&](std::ostream& out) {
    if (format == output_format::json) {
      analysis::write_json(out, report);
    } else if (format == output_format::csv) {
      out << analysis::to_csv(report);
    } else {
      out << formatted(format == output_format::html
                           ? analysis::compose_page(report, draw_gallery(report))
                           : analysis::compose_tables(report),
                       format);
    }
  });
  if (output.figures_folder) {
    save_figures(report, *output.figures_folder);
  }
}

void print_document(const analysis::document& content, const json& as_json,
                    const output_options& output) {
  const output_format format = output.chosen_format();
  write_output(output.file, [&](std::ostream& out) {
    out << (format == output_format::json ? dump_json(as_json, 2) + '\n'
                                          : formatted(content, format));
  });
}

}  // namespace cotenant::launcher
