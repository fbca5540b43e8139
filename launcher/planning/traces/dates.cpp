#include "launcher/planning/traces/dates.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <re2/re2.h>

namespace cotenant::launcher {

namespace {

using namespace std::chrono_literals;

std::string with_year_first(const std::string& text) {
  static const RE2 logged{R"(\[?(\d\d?)[/ -]([A-Z][a-z]{2})[/ -](\d{4})[: ]([^\]]*)\]?)"};
  constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
  std::string day;
  std::string month;
  std::string year;
  std::string time;
  return RE2::FullMatch(text, logged, &day, &month, &year, &time)
             ? fmt::format("{}-{}-{} {}", year, (months.find(month) / 3) + 1, day, time)
             : text;
}

std::optional<nanoseconds> seconds_in(std::string text) {
  std::ranges::replace(text, ',', '.');
  double seconds = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, seconds, std::chars_format::fixed);
  return error == std::errc{} && end == last && seconds >= 0 && seconds < 61
             ? std::optional{from_seconds(seconds)}
             : std::nullopt;
}

}  // namespace

std::optional<nanoseconds> date_reader::read(const std::string& text) {
  const std::size_t known = before_seconds_.size() + after_seconds_.size();
  if (known > 0 && text.size() > known && text.starts_with(before_seconds_) &&
      text.ends_with(after_seconds_)) {
    if (const auto seconds = seconds_in(text.substr(before_seconds_.size(), text.size() - known))) {
      return minute_ + *seconds;
    }
  }
  // Other centuries would overflow the clock.
  static const RE2 form{
      R"(((?:19|20)\d\d)[-/](\d\d?)[-/](\d\d?)[T ]+([01]?\d|2[0-3]):([0-5]?\d))"
      R"((?::(\d\d?(?:[.,]\d*)?))?( *(?:Z|UTC|GMT|([-+])([01]\d):?([0-5]\d)?)?))"};
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  int hours = 0;
  int minutes = 0;
  std::string seconds_text;
  std::string zone;
  std::string sign;
  std::string zone_hours;
  std::string zone_minutes;
  if (!RE2::FullMatch(with_year_first(text), form, &year, &month, &day, &hours, &minutes,
                      &seconds_text, &zone, &sign, &zone_hours, &zone_minutes)) {
    return std::nullopt;
  }
  namespace chrono = std::chrono;
  const chrono::year_month_day date{chrono::year{year}, chrono::month{month}, chrono::day{day}};
  const auto seconds = seconds_in(seconds_text.empty() && !needs_seconds_ ? "0" : seconds_text);
  if (!date.ok() || !seconds) {
    return std::nullopt;
  }
  minute_ = chrono::sys_days{date}.time_since_epoch() + (1h * hours) + (1min * minutes) -
            (1h * std::stoi(sign + '0' + zone_hours)) -
            (1min * std::stoi(sign + '0' + zone_minutes));
  const bool is_reusable = !seconds_text.empty() && text.ends_with(seconds_text + zone);
  after_seconds_ = is_reusable ? zone : "";
  before_seconds_ =
      text.substr(0, is_reusable ? text.size() - seconds_text.size() - zone.size() : 0);
  return minute_ + *seconds;
}

bool is_day(const std::string& text) {
  static const RE2 form{R"(\d{1,4}[-/.]\d\d?[-/.]\d{1,4})"};
  return RE2::FullMatch(text, form);
}

bool is_time_of_day(const std::string& text) {
  static const RE2 form{R"(\d\d?:\d\d(:\d\d([.,]\d*)?)?( *(Z|UTC|GMT|[-+][\d:]+))?)"};
  return RE2::FullMatch(text, form);
}

}  // namespace cotenant::launcher
