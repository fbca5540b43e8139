#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "analysis/statistics/summary.hpp"

namespace cotenant::analysis {

/// From worst to best.
enum class attainment : std::uint8_t { overloaded, off_target, on_target };

/// How one tenant fares against what it needs.
struct tenant_rating {
  attainment level = attainment::overloaded;
  /// The greatest ratio of a figure to its target, so that above 1 it misses. Null without a
  /// target.
  std::optional<double> strain;
  double speed = 0;              ///< Its own total score if it has one, and otherwise its QPS.
  double seconds_to_decide = 0;  ///< The fresh measuring that would show its targets met.
  bool may_fall_behind = false;  ///< It has a rate, and is not shown to keep up with it.
  double qps = 0;
  std::optional<double> utilisation;
  std::optional<double> service_ms;  ///< At a rate: a query's mean time, without queueing.
  /// The time for which a query's kernels keep the device, and the share of it that they fill. Null
  /// until it has been observed.
  std::optional<double> kernel_ms;
  std::optional<double> width;

  [[nodiscard]] bool meets() const { return level == attainment::on_target; }
};

/// How well a point serves a goal of `launcher tune`.
struct rating {
  attainment level = attainment::overloaded;  ///< Of the tenant that fares worst.
  double merit = 0;                           ///< Within a level, more is better.
  double qps = 0;
  std::optional<double> p99_ms;
  std::optional<double> own_score;  ///< The program's, of all its copies together.
  std::vector<tenant_rating> tenants;

  [[nodiscard]] bool meets() const { return level == attainment::on_target; }
  [[nodiscard]] bool beats(const rating& other) const {
    return std::pair{level, merit} > std::pair{other.level, other.merit};
  }
  /// From now on a tenant counts as missing its target, although its p99 is within that.
  void count_as_missing(std::size_t tenant);

  [[nodiscard]] bool quicker_than(const rating& other) const {
    return p99_ms && p99_ms < other.p99_ms;
  }
};

/// Null if the point has no figures.
std::optional<rating> rating_of(const point_summary& summary,
                                tuning_goal goal = tuning_goal::automatic);

/// Whether the point has figures, and every tenant keeps up and meets its targets. Null if that is
/// undecided.
std::optional<bool> meets_needs(const point_summary& summary);
/// The same for one tenant of a point that has figures.
std::optional<bool> meets_needs(const point_summary& summary, std::size_t tenant);

/// The tenants that get whatever the others leave: those in a closed loop without a target, or else
/// all in a closed loop.
std::vector<std::size_t> beneficiaries_of(const model::scenario& scenario);

/// The geometric mean of the tenants' speeds, in which a gain counts alike whatever its unit. 0 if
/// none has a speed.
double joint_speed(const rating& rated, const std::vector<std::size_t>& tenants);

/// The tenant that is furthest from what it needs.
std::size_t neediest_tenant(const rating& rated);

}  // namespace cotenant::analysis
