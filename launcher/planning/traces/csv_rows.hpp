#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace cotenant::launcher {

/// Is given the cells of a row, trimmed, and the line on which the row ends.
using row_reader = std::function<void(std::vector<std::string>& cells, std::size_t line)>;

/// The one of comma, semicolon and tab that gives most of the first rows the same number of cells.
/// A tab if there is only one column.
char separator_of(std::string_view text);

/// Reads every row that is not blank. Throws input_error, with the line, for a misplaced quote.
void read_csv_rows(std::string_view text, char separator, const row_reader& read);

}  // namespace cotenant::launcher
