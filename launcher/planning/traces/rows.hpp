#pragma once

// The formats of traces. Functions that read one row throw input_error with the cause alone.

#include <string>
#include <string_view>
#include <vector>

namespace cotenant::launcher {

using trace_row = std::vector<std::string>;

struct parsed_row {
  trace_row cells;         ///< None if the row is blank.
  std::string_view below;  ///< The rest of the text.
  std::size_t width = 0;   ///< In CSV, the number of cells with the empty ones at the row's end.
};

/// Cells are trimmed, and empty ones at the end of the row are dropped.
parsed_row first_csv_row(std::string_view text, char separator);
/// The first thousand rows that are not blank, or those above a damaged one.
std::vector<parsed_row> first_csv_rows(std::string_view text, char separator);
/// The one of comma, semicolon and tab that gives most of the first rows the same number of cells.
/// A tab if there is only one column.
char separator_of(std::string_view text);

/// The keys of the object on the first line.
trace_row json_columns(std::string_view text);
parsed_row first_json_row(std::string_view text, const trace_row& columns);

}  // namespace cotenant::launcher
