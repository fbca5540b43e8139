#pragma once

#include <optional>
#include <string>

#include "analysis/statistics/statistics.hpp"
#include "model/results/results.hpp"

// Numbers for reading, with no more digits than they can support. What is not known is "-".
namespace cotenant::analysis {

/// "0.0352", "27.8", "5,540".
std::string rounded_text(std::optional<double> value, int digits = 3);

/// "over 27.8" for a lower bound, and otherwise the same.
std::string lower_bound_text(std::optional<double> value, bool is_lower_bound);

/// "5,540 ± 40": the half-width of the 95% interval rounded up, and the mean to the same place.
/// An interval that would reach zero is not given: "350 [very wide]".
std::string estimate_text(const std::optional<estimate>& value);

/// The mean alone, as estimate_text rounds it.
std::string mean_text(const estimate& value);

/// "1.57 [1.55, 1.59]", with the interval rounded outwards.
std::string ratio_text(std::optional<double> ratio, const std::optional<interval>& range);

/// The ratio alone, as ratio_text rounds it.
std::string bare_ratio_text(double ratio, const std::optional<interval>& range);

/// "about 2.5 ms of the 3.1 ms", for an estimate within a measured time. One that is no less is
/// "about all of the 3.1 ms".
std::string part_text(double part, double whole, std::string_view unit);

/// A prediction: "412 [380, 447]", or "31.0 [12.4 or more]".
std::string range_text(double value, interval range);

/// The text with a capital as its first letter.
std::string capitalised(std::string text);

/// "97%", from 0.97.
std::string percent_text(std::optional<double> share);

}  // namespace cotenant::analysis
