#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/settings/settings.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

// A codec gives one type of value its text form: `parse` throws input_error with the cause, `text`
// is what `parse` reads back, and `allowed` words the limits for help and for errors.
namespace cotenant::inline model::codec {

/// A text as a message may show it. A codec for secrets says how, with a function `shown`.
template <class Codec>
std::string shown_by(const Codec& form, std::string_view text) {
  if constexpr (requires { form.shown(text); }) {
    return form.shown(text);
  } else if constexpr (requires { form.inner; }) {
    return shown_by(form.inner, text);
  } else {
    return std::string{text};
  }
}

/// Parses, and on failure says which setting it was, the cause, and what is allowed.
template <class Codec>
auto parse_as(std::string_view name, const Codec& form, std::string_view text) {
  try {
    return form.parse(text);
  } catch (const input_error& cause) {
    throw input_error(fmt::format("{}: {} {}; allowed: {}", name, in_quotes(shown_by(form, text)),
                                  cause.what(), form.allowed()));
  }
}

template <class T>
T within(T value, T lowest, T highest) {
  require(value >= lowest && value <= highest, "is out of range");
  return value;
}

template <class T>
struct whole_number {
  T lowest;
  T highest;
  [[nodiscard]] T parse(std::string_view text) const {
    return static_cast<T>(within<std::int64_t>(parse_count(text), lowest, highest));
  }
  static std::string text(T value) { return fmt::format("{}", value); }
  [[nodiscard]] std::string allowed() const { return fmt::format("{} to {}", lowest, highest); }
};
using integer = whole_number<int>;

struct time_span {
  nanoseconds lowest;
  nanoseconds highest;
  [[nodiscard]] nanoseconds parse(std::string_view text) const {
    return within(parse_duration(text), lowest, highest);
  }
  static std::string text(nanoseconds value) { return duration_text(value); }
  [[nodiscard]] std::string allowed() const { return text(lowest) + " to " + text(highest); }
};

/// Bytes, with their unit: 8GiB, 500 MB.
struct memory_size {
  static std::int64_t parse(std::string_view text);
  static std::string text(std::int64_t bytes) { return count_text(bytes) + 'B'; }
  static std::string allowed() { return "1MiB to 1024GiB"; }
};

struct growing_span {
  time_span least;

  [[nodiscard]] window_length parse(std::string_view text) const {
    const bool grows = text.ends_with('+');
    return {least.parse(text.substr(0, text.size() - (grows ? 1 : 0))), grows};
  }
  static std::string text(window_length value) {
    return duration_text(value) + (value.grows ? "+" : "");
  }
  [[nodiscard]] std::string allowed() const { return least.allowed() + ", with or without a +"; }
};

struct percentage {
  double lowest;
  double highest;
  [[nodiscard]] double parse(std::string_view text) const {
    return within(parse_percent(text), lowest, highest);
  }
  static std::string text(double value) { return fmt::format("{}%", value); }
  [[nodiscard]] std::string allowed() const { return text(lowest) + " to " + text(highest); }
};

struct real_number {
  double lowest;
  double highest;
  [[nodiscard]] double parse(std::string_view text) const {
    return within(parse_number(text), lowest, highest);
  }
  static std::string text(double value) { return fmt::format("{}", value); }
  static std::optional<double> number(double value) { return value; }
  [[nodiscard]] std::string allowed() const { return text(lowest) + " to " + text(highest); }
};

/// Text that is kept as it is, such as the name of a file.
struct free_text {
  std::string_view meaning;
  static std::string parse(std::string_view text);
  static std::string text(const std::string& value) { return value; }
  [[nodiscard]] std::string allowed() const { return std::string{meaning}; }
};

/// A whole percentage in a setting whose name says so already, which makes the sign optional.
struct whole_percentage : integer {
  [[nodiscard]] int parse(std::string_view text) const {
    return integer::parse(text.ends_with('%') ? text.substr(0, text.size() - 1) : text);
  }
};

template <named_enum Enum>
struct choice {
  static Enum parse(std::string_view text) {
    const auto value = enum_named<Enum>(canonical_name(text));
    if (!value) {
      throw input_error("is not one of the choices");
    }
    return *value;
  }
  static std::string text(Enum value) { return std::string{name_of(value)}; }
  static std::string allowed() { return fmt::format("{}", fmt::join(names_of(Enum{}), ", ")); }
};

struct truth {
  static bool parse(std::string_view text);
  static std::string text(bool value) { return value ? "true" : "false"; }
  static std::string allowed() { return "true, false"; }
};

struct priority {
  static stream_priority parse(std::string_view text);
  static std::string text(stream_priority value);
  static std::string allowed() { return "high, normal, low, -100 to 100"; }
};

struct unit_count {
  static unit_request parse(std::string_view text);
  static std::string text(unit_request value);
  static std::optional<std::int64_t> number(unit_request value) {
    return value.rule == unit_rule::count ? std::optional{static_cast<std::int64_t>(value.amount)}
                                          : std::nullopt;
  }
  static std::string allowed() { return "all, split, rest, a count, or a percentage such as 25%"; }
};

struct unit_mask {
  static unit_set parse(std::string_view text) { return parse_unit_set(text); }
  static std::string text(const unit_set& value) { return unit_set_text(value); }
  static std::string allowed() { return "ranges (0-15,32-47) or a hex mask (0xffff)"; }
};

struct variable {
  static std::string parse(std::string_view text);
  static std::string text(const std::string& value) { return value; }
  static std::string allowed() { return "NAME=VALUE"; }
};

struct query_rate {
  static load_rate parse(std::string_view text);
  static std::string text(load_rate value);
  static std::optional<double> number(load_rate value) {
    return value.rule == rate_rule::fixed ? std::optional{value.qps} : std::nullopt;
  }
  static std::string allowed() { return "closed, max, 0, 0.01 to 100M"; }
};

/// A value, or a word that stands for leaving it open.
template <class Inner>
struct or_word {
  std::string_view word;
  Inner inner;
  using value_type = std::optional<decltype(inner.parse(""))>;
  [[nodiscard]] value_type parse(std::string_view text) const {
    return canonical_name(text) == word ? value_type{} : inner.parse(text);
  }
  [[nodiscard]] std::string text(const value_type& value) const {
    return value ? inner.text(*value) : std::string{word};
  }
  [[nodiscard]] std::string allowed() const { return fmt::format("{}, {}", word, inner.allowed()); }
};

template <class Inner>
struct comma_list {
  Inner inner;
  using value_type = std::vector<decltype(inner.parse(""))>;
  [[nodiscard]] value_type parse(std::string_view text) const {
    value_type values;
    for (const auto& piece : split(text, ',')) {
      values.push_back(inner.parse(piece));
    }
    return values;
  }
  [[nodiscard]] std::string text(const value_type& values) const {
    std::vector<std::string> pieces;
    pieces.reserve(values.size());
    for (const auto& value : values) {
      pieces.push_back(inner.text(value));
    }
    return joined(pieces, ",");
  }
  [[nodiscard]] std::string allowed() const { return "a comma list of " + inner.allowed(); }
};

}  // namespace cotenant::inline model::codec
