#include "launcher/planning/traces/time_column.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

#include "model/support/error.hpp"

namespace cotenant::launcher {

namespace {

using namespace std::chrono_literals;

constexpr auto time_names =
    names("timestamp", "time", "ts", "t", "date", "datetime", "arrival", "arrivaltime", "arrived",
          "arrivedat", "start", "starttime", "started", "startedat", "offset", "createdat");
constexpr auto gap_names =
    names("gap", "gaps", "interval", "delta", "interarrival", "interarrivaltime");

/// "Arrival time (ms)" is the stem "arrivaltime" and a unit.
struct column_name {
  std::string stem;
  std::optional<nanoseconds> unit;

  explicit column_name(std::string_view text) {
    static const std::map<std::string, nanoseconds> units_by_prefix{
        {"", 1s},   {"m", 1ms},     {"milli", 1ms}, {"u", 1us},   {"µ", 1us},
        {"μ", 1us}, {"micro", 1us}, {"n", 1ns},     {"nano", 1ns}};
    static const RE2 seconds{"(.*?)(?:s|secs?|seconds)"};
    std::string name = canonical_name(text);
    std::ranges::replace_if(
        name, [](char c) { return std::string_view{"()[]/@#,"}.find(c) != std::string_view::npos; },
        '-');
    std::vector<std::string> words = split(name, '-');
    std::erase(words, "");
    if (std::string prefix; !words.empty() && RE2::FullMatch(words.back(), seconds, &prefix) &&
                            units_by_prefix.contains(prefix)) {
      unit = units_by_prefix.at(prefix);
      words.pop_back();
    }
    stem = joined(words, "");
  }

  [[nodiscard]] bool is_of_gaps() const { return std::ranges::count(gap_names, stem) != 0; }
};

std::optional<long double> number_in(std::string_view cell) {
  long double number = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  return error == std::errc{} && end == cell.data() + cell.size() ? std::optional{number}
                                                                  : std::nullopt;
}

bool names_durations(std::string_view column) {
  static const RE2 words{"latency|duration|elapsed|took|rtt|(response|service|request)time"};
  return RE2::PartialMatch(column_name{column}.stem, words);
}

bool is_dated(const std::string& cell) {
  return date_reader{false}.read(cell) || is_time_of_day(cell);
}

/// A column of dates goes before one of numbers, whose name may be that of a duration.
std::vector<std::size_t> likely_time_columns(const std::vector<std::string>& header,
                                             const std::vector<std::string>& row,
                                             const tenant_settings& settings) {
  std::vector<std::size_t> named = named_time_columns(header, settings);
  if (settings.replay_column) {
    return named;
  }
  std::erase_if(named, [&](std::size_t column) { return is_day(row[column]); });
  std::vector<std::size_t> dated;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (settings.replay_times <= time_format::dates && is_dated(row[column]) &&
        !names_durations(header[column])) {
      dated.push_back(column);
    }
  }
  std::vector<std::size_t> both;
  std::ranges::set_intersection(named, dated, std::back_inserter(both));
  if (!both.empty()) {
    return both;
  }
  const bool is_vague = std::ranges::all_of(
      named, [&](std::size_t column) { return column_name{header[column]}.stem == "time"; });
  return is_vague && !dated.empty() ? dated : named;
}

std::size_t only_time_column(const std::vector<std::string>& header,
                             const std::vector<std::string>& row, const tenant_settings& settings) {
  const std::vector<std::size_t> found = likely_time_columns(header, row, settings);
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

}  // namespace

std::vector<std::size_t> named_time_columns(const std::vector<std::string>& header,
                                            const tenant_settings& settings) {
  const auto is_named = [&](const std::string& column) {
    if (settings.replay_column) {
      return canonical_name(column) == canonical_name(*settings.replay_column);
    }
    const column_name name{column};
    return name.is_of_gaps() || std::ranges::count(time_names, name.stem) != 0;
  };
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (is_named(header[column])) {
      found.push_back(column);
    }
  }
  return found;
}

bool looks_like_time(std::string_view cell) {
  return cell.find_first_of("0123456789") <= 1 &&
         (cell.find_first_not_of("0123456789+-.,:/ eETZUC") == std::string_view::npos ||
          is_dated(std::string{cell}));
}

time_column::time_column(const std::vector<std::string>& header,
                         const std::vector<std::string>& first_row, const tenant_settings& settings,
                         bool decimal_comma)
    : column_(only_time_column(header, first_row, settings)),
      name_(header[column_]),
      was_named_(settings.replay_column.has_value()),
      may_hold_dates_(settings.replay_times <= time_format::dates),
      decimal_comma_(decimal_comma),
      dates_(!settings.replay_count) {
  const column_name named{
      settings.replay_times == time_format::automatic ? name_ : name_of(settings.replay_times)};
  unit_ = named.unit;
  holds_gaps_ = named.is_of_gaps();
  if (is_time_of_day(first_row[column_])) {
    const auto day = std::ranges::find_if(first_row, is_day);
    lacks_days_ = day == first_row.end();
    if (!lacks_days_) {
      day_column_ = day - first_row.begin();
    }
  }
}

