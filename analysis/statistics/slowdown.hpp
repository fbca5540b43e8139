#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// One tenant in company, against the same tenant alone on the whole device.
struct tenant_slowdown {
  const tenant_summary* alone = nullptr;
  std::optional<double> qps;  ///< Alone / in company.
  std::optional<double> p99;  ///< In company / alone.
  std::optional<interval> qps_ci95;
  std::optional<interval> p99_ci95;
  std::optional<double> score;  ///< How many times worse the programs' own score is.
  std::optional<interval> score_ci95;
  const point_summary* baseline = nullptr;  ///< The point that `alone` belongs to.

  // For a job, and for work that is split over a group.
  const point_summary* lone_copy = nullptr;
  std::optional<double> run_time;  ///< Here / that of the lone copy.
  std::optional<interval> run_time_ci95;
  std::optional<double> over_unsplit;  ///< QPS here / that of one worker that does all the work.
  std::optional<interval> over_unsplit_ci95;
};

struct interference {
  std::vector<tenant_slowdown> tenants;
  std::optional<double> weighted_speedup;  ///< The sum of each tenant's share of its QPS alone.
  std::optional<double> fairness;          ///< Jain's index of those shares.
};

/// Equal for two scenarios of one tenant if one can be the other's baseline, on the same arrivals.
std::string baseline_key(const model::scenario& alone);

/// "serving alone".
std::string baseline_name(const model::scenario& alone);

/// One for each point. With one tenant, only the figures against a single worker are set.
std::vector<interference> interference_of(const model::results& results,
                                          std::span<const point_summary> points);

}  // namespace cotenant::analysis
