#include "model/settings/codecs.hpp"

#include <algorithm>

namespace cotenant::inline model::codec {

bool truth::parse(std::string_view text) {
  const std::string word = canonical_name(text);
  const bool is_true = word == "true" || word == "yes" || word == "on" || word == "1";
  require(is_true || word == "false" || word == "no" || word == "off" || word == "0",
          "is neither true nor false");
  return is_true;
}

std::int64_t memory_size::parse(std::string_view text) {
  text = trimmed(text);
  require(canonical_name(text).ends_with('b'), "needs a unit, as in 8GiB");
  const double bytes = parse_number(text.substr(0, text.size() - 1));
  return static_cast<std::int64_t>(within(bytes, 0x1p20, 0x1p40));
}

stream_priority priority::parse(std::string_view text) {
  if (const auto level = enum_named<priority_level>(canonical_name(text))) {
    return {.level = *level};
  }
  return {.level = priority_level::number, .number = integer{-100, 100}.parse(text)};
}

std::string priority::text(stream_priority value) {
  return value.level == priority_level::number ? integer::text(value.number)
                                               : std::string{name_of(value.level)};
}

unit_request unit_count::parse(std::string_view text) {
  if (const auto rule = enum_named<unit_rule>(canonical_name(text))) {
    return {.rule = *rule};
  }
  if (trimmed(text).ends_with('%')) {
    return {.rule = unit_rule::percent, .amount = percentage{0.01, 100}.parse(text)};
  }
  return {.rule = unit_rule::count,
          .amount = static_cast<double>(integer{1, max_units}.parse(text))};
}

std::string unit_count::text(unit_request value) {
  switch (value.rule) {
    case unit_rule::count:
      return integer::text(static_cast<int>(value.amount));
    case unit_rule::percent:
      return percentage::text(value.amount);
    default:
      return std::string{name_of(value.rule)};
  }
}

load_rate query_rate::parse(std::string_view text) {
  if (const auto rule = enum_named<rate_rule>(canonical_name(text))) {
    return {.rule = *rule};
  }
  const double qps = parse_number(text);
  return {.rule = rate_rule::fixed, .qps = qps == 0 ? 0 : within(qps, load_rate::least_qps, 1e8)};
}

std::string query_rate::text(load_rate value) {
  return value.rule == rate_rule::fixed ? fmt::format("{}", value.qps)
                                        : std::string{name_of(value.rule)};
}

std::string free_text::parse(std::string_view text) {
  require(!text.empty(), "is empty");
  require(text.find('\0') == std::string_view::npos, "holds a null character");
  return std::string{text};
}

std::string variable::parse(std::string_view text) {
  const auto equals = text.find('=');
  const auto name = text.substr(0, equals);
  const auto in_a_name = [](char c) {
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_';
  };
  require(equals != std::string_view::npos && !name.empty() &&
              std::ranges::all_of(name, in_a_name) && text.find('\0') == std::string_view::npos,
          "is not a name with a value");
  return std::string{text};
}

}  // namespace cotenant::inline model::codec
