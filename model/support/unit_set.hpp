#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cotenant::inline model {

/// Compute units by index: what a CU mask selects.
using unit_set = std::set<int>;

/// One more than the largest index that a mask or a hardware unit id may have.
constexpr int max_units = 4096;

/// From "0-15,32-47" or "0xffff". Throws input_error with the cause; an empty mask is one.
unit_set parse_unit_set(std::string_view text);

/// As ranges: "0-15,32-47".
std::string unit_set_text(const unit_set& units);

unit_set unit_range(int first, int count);

bool overlap(const unit_set& one, const unit_set& other);

/// Unit i is bit i % 32 of word i / 32, over as many words as a device of `device_units` needs.
std::vector<std::uint32_t> mask_words(const unit_set& units, int device_units);

}  // namespace cotenant::inline model
