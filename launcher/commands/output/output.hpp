#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"
#include "model/support/json.hpp"

namespace cotenant::launcher {

enum class output_format : std::uint8_t { table, json, csv, markdown, latex, html };
constexpr auto names_of(output_format) {
  return names("table", "json", "csv", "markdown", "latex", "html");
}

/// Throws input_error, with the format's name if `text` is its extension.
output_format parse_format(const std::string& text);

struct output_options {
  std::optional<std::string> file;  ///< Standard output if null.
  std::optional<output_format> format;
  std::optional<std::string> figures_folder;
  bool overwrite = false;

  /// As given, or from the file's extension. Throws input_error for an unknown one.
  [[nodiscard]] output_format chosen_format() const;
};

/// Throws input_error now for what would fail, or overwrite something, after the measuring.
void check_output(const output_options& output);

void print_report(const analysis::report& report, const output_options& output);

/// For output that is no report. In CSV it is the document's first table.
void print_document(const analysis::document& content, const json& as_json,
                    const output_options& output);

}  // namespace cotenant::launcher
