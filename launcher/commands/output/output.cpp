#include "launcher/commands/output/output.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include <fmt/format.h>

#include "analysis/report/printers/printers.hpp"
#include "analysis/report/sections/sections.hpp"
#include "analysis/report/watching/watching.hpp"
#include "launcher/commands/output/drawing.hpp"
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

/// A terminal gets only the first screen, unless the details are asked for. A file gets all.
std::string formatted_report(analysis::document content, const destination& file,
                             const output_options& output) {
  const output_format format = output.format_of(file);
  if (!file && format == output_format::table && !output.details && content.drop_folds()) {
    content.blocks.emplace_back(analysis::paragraph{"--details shows the rest."});
  }
  return formatted(content, format);
}

void refuse_junit(const output_options& output) {
  for (const destination& file : output.destinations) {
    require(output.format_of(file) != output_format::junit,
            "format: JUnit is for the verdicts of measured or predicted points, and there are none "
            "here");
  }
}

std::optional<output_format> format_of_extension(const std::string& extension) {
  using enum output_format;
  const std::map<std::string, output_format> formats{
      {"", table},       {".txt", table},         {".json", json}, {".csv", csv},
      {".md", markdown}, {".markdown", markdown}, {".tex", latex}, {".html", html},
      {".htm", html},    {".xml", junit}};
  const auto found = formats.find(canonical_name(extension));
  return found != formats.end() ? std::optional{found->second} : std::nullopt;
}

/// The path of the charts' folder, relative to the document.
std::string charts_path_from(const destination& file, const std::string& folder) {
  return std::filesystem::relative(
      std::filesystem::absolute(folder),
      file ? std::filesystem::absolute(*file).parent_path() : std::filesystem::current_path());
}

analysis::composing_options composing_for(const destination& file, const output_options& output,
                                          const study_charts& charts) {
  const output_format format = output.format_of(file);
  analysis::composing_options options{.title = output.title,
                                      .stands_alone = format == output_format::html,
                                      .unfolds = output.details};
  if (format == output_format::html) {
    options.charts = [&](std::size_t study) { return draw_gallery(charts[study]); };
  } else if (output.charts_folder && format != output_format::table) {
    options.charts = [&, folder = charts_path_from(file, *output.charts_folder)](
                         std::size_t study) { return linked_gallery(charts[study], folder); };
  }
  return options;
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

output_format output_options::format_of(const destination& file) const {
  if (!file || (format && destinations.size() == 1)) {
    return format.value_or(output_format::table);
  }
  const std::string extension = std::filesystem::path{*file}.extension().string();
  const auto named = format_of_extension(extension);
  const auto found = format && (!named || extension.empty()) ? format : named;
  if (!found) {
    throw input_error(
        fmt::format("out: the extension of {} names no format; allowed: .txt, .json, .csv, .md, "
                    ".tex, .html, .xml, or any with --format (trials are saved with --results)",
                    in_quotes(*file)));
  }
  return *found;
}

void check_output(const output_options& output) {
  require(std::ranges::count(output.destinations, destination{}) <= 1,
          "out: standard output is given twice");
  for (const destination& file : output.destinations) {
    if (output.format_of(file) == output_format::latex && output.charts_folder) {
      require(charts_path_from(file, *output.charts_folder).find_first_of("%#{}\\~$^&\"\n") ==
                  std::string::npos,
              fmt::format("figures: LaTeX cannot include files from {}; choose a name without any "
                          "of % # {{ }} \\ ~ $ ^ & \"",
                          in_quotes(*output.charts_folder)));
    }
    if (file) {
      check_writable("out", *file, output.overwrite);
    }
  }
  if (output.charts_folder) {
    check_charts_folder(*output.charts_folder, output.overwrite);
  }
}

void print_report(const analysis::report& whole, const output_options& output,
                  std::span<const analysis::report> studies) {
  studies = studies.empty() ? std::span{&whole, 1} : studies;
  const bool has_charts = output.charts_folder ||
                          std::ranges::any_of(output.destinations, [&](const destination& file) {
                            return output.format_of(file) == output_format::html;
                          });
  const study_charts charts = has_charts ? charts_of_studies(studies) : study_charts{};
  for (const destination& file : output.destinations) {
    write_output(file, [&](std::ostream& out) {
      const output_format format = output.format_of(file);
      if (format == output_format::json) {
        analysis::write_json(out, whole, studies, output.title);
      } else if (format == output_format::csv) {
        out << analysis::to_csv(whole);
      } else if (format == output_format::junit) {
        out << analysis::to_junit(whole);
      } else {
        out << formatted_report(analysis::compose(studies, composing_for(file, output, charts)),
                                file, output);
      }
    });
  }
  if (output.charts_folder) {
    save_charts(charts, *output.charts_folder);
  }
}

void print_incident(const std::vector<snapshot>& snapshots, const output_options& output) {
  refuse_junit(output);
  const study_charts charts{analysis::incident_charts(snapshots)};
  for (const destination& file : output.destinations) {
    const auto gallery_of = composing_for(file, output, charts).charts;
    write_output(file, [&](std::ostream& out) {
      if (output.format_of(file) == output_format::json) {
        out << dump_json({{"conclusions", analysis::incident_conclusions(snapshots)},
                          {"snapshots", snapshots}})
            << '\n';
        return;
      }
      analysis::document content = analysis::incident_document(snapshots,
                                                               gallery_of && !charts.front().empty()
                                                                   ? std::vector{gallery_of(0)}
                                                                   : std::vector<analysis::block>{},
                                                               output.details);
      content.title = output.title.empty() ? content.title : output.title;
      out << formatted_report(std::move(content), file, output);
    });
  }
  if (output.charts_folder) {
    save_charts(charts, *output.charts_folder);
  }
}

void print_document(const analysis::document& content, const json& as_json,
                    const output_options& output, const analysis::document* as_text) {
  refuse_junit(output);
  for (const destination& file : output.destinations) {
    const output_format format = output.format_of(file);
    analysis::document shown =
        as_text != nullptr && format == output_format::table ? *as_text : content;
    shown.title = output.title.empty() ? shown.title : output.title;
    write_output(file, [&](std::ostream& out) {
      out << (format == output_format::json ? dump_json(as_json, 2) + '\n'
                                            : formatted(shown, format));
    });
  }
}

}  // namespace cotenant::launcher
