#pragma once

#include "launcher/planning/traces/stored_trace.hpp"

namespace cotenant::launcher {

/// Whether a column's name is one that charts give to a number of requests, or to their rate.
bool names_counts(const std::string& column);

/// The rows of a trace that has one for each interval. Its column holds their arrivals or, if its
/// name says so, as qps and req/min do, their rate.
class interval_counts {
 public:
  explicit interval_counts(std::string column);

  /// Throws input_error if `amount` is no such number.
  void add(nanoseconds time, const std::string& amount, std::vector<std::string> cells);
  /// The length of an interval is known only after the last row.
  void store(stored_trace& into, nanoseconds interval) const;

 private:
  struct row {
    nanoseconds time;
    double amount;
    std::vector<std::string> cells;
  };

  std::string column_;
  std::optional<double> rate_per_s_;  ///< The seconds that a rate is for. Null for counts.
  std::vector<row> rows_;
};

}  // namespace cotenant::launcher
