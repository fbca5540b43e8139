#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cotenant::inline model {

struct parsed_row {
  std::vector<std::string> cells;  ///< None if the row is blank.
  std::string_view below;          ///< The rest of the text.
  std::size_t width = 0;  ///< In CSV, the number of cells with the empty ones at the row's end.
};

/// Cells are trimmed, and empty ones at the end of the row are dropped. Throws input_error with the
/// cause alone.
parsed_row first_csv_row(std::string_view text, char separator);
/// The first thousand rows that are not blank, or those above a damaged one.
std::vector<parsed_row> first_csv_rows(std::string_view text, char separator);
/// The one of comma, semicolon and tab that gives most of the first rows the same number of cells.
/// A tab if there is only one column.
char separator_of(std::string_view text);

/// Null unless a cell is a whole number from 0 to a billion. Many tools write 12 as 12.0.
std::optional<std::uint64_t> whole_number_in(std::string_view cell);
/// The same, but it throws input_error, which names the column.
std::uint64_t count_in_cell(std::string_view column, std::string_view cell);

}  // namespace cotenant::inline model
