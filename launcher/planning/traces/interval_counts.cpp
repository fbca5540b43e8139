#include "launcher/planning/traces/interval_counts.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <re2/re2.h>

#include "model/support/csv.hpp"
#include "model/support/error.hpp"

namespace cotenant::launcher {

namespace {

std::optional<double> seconds_of_rate(const std::string& column) {
  static const RE2 by_minute{R"(\b[qr]pm\b|(/|per-?)min)"};
  static const RE2 by_second{R"(\b([qr]ps|i?rate)\b|(/|per-?)s(ec(ond)?)?\b)"};
  const std::string name = canonical_name(column);
  if (RE2::PartialMatch(name, by_minute)) {
    return 60;
  }
  return RE2::PartialMatch(name, by_second) ? std::optional{1.0} : std::nullopt;
}

}  // namespace

bool names_counts(const std::string& column) {
  static const RE2 counted{
      R"(((num|total|request)-?)?(values?|counts?|requests|reqs|hits|calls|arrivals|invocations|n))"};
  static const RE2 of_others{"token|byte|fail|error"};
  const std::string name = canonical_name(column);
  return (seconds_of_rate(column) || RE2::FullMatch(name, counted)) &&
         !RE2::PartialMatch(name, of_others);
}

interval_counts::interval_counts(std::string column)
    : column_(std::move(column)), rate_per_s_(seconds_of_rate(column_)) {}

void interval_counts::add(nanoseconds time, const std::string& amount,
                          std::vector<std::string> cells) {
  constexpr std::size_t most_rows = 2'000'000;
  require(rows_.size() < most_rows, "there are too many intervals; allowed: up to 2M");
  double number = 0;
  try {
    number =
        rate_per_s_ ? parse_number(amount) : static_cast<double>(count_in_cell(column_, amount));
    require(number >= 0 && number < 1e9, "is out of range");
  } catch (const input_error& error) {
    throw input_error(
        rate_per_s_
            ? fmt::format("its {} {} {}", printable(column_), in_quotes(amount), error.what())
            : error.what() + std::string{"; if the column is a rate, name it qps"});
  }
  rows_.push_back({time, number, std::move(cells)});
}

void interval_counts::store(stored_trace& into, nanoseconds interval) const {
  const double factor = rate_per_s_ ? to_seconds(interval) / *rate_per_s_ : 1;
  // Fractions of an arrival are carried to the next interval.
  double owed = 0;
  for (const row& each : rows_) {
    owed += each.amount * factor;
    const double arrivals = std::clamp(std::round(owed), 0.0, 1e12);
    into.add(each.time, each.cells, static_cast<std::uint64_t>(arrivals));
    owed -= arrivals;
  }
}

}  // namespace cotenant::launcher
