#pragma once

// The terms of a search for the cheapest GPUs that carry a fleet.
//
//     service --divided into--> shares --packed into--> mixes --given a way--> GPU plans
//
// A service has at most one share on a GPU, and a share is one or more replicas.

#include <array>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/results/fleet.hpp"

namespace cotenant::analysis {

/// A service on one kind of GPU.
struct service_form {
  std::size_t program = 0;  ///< Equal for services with the same profile.
  double bytes = 0;         ///< The device memory of a replica.
};

/// A tenant of a fleet. Batch work is one too.
struct service {
  std::string name;
  std::optional<double> rate;  ///< Null for batch work.
  bool spread = false;
  bool alone = false;
  bool needs_mps = false;
  bool has_trace = false;
  std::set<std::size_t> apart_from;
  std::vector<std::optional<service_form>> forms;  ///< By kind. Null without a profile.

  /// The shares that carry the whole rate. A spread service has one to spare.
  [[nodiscard]] int needed_of(int shares) const { return shares - (spread ? 1 : 0); }
  [[nodiscard]] int fewest_shares() const { return spread ? 2 : 1; }
};

struct card_kind : gpu_kind {
  double bytes = 0;
  int sms = 1;
  sharing_abilities can;
};

struct fleet {
  std::vector<card_kind> kinds;
  std::vector<service> services;
};

/// One of a service's equal parts.
struct service_share {
  std::size_t service = 0;
  int of = 1;

  auto operator<=>(const service_share&) const = default;
};

/// What one GPU holds.
struct mix {
  std::size_t kind = 0;
  std::vector<service_share> shares;  ///< In order.

  [[nodiscard]] mix with(service_share added) const;
  [[nodiscard]] mix without(std::size_t service) const;
  [[nodiscard]] bool holds(std::size_t service) const;
  auto operator<=>(const mix&) const = default;
};

/// How one share runs.
struct seat : service_share {
  int procs = 1;
  bool low_priority = false;
  int percent = 100;  ///< Its MPS share.
  int sms = 0;        ///< Each replica's own. 0 for all.

  auto operator<=>(const seat&) const = default;
};

/// A mix with its way of sharing.
struct gpu_plan {
  std::size_t kind = 0;
  bool under_mps = false;
  std::vector<seat> seats;

  [[nodiscard]] analysis::mix mix() const;
  auto operator<=>(const gpu_plan&) const = default;
};

struct seat_figures {
  bool meets = false;        ///< It keeps up and meets its targets, over the whole of its range.
  double strain = 0;         ///< At the cautious end of that range.
  double likely_strain = 0;  ///< In its middle.
  double utilisation = 0;    ///< Of its replicas.
  double qps = 0;
  double served_share = 1;  ///< Of the queries that arrive.
  double cores = 0;
  double load = 0;  ///< The part of the GPU that its queries would keep busy alone.
  double alone_ms = 0;
  std::optional<double> kernels_per_query;

  [[nodiscard]] bool is_likely_to_miss() const { return !meets && likely_strain > 1; }
};

struct gpu_figures {
  std::vector<seat_figures> seats;  ///< Empty if the plan cannot run.
  /// The parts of resources that no way of sharing can stretch, such as the memory's bandwidth.
  std::array<double, 3> demands{};
  double window_s = 0;  ///< The time that was simulated.
  double effort_s = 0;  ///< What that costs on a usual core. It is the same on every machine.
};

/// Predicts a plan, with every rate multiplied by `growth`. Several threads call it at once.
using gpu_evaluator = std::function<gpu_figures(const gpu_plan&, double growth)>;

/// Whether the rules of the fleet let a share join these.
bool may_join(const fleet& asked, const mix& others, service_share added);

/// Whether its kind offers this way of sharing, its services accept that, and they fit in memory.
bool is_allowed(const fleet& asked, const gpu_plan& plan);

}  // namespace cotenant::analysis
