#pragma once

#include <cmath>
#include <string>

#include "launcher/planning/traces/dates.hpp"
#include "model/settings/settings.hpp"

namespace cotenant::launcher {

/// The places in a header of `replay-column`, or else of the usual names for times and gaps.
std::vector<std::size_t> named_time_columns(const std::vector<std::string>& header,
                                            const tenant_settings& settings);

/// Whether a cell starts as a number or a date does.
bool looks_like_time(std::string_view cell);

/// Reads the times of a trace's rows, in the order of the file. Its functions throw input_error
/// with the cause.
class time_column {
 public:
  /// Finds the column by the header and the first row. With `decimal_comma`, 0,5 is a half.
  time_column(const std::vector<std::string>& header, const std::vector<std::string>& first_row,
              const tenant_settings& settings, bool decimal_comma);

  /// The time of the row's arrival, from any origin.
  nanoseconds next(const std::vector<std::string>& row);

  /// After the last row. It refuses numbers that may mean something else.
  void finish() const;

  /// Whether this column gives the time, or its day.
  [[nodiscard]] bool reads(std::size_t column) const {
    return column == column_ || column == day_column_;
  }
  [[nodiscard]] bool holds_gaps() const { return holds_gaps_; }
  /// Whether the times count seconds, so that whole ones have been rounded.
  [[nodiscard]] bool counts_seconds() const {
    return !holds_gaps_ && (has_had_dates_ || unit_ == std::chrono::seconds{1});
  }

 private:
  /// How the numbers go up and down from row to row.
  struct course {
    long double last = 0;
    long double least = HUGE_VALL;
    long double most = -HUGE_VALL;
    long double fall = 0;  ///< The sum of the steps down.
    std::size_t rises = 0;
    std::size_t falls = 0;

    void add(long double number);
    [[nodiscard]] bool is_that_of_durations() const;
  };

  [[nodiscard]] nanoseconds read_number(const std::string& cell, long double number);
  [[nodiscard]] std::optional<nanoseconds> read_date(const std::string& cell);

  std::size_t column_;
  std::string name_;
  bool was_named_;  ///< The user has said that this column holds the times.
  std::optional<std::size_t> day_column_;
  bool lacks_days_ = false;
  nanoseconds last_date_{};
  std::optional<nanoseconds> unit_;
  bool holds_gaps_ = false;
  bool may_hold_dates_;
  bool decimal_comma_;
  date_reader dates_;
  bool has_had_dates_ = false;
  bool has_had_numbers_ = false;
  course numbers_;
  long double sum_of_gaps_ns_ = 0;
  long double largest_whole_ = 0;
  bool has_had_decimals_ = false;  ///< Ones that cannot be thousands.
  std::string may_be_thousands_;
};

}  // namespace cotenant::launcher
