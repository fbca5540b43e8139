#pragma once

// What a tenant's latencies say of its target.

#include <cstdint>
#include <optional>
#include <span>

#include "model/results/histogram.hpp"

namespace cotenant::analysis {

/// The fewest samples for a p99. With fewer, it is just the maximum.
constexpr std::uint64_t fewest_for_p99 = 100;

/// The fewest queries that can show a target to be met, if all of them are within it.
constexpr std::uint64_t fewest_to_show_target = 459;

struct figure_spec;

/// What the figures say of one target.
struct target_verdict {
  std::optional<bool> met;       ///< As measured. Null with too few samples.
  bool shown = false;            ///< It is met, and there are enough samples to be sure of that.
  std::optional<double> strain;  ///< Value against limit. Above 1 it misses.

  // For a target that is judged by a figure's interval, and not by counting queries.
  const figure_spec* figure = nullptr;
  std::optional<double> value;
  bool is_lower_bound = false;
};

/// Whether so few queries are over the target that a p99 beyond it is ruled out, with 99%
/// confidence. This is the binomial rule of MLPerf's LoadGen, and like it takes the queries to be
/// independent.
bool shows_target(std::uint64_t queries, std::uint64_t over_target);

/// The queries that it would take if this share of them stayed over the target. Null if no
/// practical number would do.
std::optional<double> queries_to_show_target(double share_over);

/// Queries of a closed loop that took far longer than its p99. While one runs no other starts, so
/// percentiles hardly show them.
struct stall_summary {
  std::uint64_t count = 0;
  double share = 0;  ///< Of the workers' time.
  double longest_ms = 0;
};

/// The stalls longer than `least_ms`, if they take over 1% of the time. `carried_in_ms` are the
/// parts of the windows that went to queries from before them.
std::optional<stall_summary> stalls_in(const latency_histogram& latency,
                                       std::span<const double> carried_in_ms, double least_ms);

}  // namespace cotenant::analysis
