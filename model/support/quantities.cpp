#include "model/support/quantities.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::inline model {
namespace {

struct suffix {
  std::string_view name;
  std::int64_t factor;
};

// Largest first, which is the order that the exact printers try them in.
constexpr auto multipliers = std::to_array<suffix>({{"Ti", 1LL << 40},
                                                    {"T", 1'000'000'000'000},
                                                    {"Gi", 1 << 30},
                                                    {"G", 1'000'000'000},
                                                    {"Mi", 1 << 20},
                                                    {"M", 1'000'000},
                                                    {"Ki", 1 << 10},
                                                    {"k", 1'000},
                                                    {"", 1}});
constexpr auto time_units = std::to_array<suffix>({{"s", 1'000'000'000},
                                                   {"ms", 1'000'000},
                                                   {"us", 1'000},
                                                   {"ns", 1},
                                                   {"µs", 1'000},
                                                   {"μs", 1'000},
                                                   {"sec", 1'000'000'000},
                                                   {"min", 60'000'000'000},
                                                   {"h", 3'600'000'000'000}});

// Beyond this a double no longer holds every whole number.
constexpr double largest_exact = 0x1p53;

struct quantity {
  double number;
  std::string unit;
};

quantity read_quantity(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) {
    text.remove_prefix(1);
  }
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  require(error == std::errc{} && std::isfinite(number), "is not a number");
  // "1,000" would otherwise run as the axis 1, 0.
  if (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') {
    throw input_error("has a leading zero (a comma separates values, not thousands or decimals)");
  }
  return {number, canonical_name(text.substr(static_cast<std::size_t>(end - text.data())))};
}

double scaled(const quantity& value, std::span<const suffix> units = multipliers,
              std::string_view if_unknown = "has an unknown unit") {
  const auto unit = std::ranges::find(units, value.unit,
                                      [](const suffix& each) { return canonical_name(each.name); });
  require(unit != units.end(), if_unknown);
  const double number = value.number * static_cast<double>(unit->factor);
  require(std::abs(number) <= largest_exact, "is out of range");
  return number;
}

std::int64_t whole(double number) {
  // 4.1M is whole, though 4.1 has no exact binary form.
  require(std::abs(number - std::round(number)) <= std::abs(number) * 1e-15,
          "is not a whole number");
  return std::llround(number);
}

/// One of the units must have the factor 1.
std::string exact_text(std::int64_t value, std::span<const suffix> units) {
  const suffix unit =
      *std::ranges::find(units, 0, [&](suffix each) { return value % each.factor; });
  return fmt::format("{}{}", value / unit.factor, unit.name);
}

}  // namespace

double parse_number(std::string_view text) { return scaled(read_quantity(text)); }

std::int64_t parse_count(std::string_view text) { return whole(parse_number(text)); }

std::int64_t parse_size(std::string_view text) {
  quantity value = read_quantity(text);
  if (!value.unit.ends_with('b')) {
    return whole(scaled(value));
  }
  value.unit.pop_back();
  const std::int64_t bytes = whole(scaled(value));
  require(bytes % element_bytes == 0, "is not a whole number of 4-byte elements");
  return bytes / element_bytes;
}

nanoseconds parse_duration(std::string_view text) {
  const quantity value = read_quantity(text);
  if (value.unit.empty() && value.number == 0) {
    return {};
  }
  return nanoseconds{
      std::llround(scaled(value, time_units, "needs one of the units ns, us, ms, s, min, h"))};
}

double parse_percent(std::string_view text) {
  const quantity value = read_quantity(text);
  require(value.unit == "%", "needs a % sign");
  return value.number;
}

std::string count_text(std::int64_t count) {
  return count == 0 ? "0" : exact_text(count, multipliers);
}

std::string duration_text(nanoseconds duration) { return exact_text(duration.count(), time_units); }

std::string bytes_text(double bytes) {
  constexpr auto units = std::to_array<std::string_view>({"B", "KiB", "MiB", "GiB", "TiB", "PiB"});
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) {
    bytes /= 1024;
  }
  return fmt::format("{:.{}g} {}", bytes, bytes >= 999.5 ? 4 : 3, units.at(unit));
}

}  // namespace cotenant::inline model
