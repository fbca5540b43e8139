#include "launcher/planning/traces/time_column.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <regex>
#include <string>
#include <string_view>
#include <utility>

#include <boost/algorithm/string/replace.hpp>
#include <date/date.h>
#include <fmt/format.h>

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
    const std::map<std::string, nanoseconds> units{{"s", 1s},
                                                   {"sec", 1s},
                                                   {"secs", 1s},
                                                   {"seconds", 1s},
                                                   {"ms", 1ms},
                                                   {"msec", 1ms},
                                                   {"millis", 1ms},
                                                   {"milliseconds", 1ms},
                                                   {"us", 1us},
                                                   {"µs", 1us},
                                                   {"μs", 1us},
                                                   {"usec", 1us},
                                                   {"microseconds", 1us},
                                                   {"ns", 1ns},
                                                   {"nanoseconds", 1ns}};
    std::string name = canonical_name(text);
    std::ranges::replace_if(
        name, [](char c) { return std::string_view{"()[]/@#"}.find(c) != std::string_view::npos; },
        '-');
    std::vector<std::string> words = split(name, '-');
    std::erase(words, "");
    if (!words.empty() && units.contains(words.back())) {
      unit = units.at(words.back());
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
  if (format == time_format::automatic) {
    unit_ = column_name{name}.unit;
    holds_gaps_ = column_name{name}.is_of_gaps();
  } else if (format != time_format::dates) {
    unit_ = column_name{name_of(format)}.unit;
    holds_gaps_ = column_name{name_of(format)}.is_of_gaps();
  }
}

/// The date library computes with a field that it could not read, so it is given only whole dates.
bool time_column::has_shape_of_date(std::string text) {
  static const std::regex shapes{R"(0000-00?-00? +00?:00?:00?(\.0*)? *(Z|[-+]00(:?00)?)?)"};
  constexpr std::size_t longest = 64;
  std::ranges::replace_if(text, [](char c) { return c >= '1' && c <= '9'; }, '0');
  if (text != date_shape_ && (text.size() > longest || !std::regex_match(text, shapes))) {
    return false;
  }
  date_shape_ = std::move(text);
  return true;
}

nanoseconds time_column::read_date(const std::string& cell) {
  // Other orders of day and month cannot be told apart, and other years overflow the clock.
  std::string text = boost::replace_last_copy(cell, "UTC", "Z");
  std::ranges::replace(text, 'T', ' ');
  std::ranges::replace(text, '/', '-');
  if (may_hold_dates_ && (cell.starts_with("19") || cell.starts_with("20")) &&
      has_shape_of_date(text)) {
    for (const char* format : {"%F %T", "%F %T Z", "%F %T %Ez", "%F %T %z"}) {
      date_text_.clear();
      date_text_.str(text);
      date::sys_time<nanoseconds> time;
      if (date::from_stream(date_text_, format, time) && date_text_.peek() == EOF) {
        has_had_dates_ = true;
        return time.time_since_epoch();
      }
    }
  }
  throw input_error(fmt::format("the time {} is {}", in_quotes(cell),
                                may_hold_dates_ ? "neither a number nor a date with its year first "
                                                  "and with seconds, as in 2024-03-05 23:59:58.9"
                                                : "not a number"));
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
  note_spelling(cell, number);
  return nanoseconds{std::llround(time_ns)};
}

void time_column::note_spelling(const std::string& cell, long double number) {
  const std::size_t point = cell.find('.');
  if (point == std::string::npos) {
    largest_whole_ = std::max(largest_whole_, number);
  } else if (point + 4 != cell.size() || number < 1 || number >= 1000) {
    has_had_decimals_ = true;
  } else if (cell.ends_with('0') || (number < largest_whole_ && !holds_gaps_)) {
    may_be_thousands_ = cell;
  }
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
  if (decimal_comma_ && cell.find('.') == std::string::npos) {
    boost::replace_first(cell, ",", ".");
  }
  const auto number = number_in(cell);
  if (number ? has_had_dates_ : has_had_numbers_) {
    throw input_error(fmt::format("the time {} is not a {}, as those above it are", in_quotes(cell),
                                  number ? "date" : "number"));
  }
  return number ? read_number(cell, *number) : read_date(cell);
}

}  // namespace cotenant::launcher
