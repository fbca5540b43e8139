#pragma once

#include <vector>

#include "analysis/profiles/profile.hpp"
#include "analysis/simulation/card.hpp"
#include "analysis/simulation/lane.hpp"

namespace cotenant::analysis {

/// What a profiled program does with one grant, fitted so that a simulation of it alone takes as
/// long as it was measured to take unobserved.
struct behaviour {
  struct timed_recipe {
    simulation::recipe steps;
    double alone_ns = 0;
  };

  std::vector<timed_recipe> recipes;  ///< From the shortest to the longest.
  std::vector<double> lengths_ns;     ///< Evenly spaced quantiles of a query's time alone.
  double mean_ns = 0;
  double mean_error = 0;  ///< The standard error of that in the profile, as a share of it.
  double pause_ns = 0;    ///< Between two queries, and part of neither.
  double worth = 1;       ///< The counted queries that one recipe stands for.
  double coldness = 1;  ///< The factor on the host's times after a pause, when its caches are cold.
  simulation::block_traits blocks;
  /// By the number of queries that it is serving, from 1. A server serves as many at once as there
  /// are entries, and queues the rest.
  std::vector<simulation::query_load> loads;
  double gain_from_crowding = 1;  ///< Its greatest QPS over that with one query in flight.
  bool lacks_antagonist = false;  ///< So its use of the memory is only an estimate.
  bool is_extrapolated = false;   ///< It has fewer SMs than any run of its profile.

  [[nodiscard]] const timed_recipe& typical() const { return recipes[recipes.size() / 2]; }
  /// The time for which a recipe keeps a unit of the device busy, from that unit's counter.
  [[nodiscard]] double busy_ns(const profile& program, double counted_share) const {
    return counted_share * worth * program.runs.front().period_ns();
  }
  /// The time that the typical recipe took in another run of the profile.
  [[nodiscard]] double typical_ns_at(double period_ns) const {
    return ((worth * period_ns) - pause_ns) * typical().alone_ns / mean_ns;
  }
};

simulation::card card_of(const profile& program);

/// Throws input_error if the profile has no run that resembles the grant.
behaviour behaviour_of(const profile& program, const grant& given);

// The steps of behaviour_of.

/// What one query at a time does without a neighbour.
behaviour behaviour_alone(const profile& program, const grant& given);

/// Adds how much of the memory's bandwidth its kernels take, and how they suffer from others' use.
void add_memory_use(behaviour& to, const profile& program, const grant& given);

/// Adds the power that its kernels draw, from the device's counters and their use of the memory.
void add_power_use(behaviour& to, const profile& program, const grant& given);

/// What the power costs in a run with these counters, as a factor on the time of arithmetic.
double clock_slowdown_at(const std::optional<device_activity>& activity);

/// Adds the loads of a server, which serves as many requests at once as still raise its throughput.
void add_concurrency(behaviour& to, const profile& program);

}  // namespace cotenant::analysis
