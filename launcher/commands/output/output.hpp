#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "analysis/report/document.hpp"
#include "analysis/report/report.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::launcher {

enum class output_format : std::uint8_t { table, json, csv, markdown, latex, html, junit };
constexpr auto names_of(output_format) {
  return names("table", "json", "csv", "markdown", "latex", "html", "junit");
}

/// Throws input_error, with the format's name if `text` is its extension.
output_format parse_format(const std::string& text);

/// A file's path, or null for standard output.
using destination = std::optional<std::string>;

struct output_options {
  std::vector<destination> destinations{std::nullopt};
  std::optional<output_format> format;
  std::optional<std::string> charts_folder;
  std::string title;
  bool overwrite = false;
  bool details = false;

  /// `format` decides for a single destination. Of several, each goes by its extension if that
  /// names a format. Throws input_error if nothing does.
  [[nodiscard]] output_format format_of(const destination& file) const;
};

/// Throws input_error now for what would fail, or overwrite something, after the measuring.
void check_output(const output_options& output);

/// Prints a report. JSON and CSV show `whole`. The other formats have a section for each of
/// `studies`, if those are given.
void print_report(const analysis::report& whole, const output_options& output,
                  std::span<const analysis::report> studies = {});

/// Prints the report of what `launcher watch` stored.
void print_incident(const std::vector<snapshot>& snapshots, const output_options& output);

/// Prints output that is not a report. CSV shows the document's first table. `as_text`, if given,
/// is shown instead of `content` in the table format.
void print_document(const analysis::document& content, const json& as_json,
                    const output_options& output, const analysis::document* as_text = nullptr);

/// Throws input_error, naming `flag`, if the file cannot be written or exists and may not be
/// replaced.
void check_writable(std::string_view flag, const std::string& path, bool overwrite);

/// Writes a file, or standard output if there is no path. A file is replaced only once the new one
/// is complete. Throws std::system_error.
void write_output(const std::optional<std::string>& path,
                  const std::function<void(std::ostream&)>& write);

}  // namespace cotenant::launcher
