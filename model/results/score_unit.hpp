#pragma once

#include <optional>
#include <string>

#include "model/settings/settings.hpp"

namespace cotenant::inline model {

/// A program's own figure of its speed, with the unit that it printed, if any.
struct printed_score {
  double value = 0;
  std::string unit;
};

/// Whether a word is one that follows a speed or a time, such as it/s, GFLOPS or ms.
bool is_score_unit(const std::string& word);

/// A time for each item as a rate if higher is better, and a rate as a time if lower is. Null for a
/// bare time that is meant to be higher.
std::optional<printed_score> oriented(const printed_score& printed, score_direction better);

/// The value in another unit, such as 1.1 MH/s in kH/s. Null unless both measure the same thing.
std::optional<double> converted(const printed_score& from, const std::string& unit);

}  // namespace cotenant::inline model
