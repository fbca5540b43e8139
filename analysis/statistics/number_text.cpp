#include "analysis/statistics/number_text.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/format.h>

namespace cotenant::analysis {
namespace {

/// The power of ten of the leading digit.
int magnitude(double value) {
  return std::isnormal(value) ? static_cast<int>(std::floor(std::log10(std::abs(value)))) : 0;
}

enum class rounding : std::uint8_t { nearest, down, up };

/// To a multiple of 10^place, with commas between thousands.
std::string text_to_place(double value, int place, rounding mode = rounding::nearest) {
  const double step = std::pow(10.0, place);
  constexpr double slack = 1e-9;  // 0.07 / 0.01 is a little over 7
  double steps = std::round(value / step);
  if (mode != rounding::nearest) {
    steps = mode == rounding::up ? std::ceil((value / step) - slack)
                                 : std::floor((value / step) + slack);
  }
  std::string text = fmt::format("{:.{}f}", (steps * step) + 0.0, std::max(-place, 0));
  const std::size_t first_digit = text.starts_with('-') ? 1 : 0;
  for (auto at = std::min(text.find('.'), text.size()); at > first_digit + 3; at -= 3) {
    text.insert(at - 3, ",");
  }
  return text;
}

/// The last place that an uncertainty supports: its leading digit, or the next if that is 1 or 2.
/// No figure gets more than `most_digits`, however alike its trials were.
int supported_place(double value, const std::optional<interval>& range, int most_digits) {
  const int finest = magnitude(value) - most_digits + 1;
  if (!range) {
    return magnitude(value) - 2;
  }
  const double half_width = range->half_width();
  if (half_width <= 0) {
    return finest;
  }
  const int leading = magnitude(half_width);
  const int place = half_width / std::pow(10.0, leading) < 3 ? leading - 1 : leading;
  return std::clamp(place, finest, magnitude(value) - 1);
}

int place_of(const estimate& value) { return supported_place(value.mean, value.ci95(), 5); }

}  // namespace

std::string rounded_text(std::optional<double> value, int digits) {
  if (!value) {
    return "-";
  }
  if (*value == 0) {
    return "0";
  }
  // 0.9999 rounds up into the next power of ten, where it needs one decimal fewer.
  const double nudged = *value * (1 + (0.5 * std::pow(10.0, -digits)));
  return text_to_place(*value, magnitude(nudged) - digits + 1);
}

std::string mean_text(const estimate& value) {
  return value.mean == 0 ? "0" : text_to_place(value.mean, place_of(value));
}

std::string lower_bound_text(std::optional<double> value, bool is_lower_bound) {
  return (value && is_lower_bound ? "over " : "") + rounded_text(value);
}

std::string range_text(double value, interval range) {
  if (rounded_text(range.low) == rounded_text(range.high)) {
    return rounded_text(value);
  }
  return std::isfinite(range.high)
             ? fmt::format("{} [{}, {}]", rounded_text(value), rounded_text(range.low),
                           rounded_text(range.high))
             : fmt::format("{} [{} or more]", rounded_text(value), rounded_text(range.low));
}

std::string estimate_text(const std::optional<estimate>& value) {
  if (!value) {
    return "-";
  }
  const auto range = value->ci95();
  if (value->range && range) {
    return range_text(value->mean, *range);
  }
  // Rounding takes the half-width up, and may take the mean down.
  if (range && value->mean > 0 && range->low <= 1.5 * std::pow(10.0, place_of(*value))) {
    return rounded_text(value->mean, 2) + " [very wide]";
  }
  return range && value->mean != 0
             ? mean_text(*value) + " ± " +
                   text_to_place(range->half_width(), place_of(*value), rounding::up)
             : mean_text(*value);
}

std::string bare_ratio_text(double ratio, const std::optional<interval>& range) {
  return text_to_place(ratio, supported_place(ratio, range, 4));
}

std::string ratio_text(std::optional<double> ratio, const std::optional<interval>& range) {
  if (!ratio) {
    return "-";
  }
  if (!range) {
    return bare_ratio_text(*ratio, range);
  }
  if (range->high > 100 * range->low) {
    return rounded_text(ratio, 2) + " [very wide]";
  }
  const int place = supported_place(*ratio, range, 4);
  return fmt::format("{} [{}, {}]", text_to_place(*ratio, place),
                     text_to_place(range->low, place, rounding::down),
                     text_to_place(range->high, place, rounding::up));
}

std::string capitalised(std::string text) {
  text.front() = static_cast<char>(std::toupper(text.front()));
  return text;
}

std::string percent_text(std::optional<double> share) {
  return share ? fmt::format("{:.0f}%", *share * 100) : "-";
}

std::string part_text(double part, double whole, std::string_view unit) {
  return fmt::format("about {} of the {} {}",
                     part < whole ? fmt::format("{} {}", rounded_text(part), unit) : "all",
                     rounded_text(whole), unit);
}

}  // namespace cotenant::analysis
