#include "launcher/planning/traces/layouts.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "launcher/planning/traces/time_column.hpp"
#include "model/support/json.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::launcher {

namespace {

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
    if (auto named = named_time_columns(row.cells, settings);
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
          "no cell holds just a number, or a date with its year first; allowed: CSV, a list, an "
          "access log with dates, or JSON with nothing above it");
  require(
      rows.empty() || data->cells.size() == 1 || above.cells.size() > 1,
      "it has several columns, or decimal commas, and no header; add a row that names the columns");
  return above;
}

std::size_t column_of(const std::string& key, std::vector<std::string>& columns) {
  constexpr std::size_t most_columns = 1000;
  auto found = std::ranges::find(columns, key);
  if (found == columns.end()) {
    found = std::ranges::find(columns, canonical_name(key), canonical_name);
  }
  const auto column = static_cast<std::size_t>(found - columns.begin());
  if (found == columns.end()) {
    require(column < most_columns, "the objects have too many different keys");
    columns.push_back(key);
  }
  return column;
}

parsed_row first_json_row(std::string_view text, std::vector<std::string>& columns) {
  if (const std::string_view next = without_json_separators(text); next.size() < text.size()) {
    return {.below = next};
  }
  const std::string_view record = first_json_object(text);
  parsed_row row{.below = text.substr(record.size())};
  for (const json object = parse_json(record); const auto& [key, value] : object.items()) {
    const std::size_t column = column_of(key, columns);
    row.cells.resize(columns.size());
    if (!value.is_null()) {
      // Most cells are counts, which the JSON printer is slow to write.
      row.cells[column] = value.is_number_unsigned() ? std::to_string(value.get<std::uint64_t>())
                                                     : workloads::scalar_text(value);
      std::erase(row.cells[column], '\0');
    }
  }
  return row;
}

/// Null unless the line has a date, and after it a request in quotes. Web servers, proxies and load
/// balancers all write those, among fields of their own.
std::optional<parsed_row> first_log_row(std::string_view text) {
  static const RE2 form{
      R"re((\d\d/\w{3}/\d{4}[: ][\d:.]+(?: [-+]\d{4})?|\d{4}-\d\d-\d\d[T ]\d\d:[\d:.,]+(?:Z|[-+][\d:]+)?))re"
      R"re([\] ][^"]*"([^" ]*) ?([^" ]*))re",
      RE2::Latin1};
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
  const std::string line{trimmed(text.substr(0, end))};
  parsed_row row{.below = text.substr(end)};
  if (line.empty()) {
    return row;
  }
  auto& cells = row.cells;
  cells.resize(3);
  return RE2::PartialMatch(line, form, cells.data(), &cells[1], &cells[2])
             ? std::optional{std::move(row)}
             : std::nullopt;
}

}  // namespace

trace_layout layout_of(text_stream& text, const tenant_settings& settings) {
  const std::string_view content = trimmed(text.ahead());
  require(!content.empty(), "it is empty");
  if (without_json_separators(content).starts_with('{')) {
    return {.first_row = first_json_row};
  }
  if (first_log_row(content) &&
      content.substr(0, 1 << 16).find(" HTTP/") != std::string_view::npos) {
    return {.columns = {"time", "method", "path"},
            .first_row = [](std::string_view rest, auto& /*columns*/) {
              auto row = first_log_row(rest);
              require(row.has_value(), "it is no line of an access log, as those above it are");
              return std::move(row).value_or(parsed_row{});
            }};
  }
  const char separator = separator_of(text.ahead());
  parsed_row header = csv_header(text.ahead(), separator, settings);
  text.pass_to(header.below);
  return {.columns = std::move(header.cells),
          .first_row = [separator](std::string_view rest,
                                   auto& /*columns*/) { return first_csv_row(rest, separator); },
          .decimal_comma = separator == ';'};
}

}  // namespace cotenant::launcher
