#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "analysis/statistics/comparison.hpp"

// How `launcher tune` ranks settings, and what it concludes.
namespace cotenant::analysis {

/// From worst to best.
enum class attainment : std::uint8_t { overloaded, off_target, on_target };

/// How well some settings serve the aim: the program's own score or the most QPS, or under a fixed
/// rate the lowest p99.
struct score {
  attainment level = attainment::overloaded;
  double merit = 0;  ///< Within a level, more is better.
  double qps = 0;
  std::optional<double> p99_ms;
  std::optional<double> own_score;  ///< The program's, of all its copies together.

  [[nodiscard]] bool beats(const score& other) const {
    return std::pair{level, merit} > std::pair{other.level, other.merit};
  }
  [[nodiscard]] bool quicker_than(const score& other) const {
    return p99_ms && p99_ms < other.p99_ms;
  }
};

/// Null if the point has no figures.
std::optional<score> score_of(const point_summary& summary);

/// The points of one run that a search tried, best first.
std::vector<std::size_t> ranked_candidates(std::span<const point_summary> points, std::size_t run);

/// The end of a search, from the fresh trials of its start and its winner alone.
struct tuning_outcome {
  comparison gain;
  std::size_t recommended = 0;     ///< The winner, unless those trials favour the start.
  std::optional<bool> target_met;  ///< For the recommended point. Null if its samples cannot tell.
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;
};

std::vector<tuning_outcome> tuning_outcomes(std::span<const comparison> comparisons,
                                            std::span<const point_summary> points);

/// The launcher's command line for these settings, apart from how they are measured.
std::vector<std::string> command_line_for(const model::settings& settings);

}  // namespace cotenant::analysis
