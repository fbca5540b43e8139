#include "model/support/csv.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <ratio>

#include <boost/spirit/home/x3.hpp>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::inline model {

parsed_row first_csv_row(std::string_view text, char separator) {
  namespace x3 = boost::spirit::x3;
  std::vector<std::string> cells;
  cells.reserve(8);
  std::string cell;
  const auto append = [&](auto& parsed) {
    cell.append(x3::_attr(parsed).begin(), x3::_attr(parsed).size());
  };
  const auto end_cell = [&] {
    cells.emplace_back(trimmed(cell));
    cell.clear();
  };
  const auto keep = [&](const auto& part) { return x3::raw[part][append]; };
  const auto opening = *x3::lit(' ') >> '"';
  // Between quotes, "" stands for one quote, and any line ending for a line feed.
  const auto piece = keep(+(~x3::char_('"') - '\r')) | ('"' >> keep(x3::lit('"'))) |
                     x3::eol[([&] { cell += '\n'; })];
  const auto quoted = opening >> *piece >> '"' >> *x3::lit(' ');
  const auto plain = !opening >> keep(*(~x3::char_(separator) - '\r' - '\n'));
  const auto row = (x3::omit[quoted | plain][end_cell] % separator) >> (x3::eol | x3::eoi);
  const char* end = text.data();
  if (!x3::parse(end, end + text.size(), row)) {
    throw input_error(
        "a quote is never closed, or text follows it; inside a quoted cell, write each quote "
        "twice");
  }
  const std::size_t width = cells.size();
  while (!cells.empty() && cells.back().empty()) {
    cells.pop_back();
  }
  return {std::move(cells), {end, text.data() + text.size()}, width};
}

std::vector<parsed_row> first_csv_rows(std::string_view text, char separator) {
  std::vector<parsed_row> rows;
  try {
    while (!text.empty() && rows.size() < 1000) {
      parsed_row row = first_csv_row(text, separator);
      text = row.below;
      if (!row.cells.empty()) {
        rows.push_back(std::move(row));
      }
    }
  } catch (const input_error&) {  // NOLINT(bugprone-empty-catch): the full reading reports it
  }
  return rows;
}

char separator_of(std::string_view text) {
  char best = '\t';
  std::size_t most_rows = 0;
  // In a tie the comma loses, since it may be a decimal sign.
  for (const char separator : {';', '\t', ','}) {
    std::map<std::size_t, std::size_t, std::greater<>> rows_by_width;
    for (const parsed_row& row : first_csv_rows(text, separator)) {
      ++rows_by_width[row.width];
    }
    const auto usual =
        std::ranges::max_element(rows_by_width, {}, [](const auto& entry) { return entry.second; });
    if (usual != rows_by_width.end() && usual->first > 1 && usual->second > most_rows) {
      best = separator;
      most_rows = usual->second;
    }
  }
  return best;
}

std::optional<std::uint64_t> whole_number_in(std::string_view cell) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), number);
  // Three zeros may be thousands, and are left out.
  const std::string_view rest{end, cell.end()};
  const bool is_whole = rest.empty() || ((rest[0] == '.' || rest[0] == ',') && rest.size() != 4 &&
                                         rest.find_first_not_of('0', 1) == std::string_view::npos);
  if (error == std::errc{} && is_whole) {
    return number <= std::giga::num ? std::optional{number} : std::nullopt;
  }
  // A spreadsheet may write 3100 as 3,100 or as 3.10E+03.
  std::string plain{cell};
  if (rest.size() == 4 && rest[0] == ',' && rest != ",000") {
    std::erase(plain, ',');
  } else if (rest.find_first_of("eE") == std::string_view::npos) {
    return std::nullopt;
  }
  double value = -1;
  const char* const stop = std::from_chars(plain.data(), plain.data() + plain.size(), value).ptr;
  return stop == plain.data() + plain.size() && value >= 0 && value <= std::giga::num &&
                 value == std::floor(value)
             ? std::optional{static_cast<std::uint64_t>(value)}
             : std::nullopt;
}

std::uint64_t count_in_cell(std::string_view column, std::string_view cell) {
  if (const auto number = whole_number_in(cell)) {
    return *number;
  }
  throw input_error(cell.empty() ? "it has no " + printable(column)
                                 : "its " + printable(column) + ' ' + in_quotes(cell) +
                                       " is not a plain whole number");
}

}  // namespace cotenant::inline model
