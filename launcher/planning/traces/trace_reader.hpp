#pragma once

#include <istream>

#include "launcher/planning/traces/stored_trace.hpp"
#include "model/settings/settings.hpp"

namespace cotenant::launcher {

constexpr std::size_t most_trace_bytes = std::size_t{1536} << 20U;

/// A whole trace, as one tenant reads it.
struct loaded_trace {
  stored_trace stored;
  std::vector<std::string> columns;  ///< As ipc::trace_part has them.
  std::vector<std::string> unused_columns;
  std::string checksum;
  nanoseconds begins{};
  nanoseconds ends{};         ///< A mean gap after the last arrival, or the end of its interval.
  bool has_clock = true;      ///< False for gaps, which say nothing of when it began.
  nanoseconds spread{};       ///< The interval within which its arrivals were spread, or 0.
  std::string likely_counts;  ///< An unused column that looks like the counts of intervals.
};

/// Reads a trace by the `replay` settings, and keeps and checks the cells that the tenant's
/// workload reads. Throws input_error with the line and the cause.
loaded_trace read_trace(std::istream& bytes, const tenant_settings& settings);

}  // namespace cotenant::launcher
