#include "launcher/planning/traces/trace_reader.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "launcher/planning/traces/rows.hpp"
#include "launcher/planning/traces/time_column.hpp"
#include "model/support/error.hpp"
#include "model/support/input_file.hpp"

namespace cotenant::launcher {

namespace {

/// The places in a row of the name that was asked for, or else of any usual name for times.
std::vector<std::size_t> time_columns_in(const trace_row& row, const tenant_settings& settings) {
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (settings.replay_column
            ? canonical_name(row[column]) == canonical_name(*settings.replay_column)
            : names_times(row[column])) {
      found.push_back(column);
    }
  }
  return found;
}

std::size_t only_time_column(const trace_row& header, const tenant_settings& settings) {
  const std::vector<std::size_t> found = time_columns_in(header, settings);
  if (found.size() == 1 || (header.size() == 1 && !settings.replay_column)) {
    return found.empty() ? 0 : found.front();
  }
  const std::string columns = printable(joined(header, ", ").substr(0, 300));
  if (settings.replay_column) {
    throw input_error(fmt::format("it has {} column named {}; its columns are: {}",
                                  found.empty() ? "no" : "more than one",
                                  in_quotes(*settings.replay_column), columns));
  }
  throw input_error(fmt::format(
      "it is not clear which column holds the times; give --replay-column, with one of: {}",
      columns));
}

/// The header of a CSV file, below any titles. A bare list gets one without a name.
parsed_row csv_header(std::string_view text, char separator, const tenant_settings& settings) {
  const std::vector<parsed_row> rows = first_csv_rows(text, separator);
  // A title may name a time too, as "Date,Monday" does, so the last such row above a time counts.
  const parsed_row* header = nullptr;
  std::vector<std::size_t> columns;
  for (const parsed_row& row : rows) {
    if (std::ranges::any_of(columns, [&](std::size_t column) {
          return column < row.cells.size() && looks_like_time(row.cells[column]);
        })) {
      break;
    }
    if (auto named = time_columns_in(row.cells, settings);
        !named.empty() && !looks_like_time(row.cells[0])) {
      header = &row;
      columns = std::move(named);
    }
  }
  if (header != nullptr) {
    return *header;
  }
  const auto data = std::ranges::find_if(
      rows, [](const parsed_row& row) { return std::ranges::any_of(row.cells, looks_like_time); });
  parsed_row above = data == rows.begin() ? parsed_row{{""}, text} : *(data - 1);
  require(rows.empty() || data != rows.end(),
          "no cell holds just a number, or a date with its year first; allowed: CSV, a list, or "
          "JSON Lines with nothing above them");
  require(
      rows.empty() || data->cells.size() == 1 || above.cells.size() > 1,
      "it has several columns, or decimal commas, and no header; add a row that names the columns");
  return above;
}

/// Reads the rows below the header, which lies in `text`.
ipc::trace_builder read_arrivals(std::string_view text, const parsed_row& start,
                                 const std::function<parsed_row(std::string_view)>& first_row,
                                 const tenant_settings& settings, bool decimal_comma) {
  const trace_row& header = start.cells;
  const std::size_t column = only_time_column(header, settings);
  time_column times{settings.replay_times, header[column], decimal_comma};
  trace_row cells = header;
  const auto drop_time = [&] { cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(column)); };
  drop_time();
  ipc::trace_builder arrivals{cells};
  // A bare list of gaps has an arrival at each end of each. Otherwise a gap comes before its row.
  if (times.holds_gaps() && header.size() == 1) {
    arrivals.add({}, {});
  }
  std::size_t count = 0;
  for (std::string_view rest = start.below; !rest.empty();) {
    const std::string_view above = text.substr(0, text.size() - rest.size());
    try {
      parsed_row row = first_row(rest);
      cells = std::move(row.cells);
      rest = row.below;
      if (cells.empty() || cells == header) {  // files that were joined repeat the header
        continue;
      }
      if (cells.size() > header.size()) {
        throw input_error(fmt::format("it has {} cells, but the trace has {}", cells.size(),
                                      counted(std::ssize(header), "column")));
      }
      if (++count > most_trace_rows) {
        throw input_error(
            fmt::format("there are too many rows; allowed: up to {}", count_text(most_trace_rows)));
      }
      cells.resize(header.size());
      const nanoseconds time = times.next(std::move(cells[column]));
      drop_time();
      arrivals.add(time, cells);
    } catch (const input_error& error) {
      throw input_error(
          fmt::format("line {}: {}", std::ranges::count(above, '\n') + 1, error.what()));
    }
  }
  times.finish();
  return arrivals;
}

}  // namespace

ipc::trace_builder read_trace(std::string bytes, const tenant_settings& settings) {
  std::string text = as_utf8(std::move(bytes));
  require(text.find('\0') == std::string::npos,
          "it is not text; if it is compressed or a workbook, save it as CSV");
  if (text.find('\n') == std::string::npos) {
    std::ranges::replace(text, '\r', '\n');
  }
  const std::string_view content = trimmed(text);
  require(!content.empty(), "it is empty");
  if (content.starts_with('{') || (content.starts_with('[') && content.ends_with(']'))) {
    const trace_row columns = json_columns(content);
    return read_arrivals(
        text, {columns, text}, [&](auto rest) { return first_json_row(rest, columns); }, settings,
        false);
  }
  const char separator = separator_of(text);
  return read_arrivals(
      text, csv_header(text, separator, settings),
      [&](auto rest) { return first_csv_row(rest, separator); }, settings, separator == ';');
}

}  // namespace cotenant::launcher
