#pragma once

// What a tenant's latencies say of its target.

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "model/results/histogram.hpp"

namespace cotenant::analysis {

/// The fewest samples for a p99. With fewer, it is just the maximum.
constexpr std::uint64_t fewest_for_p99 = 100;

struct figure_spec;

/// What the figures say of one target.
struct target_verdict {
  std::optional<bool> met;         ///< Null if it is undecided.
  std::optional<double> strain;    ///< Value against limit. Above 1 the value is outside.
  double strain_bound = HUGE_VAL;  ///< The upper end of its interval, for a percentile.
  double evidence_needed = 1;      ///< How many times as much measuring would decide it.
  bool is_missed_by_stalls = false;

  // For a target that is judged by a figure's interval, and not by counting queries.
  const figure_spec* figure = nullptr;
  std::optional<double> value;
  bool is_lower_bound = false;

  /// The logarithm of the bound over the strain. It shrinks with the root of the time measured.
  [[nodiscard]] std::optional<double> spread() const {
    return strain > 0.0 && std::isfinite(strain_bound)
               ? std::optional{std::log(strain_bound / strain.value_or(1))}
               : std::nullopt;
  }
};

/// "met", "missed" or "undecided".
constexpr std::string_view verdict_name(std::optional<bool> met) {
  if (!met) {
    return "undecided";
  }
  return *met ? "met" : "missed";
}

/// The verdict on two things together. A miss outweighs an undecided one.
constexpr std::optional<bool> both_hold(std::optional<bool> one, std::optional<bool> other) {
  return one == true || other == false ? other : one;
}

/// Very long queries of a closed loop. While one runs no other starts, so percentiles hardly show
/// them.
struct stall_summary {
  std::uint64_t count = 0;
  double share = 0;  ///< Of the workers' time.
  double longest_ms = 0;
  /// The share of the time in which a new query would have waited longer than the limit.
  double share_blocked = 0;
};

/// The stalls longer than `limit_ms`, if they take over 1% of the time. `carried_in_ms` are the
/// parts of the windows that went to queries from before them.
std::optional<stall_summary> stalls_in(const latency_histogram& latency,
                                       std::span<const double> carried_in_ms, double limit_ms);

}  // namespace cotenant::analysis