void time_column::course::add(long double number) {
  if (least <= most) {
    rises += number > last ? 1 : 0;
    falls += number < last ? 1 : 0;
    fall += std::max(last - number, 0.0L);
  }
  last = number;
  least = std::min(least, number);
  most = std::max(most, number);
}

/// Times that were logged a little out of order, or newest first, do not go up and down so.
bool time_column::course::is_that_of_durations() const {
  const long double range = most - least;
  return 3 * falls >= rises && 3 * rises >= falls && 2 * fall > range && least < 100 * range;
}

nanoseconds time_column::read_number(const std::string& cell, long double number) {
  if (!unit_) {
    throw input_error(
        fmt::format("the time {} is a number without a unit; give --replay-times s, ms, us or ns, "
                    "or for the gaps between arrivals gaps-s, gaps-ms, gaps-us or gaps-ns",
                    in_quotes(cell)));
  }
  if (number >= 1e9 && cell.find("E+") != std::string::npos) {
    throw input_error(
        fmt::format("the time {} has been rounded, as a spreadsheet does; save all its digits",
                    in_quotes(cell)));
  }
  long double time_ns = number * static_cast<long double>(unit_->count());
  if (holds_gaps_) {
    require(number >= 0, "a gap is negative");
    time_ns = sum_of_gaps_ns_ += time_ns;
  }
  if (!(std::abs(time_ns) < 4e18L)) {
    throw input_error(
        fmt::format("the time {} is out of range; is its unit right?", in_quotes(cell)));
  }
  has_had_numbers_ = true;
  numbers_.add(number);
  // The spellings tell finish() whether a point may separate thousands.
  const std::size_t point = cell.find('.');
  if (point == std::string::npos) {
    largest_whole_ = std::max(largest_whole_, number);
  } else if (point + 4 != cell.size() || number < 1 || number >= 1000) {
    has_had_decimals_ = true;
  } else if (cell.ends_with('0') || (number < largest_whole_ && !holds_gaps_)) {
    may_be_thousands_ = cell;
  }
  return nanoseconds{std::llround(time_ns)};
}

void time_column::finish() const {
  // Whatever writes 500 without decimals writes one and a half as 1.5, not 1.500.
  require(may_be_thousands_.empty() || has_had_decimals_ || largest_whole_ < 10 ||
              largest_whole_ >= 1000,
          fmt::format("a time such as {} may have decimals or a thousands separator; save the "
                      "times without such separators",
                      may_be_thousands_));
  require(was_named_ || holds_gaps_ || !has_had_numbers_ ||
              !(names_durations(name_) || numbers_.is_that_of_durations()),
          fmt::format("its {} look like durations, and not like times of arrival; {}",
                      name_.empty() ? "numbers" : "numbers in " + in_quotes(name_),
                      name_.empty() ? "sort them, or for gaps give --replay-times gaps-s"
                                    : "give the column of arrivals as --replay-column, even if it "
                                      "is this one"));
}

std::optional<nanoseconds> time_column::read_date(const std::string& cell) {
  auto date = dates_.read(lacks_days_ ? "1970-01-01 " + cell : cell);
  if (date && lacks_days_) {
    // The day is the one that puts the time nearest to that of the row above.
    *date += has_had_dates_ ? std::chrono::round<std::chrono::days>(last_date_ - *date) : 0h;
    last_date_ = *date;
  }
  return date;
}

nanoseconds time_column::next(const std::vector<std::string>& row) {
  std::string cell = row[column_];
  require(!cell.empty(), "it has no time");
  if (day_column_) {
    cell = row[*day_column_] + ' ' + cell;
  }
  if (decimal_comma_ && cell.find('.') == std::string::npos) {
    boost::replace_first(cell, ",", ".");
  }
  if (const auto date = may_hold_dates_ && !has_had_numbers_ ? read_date(cell) : std::nullopt) {
    has_had_dates_ = true;
    return *date;
  }
  const auto number = number_in(cell);
  if (number && !has_had_dates_) {
    return read_number(cell, *number);
  }
  if (number || has_had_numbers_) {
    throw input_error(fmt::format("the time {} is not a {}, as those above it are", in_quotes(cell),
                                  number ? "date" : "number"));
  }
  throw input_error(fmt::format("the time {} is {}", in_quotes(cell),
                                may_hold_dates_ ? "neither a number nor a date with its year first "
                                                  "and with seconds, as in 2024-03-05 23:59:58.9"
                                                : "not a number"));
}

}  // namespace cotenant::launcher
