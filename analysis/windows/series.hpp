#pragma once

#include <cstddef>
#include <span>

namespace cotenant::analysis {

// Statistics of values that follow each other in time, and so are not independent.

/// How many values there have been until some moment, and their sum.
struct running_sum {
  double count = 0;
  double sum = 0;
};

/// The variance of the whole sum, by overlapping batch means. 0 with too few moments.
double variance_of_sum(std::span<const running_sum> sums);

/// An upper bound on the slope of the line through some points. Infinite with too few.
double greatest_slope(std::span<const double> x, std::span<const double> y);

/// How many of the first values lie apart from those after them, which are steady:
///
///     9 9 8 9 9 5 | 3 3 4 3 3 3     6
///     3 4 3 9 3 3 4 3 3 4 3 3       0
std::size_t length_of_transient(std::span<const double> values);

}  // namespace cotenant::analysis
