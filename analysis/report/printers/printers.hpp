#pragma once

#include <iosfwd>
#include <span>
#include <string>

#include "analysis/report/charts/charts.hpp"
#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"

// Printers only format. Users' text stays text in each: no markup, formula or command.
namespace cotenant::analysis {

std::string to_text(const document& content);
std::string to_markdown(const document& content);

/// With booktabs. It compiles alone, and can be \input into a paper as it is.
std::string to_latex(const document& content);

/// One page that needs nothing but itself.
std::string to_html(const document& content);

/// A test case for each comparison of a gate, or else for each point.
std::string to_junit(const analysis::report& report);

/// Plain text as HTML and XML need it, in an attribute too.
std::string markup_text(const std::string& plain);

/// One row per point, or per tenant of each, with every setting and full precision.
std::string to_csv(const analysis::report& report);

/// The first table, continued by any with the same columns. Without one, the facts.
std::string to_csv(const document& content);

/// The numbers that a chart shows.
std::string to_csv(const chart& drawn);

/// Point by point, so that a large report is never in memory whole.
/// A report of several studies takes its conclusions from each of them.
void write_json(std::ostream& out, const analysis::report& report,
                std::span<const analysis::report> studies = {}, const std::string& title = "");

/// The timelines in Chrome's trace format, which Perfetto opens.
void write_chrome_trace(std::ostream& out, const analysis::report& report);

enum class image_format : std::uint8_t { svg, pdf };

/// A gnuplot script, with its data, that writes the image to standard output.
std::string to_gnuplot(const chart& drawn, image_format format);

}  // namespace cotenant::analysis
