#include "launcher/planning/traces/trace_reader.hpp"

#include <fmt/format.h>

#include "launcher/planning/traces/csv_rows.hpp"
#include "launcher/planning/traces/time_column.hpp"
#include "model/support/error.hpp"
#include "model/support/input_file.hpp"
#include "model/support/json.hpp"
#include "model/support/json_fwd.hpp"
#include "workloads/settings_json.hpp"

namespace cotenant::launcher {

namespace {

using trace_row = std::vector<std::string>;

/// Turns the rows below a header into arrivals.
class arrival_reader {
 public:
  arrival_reader(trace_row header, std::size_t column, time_format format, bool decimal_comma)
      : header_(std::move(header)),
        column_(column),
        times_(format, header_[column], decimal_comma),
        arrivals_(without_time(header_)) {
    // A bare list of gaps has an arrival at each end of each. Otherwise a gap comes before its row.
    if (times_.holds_gaps() && header_.size() == 1) {
      arrivals_.add({}, {});
    }
  }

  void add(trace_row& cells, std::size_t line) {
    if (cells == header_) {
      return;  // files that were joined repeat it
    }
    try {
      if (cells.size() > header_.size()) {
        throw input_error(fmt::format("it has {} cells, but the trace has {}", cells.size(),
                                      counted(std::ssize(header_), "column")));
      }
      if (++rows_ > most_trace_rows) {
        throw input_error(
            fmt::format("there are too many rows; allowed: up to {}", count_text(most_trace_rows)));
      }
      cells.resize(header_.size());
      if (cells[column_].empty()) {
        throw input_error("it has no time");
      }
      const nanoseconds time = times_.next(cells[column_]);
      arrivals_.add(time, without_time(std::move(cells)));
    } catch (const input_error& error) {
      throw input_error(fmt::format("line {}: {}", line, error.what()));
    }
  }

  [[nodiscard]] const trace_row& header() const { return header_; }
  ipc::trace_builder take() {
    times_.finish();
    return std::move(arrivals_);
  }

 private:
  [[nodiscard]] trace_row without_time(trace_row cells) const {
    cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(column_));
    return cells;
  }

  trace_row header_;
  std::size_t column_;
  time_column times_;
  ipc::trace_builder arrivals_;
  std::size_t rows_ = 0;
};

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

/// Finds the header of a table, below any titles, by the first row of times under it.
class header_finder {
 public:
  explicit header_finder(const tenant_settings& settings) : settings_(&settings) {}

  /// The header, if this row is the first of the data.
  std::optional<trace_row> header_above(const trace_row& row) {
    const auto has_time = [&](std::size_t column) {
      return column < row.size() && looks_like_time(row[column]);
    };
    // A first row that lacks its time is still data, and is refused as such.
    const bool is_data = row.size() == above_.size() && time_columns_in(row, *settings_).empty() &&
                         std::ranges::any_of(row, looks_like_time) &&
                         std::ranges::none_of(above_, looks_like_time);
    if (const auto columns = time_columns_in(above_, *settings_);
        std::ranges::any_of(columns, has_time) || (is_data && !columns.empty())) {
      return above_;
    }
    if (row.size() == 1 && has_time(0) && widest_.size() <= 1) {
      return above_.size() == 1 ? above_ : trace_row{""};
    }
    if (filled_cells(row) > filled_cells(widest_)) {
      widest_ = row;
    }
    above_ = row;
    return std::nullopt;
  }

  /// For a table in which none was found.
  [[noreturn]] void refuse() const {
    require(widest_.size() < 2 || std::ranges::none_of(widest_, looks_like_time),
            "it has several columns, or decimal commas, and no header; add a row that names the "
            "columns");
    require(!widest_.empty(), "it is empty");
    throw input_error(
        fmt::format("there are no times under {}; allowed: numbers, or dates with the year first",
                    in_quotes(widest_[only_time_column(widest_, *settings_)])));
  }

 private:
  static std::ptrdiff_t filled_cells(const trace_row& row) {
    return std::ssize(row) - std::ranges::count(row, "");
  }

  const tenant_settings* settings_;
  trace_row above_;
  trace_row widest_;
};

ipc::trace_builder read_table(std::string_view text, const tenant_settings& settings) {
  const char separator = separator_of(text);
  header_finder finder{settings};
  std::optional<arrival_reader> reader;
  read_csv_rows(text, separator, [&](trace_row& cells, std::size_t line) {
    while (cells.back().empty()) {
      cells.pop_back();
    }
    if (const auto header = reader ? std::nullopt : finder.header_above(cells)) {
      reader.emplace(*header, only_time_column(*header, settings), settings.replay_times,
                     separator == ';');
    }
    if (reader) {
      reader->add(cells, line);
    }
  });
  if (!reader) {
    finder.refuse();
  }
  return reader->take();
}

json object_on_line(std::string_view text, std::size_t line) {
  try {
    if (json object = parse_json(text); object.is_object()) {
      return object;
    }
  } catch (const input_error&) {  // NOLINT(bugprone-empty-catch): the message below says more
  }
  throw input_error(fmt::format(
      "line {} is no JSON object; JSON Lines have one whole object on each line", line));
}

std::string cell_of(const json& object, const std::string& column) {
  const auto& members = object.get_ref<const json::object_t&>();
  auto found = members.find(column);
  if (found == members.end()) {
    found = std::ranges::find(members, canonical_name(column),
                              [](const auto& each) { return canonical_name(each.first); });
  }
  std::string cell = found == members.end() || found->second.is_null()
                         ? ""
                         : workloads::scalar_text(found->second);
  std::erase(cell, '\0');
  return cell;
}

/// The keys of the first object are the columns.
ipc::trace_builder read_json_lines(std::string_view text, const tenant_settings& settings) {
  std::optional<arrival_reader> reader;
  for (std::size_t line = 1; !text.empty(); ++line) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string_view own = trimmed(text.substr(0, length));
    text.remove_prefix(length);
    if (own.empty()) {
      continue;
    }
    const json object = object_on_line(own, line);
    trace_row cells;
    if (!reader) {
      for (const auto& member : object.items()) {
        cells.push_back(printable(member.key()));
      }
      reader.emplace(cells, only_time_column(cells, settings), settings.replay_times, false);
      cells.clear();
    }
    for (const std::string& column : reader->header()) {
      cells.push_back(cell_of(object, column));
    }
    reader->add(cells, line);
  }
  return reader ? reader->take() : ipc::trace_builder{{}};
}

}  // namespace

ipc::trace_builder read_trace(std::string bytes, const tenant_settings& settings) {
  std::string text = as_utf8(std::move(bytes));
  require(text.find('\0') == std::string::npos,
          "it is not text; if it is compressed or a workbook, save it as CSV");
  if (text.find('\n') == std::string::npos) {
    std::ranges::replace(text, '\r', '\n');
  }
  const std::string_view start = trimmed(text);
  const bool is_json = start.starts_with('{') || (start.starts_with('[') && start.ends_with(']'));
  return is_json ? read_json_lines(text, settings) : read_table(text, settings);
}

}  // namespace cotenant::launcher
