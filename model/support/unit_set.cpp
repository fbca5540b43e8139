#include "model/support/unit_set.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::inline model {
namespace {

int read_index(std::string_view text, int base) {
  int index = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index, base);
  require(error == std::errc{} && end == text.data() + text.size() && index >= 0,
          "is neither a list of ranges nor a hex mask");
  return index;
}

void add_range(unit_set& units, int first, int last) {
  require(last < max_units, fmt::format("names a unit above {}", max_units - 1));
  require(first <= last, "has a range that runs backwards");
  units.merge(unit_range(first, last - first + 1));
}

unit_set from_hex(std::string_view digits) {
  unit_set units;
  for (int first = 0; !digits.empty(); first += 4, digits.remove_suffix(1)) {
    const auto bits = static_cast<unsigned>(read_index(digits.substr(digits.size() - 1), 16));
    for (int bit = 0; bit < 4; ++bit) {
      if (((bits >> bit) & 1U) != 0) {
        add_range(units, first + bit, first + bit);
      }
    }
  }
  return units;
}

unit_set from_ranges(std::string_view text) {
  unit_set units;
  for (const auto& range : split(text, ',')) {
    const auto dash = range.find('-');
    const int first = read_index(trimmed(range.substr(0, dash)), 10);
    add_range(units, first,
              dash == std::string::npos ? first : read_index(trimmed(range.substr(dash + 1)), 10));
  }
  return units;
}

}  // namespace

unit_set parse_unit_set(std::string_view text) {
  text = trimmed(text);
  unit_set units;
  if (text.starts_with("0x") || text.starts_with("0X")) {
    units = from_hex(text.substr(2));
  } else if (!text.empty()) {
    units = from_ranges(text);
  }
  require(!units.empty(), "selects no compute unit");
  return units;
}

std::string unit_set_text(const unit_set& units) {
  std::vector<std::string> ranges;
  for (auto unit = units.begin(); unit != units.end();) {
    const int first = *unit;
    int last = first;
    for (++unit; unit != units.end() && *unit == last + 1; ++unit) {
      ++last;
    }
    ranges.push_back(first == last ? fmt::format("{}", first) : fmt::format("{}-{}", first, last));
  }
  return joined(ranges, ",");
}

unit_set unit_range(int first, int count) {
  unit_set units;
  for (int unit = first; unit < first + count; ++unit) {
    units.insert(units.end(), unit);
  }
  return units;
}

bool overlap(const unit_set& one, const unit_set& other) {
  return std::ranges::any_of(one, [&](int unit) { return other.contains(unit); });
}

std::vector<std::uint32_t> mask_words(const unit_set& units, int device_units) {
  std::vector<std::uint32_t> words(static_cast<std::size_t>((device_units + 31) / 32));
  for (const int unit : units) {
    words.at(static_cast<std::size_t>(unit / 32)) |= 1U << (unit % 32);
  }
  return words;
}

}  // namespace cotenant::inline model
