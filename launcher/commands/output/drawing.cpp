#include "launcher/commands/output/drawing.hpp"

#include <ranges>

#include <fmt/format.h>
#include <re2/re2.h>

#include "analysis/report/printers/printers.hpp"
#include "launcher/commands/output/output.hpp"
#include "launcher/system/child_process.hpp"
#include "launcher/system/files.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view gnuplot_advice =
    "Drawing figures needs gnuplot, which is not on the PATH. Install it (gnuplot-nox on Debian "
    "and Ubuntu), or run `launcher report` on the results file on a machine that has it.";

std::string draw(const analysis::chart& drawn, analysis::image_format format) {
  environment variables = inherited_environment();
  const auto gnuplot = find_program("gnuplot", variables);
  if (!gnuplot) {
    throw std::runtime_error(std::string{gnuplot_advice});
  }
  variables["LC_ALL"] = "C";
  // -d skips the user's start-up file, so that a report looks the same everywhere.
  auto result = run_program({{*gnuplot, "-d", "/dev/stdin"}, variables},
                            analysis::to_gnuplot(drawn, format), std::chrono::minutes{1});
  if (!result.succeeded || result.output.empty()) {
    throw std::runtime_error(fmt::format("gnuplot could not draw {}: {}", drawn.name,
                                         printable(trimmed(result.errors))));
  }
  return std::move(result.output);
}

/// Without the XML prologue, and without gnuplot's title, which browsers show as a tool tip.
std::string inline_svg(std::string svg) {
  svg.erase(0, svg.find("<svg"));
  RE2::GlobalReplace(&svg, R"(<title>\C*?</title>)", "");
  return svg;
}

}  // namespace

study_charts charts_of_studies(std::span<const analysis::report> studies) {
  study_charts all;
  for (const analysis::report& study : studies) {
    for (analysis::chart& each : all.emplace_back(analysis::charts_of(study))) {
      each.name += studies.size() > 1 ? fmt::format("-study{}", all.size()) : "";
    }
  }
  return all;
}

analysis::block linked_gallery(const std::vector<analysis::chart>& charts,
                               const std::string& folder) {
  analysis::gallery linked;
  for (const analysis::chart& each : charts) {
    linked.pictures.push_back({.caption = each.caption, .path = fs::path{folder} / each.name});
  }
  return linked;
}

analysis::block draw_gallery(const std::vector<analysis::chart>& charts) {
  analysis::gallery drawn;
  try {
    for (const analysis::chart& each : charts) {
      drawn.pictures.push_back({each.caption, inline_svg(draw(each, analysis::image_format::svg))});
    }
  } catch (const std::runtime_error& error) {
    complain("the page has no figures. {}", error.what());
    return analysis::paragraph{error.what()};
  }
  return drawn;
}

void check_charts_folder(const std::string& folder, bool overwrite) {
  require(find_program("gnuplot", inherited_environment()).has_value(),
          fmt::format("figures: {}", gnuplot_advice));
  if (std::error_code ignored; !fs::is_directory(folder, ignored)) {
    require(!fs::exists(folder, ignored),
            fmt::format("figures: {} is a file; name a folder", in_quotes(folder)));
    const fs::path path{folder};
    check_writable("figures", path.has_filename() ? path : path.parent_path(), false);
    return;
  }
  check_writable("figures", fs::path{folder} / "qps.svg", overwrite);
  for (const std::string& each : charts_in(folder)) {
    check_writable("figures", each, overwrite);
  }
}

std::vector<std::string> charts_in(const std::string& folder) {
  std::vector<std::string> charts;
  for (const fs::path& each : entries_of(folder)) {
    const std::string name = each.filename();
    if (std::ranges::count(analysis::chart_names, name.substr(0, name.find_first_of("-."))) != 0) {
      charts.push_back(each);
    }
  }
  return charts;
}

void save_charts(const study_charts& charts, const std::string& folder) {
  fs::create_directories(folder);
  for (const analysis::chart& each : charts | std::views::join) {
    const auto save = [&](std::string_view extension, const std::string& contents) {
      write_output(fmt::format("{}/{}.{}", folder, each.name, extension),
                   [&](std::ostream& out) { out << contents; });
    };
    save("csv", analysis::to_csv(each));
    save("gp", analysis::to_gnuplot(each, analysis::image_format::pdf));
    save("svg", draw(each, analysis::image_format::svg));
    save("pdf", draw(each, analysis::image_format::pdf));
  }
}

}  // namespace cotenant::launcher
