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
          "arrivedat", "start", "starttime", "offset", "createdat");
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

/// Other orders of day and month cannot be told apart, and other centuries overflow the clock.
std::optional<nanoseconds> date_in(const std::string& cell) {
  namespace chrono = std::chrono;
  static const RE2 form{
      R"(((?:19|20)\d\d)[-/](\d\d?)[-/](\d\d?)[T ]+([01]?\d|2[0-3]):([0-5]?\d):([0-5]?\d(?:\.\d*)?))"
      R"( *(?:Z|UTC|([-+])([01]\d):?([0-5]\d)?)?)"};
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  int hours = 0;
  int minutes = 0;
  double seconds = 0;
  std::string sign;
  std::string zone_hours;
  std::string zone_minutes;
  if (!RE2::FullMatch(cell, form, &year, &month, &day, &hours, &minutes, &seconds, &sign,
                      &zone_hours, &zone_minutes)) {
    return std::nullopt;
  }
  const chrono::year_month_day date{chrono::year{year}, chrono::month{month}, chrono::day{day}};
  const auto zone =
      (1h * std::stoi(sign + '0' + zone_hours)) + (1min * std::stoi(sign + '0' + zone_minutes));
  const auto time =
      (1h * hours) + (1min * minutes) + chrono::round<nanoseconds>(1s * seconds) - zone;
  return date.ok() ? std::optional{chrono::sys_days{date}.time_since_epoch() + time} : std::nullopt;
}

}  // namespace

bool names_times(std::string_view column) {
  const column_name name{column};
  return name.is_of_gaps() || std::ranges::count(time_names, name.stem) != 0;
}

bool looks_like_time(std::string_view cell) {
  return cell.find_first_of("0123456789") <= 1 &&
         cell.find_first_not_of("0123456789+-.,:/ eETZUC") == std::string_view::npos;
}

time_column::time_column(time_format format, std::string_view name, bool decimal_comma)
    : may_hold_dates_(format <= time_format::dates), decimal_comma_(decimal_comma) {
  const column_name named{format == time_format::automatic ? name : name_of(format)};
  unit_ = named.unit;
  holds_gaps_ = named.is_of_gaps();
}

nanoseconds time_column::read_number(const std::string& cell, long double number) {
  if (!unit_) {
    throw input_error(
        fmt::format("the time {} is a number without a unit; give --replay-times s, ms or us, or "
                    "for the gaps between arrivals gaps-s, gaps-ms or gaps-us",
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
}

nanoseconds time_column::next(std::string cell) {
  require(!cell.empty(), "it has no time");
  if (decimal_comma_ && cell.find('.') == std::string::npos) {
    boost::replace_first(cell, ",", ".");
  }
  const auto number = number_in(cell);
  if (number ? has_had_dates_ : has_had_numbers_) {
    throw input_error(fmt::format("the time {} is not a {}, as those above it are", in_quotes(cell),
                                  number ? "date" : "number"));
  }
  if (number) {
    return read_number(cell, *number);
  }
  if (const auto date = may_hold_dates_ ? date_in(cell) : std::nullopt) {
    has_had_dates_ = true;
    return *date;
  }
  throw input_error(fmt::format("the time {} is {}", in_quotes(cell),
                                may_hold_dates_ ? "neither a number nor a date with its year first "
                                                  "and with seconds, as in 2024-03-05 23:59:58.9"
                                                : "not a number"));
}

}  // namespace cotenant::launcher
