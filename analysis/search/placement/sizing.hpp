#pragma once

#include "analysis/search/placement/plan_judge.hpp"

namespace cotenant::analysis {

/// The fewest GPUs of one kind, and then the fewest replicas, that carry a service by itself.
struct dedicated_size {
  gpu_plan plan;  ///< Of each of those GPUs.
  gpu_figures figures;

  [[nodiscard]] int shares() const { return plan.seats.front().of; }
};

/// One share by itself, as far as that follows from its service's dedicated size.
struct share_size {
  int procs = 1;
  double bytes = 0;
  double load = 0;
  double utilisation = 0;
  double strain = 0;
  double effort_rate = 0;  ///< The effort of predicting a second of it.
  double window_s = 0;     ///< The time that a prediction of it must cover.

  /// The factor by which its queries would have to slow down to give it this strain. A query's
  /// latency is taken to be its time over the idle part of its replica.
  [[nodiscard]] double slowdown_at(double strained) const {
    return strained / ((strain * (1 - utilisation)) + (strained * utilisation));
  }
};

/// What each service needs on each kind of GPU when it has no neighbour.
class fleet_sizes {
 public:
  explicit fleet_sizes(plan_judge& judge);

  /// Null if the service cannot run on that kind.
  [[nodiscard]] const dedicated_size* dedicated(std::size_t service, std::size_t kind) const;
  /// The kind on which it costs least. Null if it can run on none.
  [[nodiscard]] const dedicated_size* cheapest(std::size_t service) const;
  /// Null if the share is too large for that kind.
  [[nodiscard]] std::optional<share_size> of(service_share part, std::size_t kind) const;

  /// Whether a mix keeps the fleet's rules, and fits in memory. It must do so without `added`.
  [[nodiscard]] bool has_room(const mix& others, service_share added) const;

  /// The services that can run on no kind.
  [[nodiscard]] const std::vector<unplaced_tenant>& unplaced() const { return unplaced_; }

  /// No placement of these services has fewer GPUs.
  [[nodiscard]] int lower_bound(const std::vector<std::size_t>& services) const;

 private:
  const fleet* asked_;
  std::vector<std::map<std::size_t, dedicated_size>> sizes_;  ///< By service, and then by kind.
  std::vector<unplaced_tenant> unplaced_;
};

}  // namespace cotenant::analysis
