#pragma once

#include <optional>
#include <string>

#include "model/support/quantities.hpp"

namespace cotenant::launcher {

/// Reads dates with their times, as the time since 1970 began. They are written with the year first
/// or as in access logs, since other orders of day and month cannot be told apart:
///
///     2024-03-05 23:59:58.9      2024-03-05T23:59:58+01:00      05/Mar/2024:23:59:58 +0100
class date_reader {
 public:
  /// Spreadsheets drop seconds unasked, so a time without them is read only on request.
  explicit date_reader(bool needs_seconds = true) : needs_seconds_(needs_seconds) {}

  /// Null if the text is no date.
  std::optional<nanoseconds> read(const std::string& text);

 private:
  bool needs_seconds_;
  // Most rows differ from the row above in their seconds alone, which are far quicker to read.
  std::string before_seconds_;
  std::string after_seconds_;
  nanoseconds minute_{};
};

/// Whether a text is a day without a time, such as 2024-03-05 or 03/05/2024.
bool is_day(const std::string& text);

/// Whether it is a time without a day, such as 23:59:58.9.
bool is_time_of_day(const std::string& text);

}  // namespace cotenant::launcher
