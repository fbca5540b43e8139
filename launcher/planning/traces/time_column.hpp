#pragma once

#include <string>

#include "model/settings/settings.hpp"

namespace cotenant::launcher {

/// Whether a column's name is one that traces give their times or gaps, with or without a unit.
bool names_times(std::string_view column);

/// Whether a cell starts as a number or a date does.
bool looks_like_time(std::string_view cell);

/// Reads the cells of a trace's column of times, in the order of the file.
class time_column {
 public:
  /// With `decimal_comma`, 0,5 is a half.
  time_column(time_format format, std::string_view name, bool decimal_comma);

  /// The time of the row's arrival, from any origin. Throws input_error with the cause.
  nanoseconds next(std::string cell);

  /// After the last row. Throws input_error if what was read as decimals may be thousands.
  void finish() const;

  [[nodiscard]] bool holds_gaps() const { return holds_gaps_; }

 private:
  [[nodiscard]] nanoseconds read_number(const std::string& cell, long double number);

  std::optional<nanoseconds> unit_;
  bool holds_gaps_ = false;
  bool may_hold_dates_;
  bool decimal_comma_;
  bool has_had_dates_ = false;
  bool has_had_numbers_ = false;
  long double sum_of_gaps_ns_ = 0;
  long double largest_whole_ = 0;
  bool has_had_decimals_ = false;  ///< Ones that cannot be thousands.
  std::string may_be_thousands_;
};

}  // namespace cotenant::launcher
