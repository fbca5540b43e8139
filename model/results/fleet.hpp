#pragma once

// What `launcher place` decided. The settings and figures of each GPU are those of a point.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/scenario/export_target.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::inline model {

/// A `[[gpu]]` of a fleet file.
struct gpu_kind {
  std::string name;
  std::optional<int> count;
  std::optional<double> price;  ///< For an hour.
  std::optional<double> cpus;   ///< Those that come with each GPU.
};

/// One tenant's part of one GPU.
struct placed_tenant {
  double load = 0;  ///< The part of the GPU that its queries would keep busy alone.
  std::optional<double> whole_rate;  ///< Its rate in the fleet file. Null for batch work.
  /// The same, at which it would miss a target here, if all rates on this GPU grew alike.
  std::optional<double> breaking_rate;
  bool breaks_later = false;       ///< That rate is only the highest at which it is known to hold.
  std::optional<double> alone_ms;  ///< The time of one query with the GPU to itself.
  std::optional<double> kernels_per_query;
};

struct placed_gpu {
  int number = 1;
  std::string kind;
  std::size_t point = 0;  ///< Its prediction. GPUs with the same mix have the same.
  std::optional<std::size_t> measured_point;
  std::vector<placed_tenant> tenants;  ///< In the order of those points.
};

enum class unplaced_cause : std::uint8_t {
  too_slow,
  too_many_replicas,
  memory,
  cpus,
  needs_mps,
  too_few_gpus
};
constexpr auto names_of(unplaced_cause) {
  return names("too-slow", "too-many-replicas", "memory", "cpus", "needs-mps", "too-few-gpus");
}

struct unplaced_tenant {
  std::string name;
  unplaced_cause cause{};
  std::string kind;  ///< The kind of GPU that came nearest.
  double needs = 0;  ///< What the cause counts: a latency over its target, bytes, CPUs or GPUs.
  double has = 0;    ///< What there is of that.
};

struct fleet_placement {
  std::vector<gpu_kind> kinds;
  double headroom = 0;
  export_target target{};
  std::vector<placed_gpu> gpus;
  std::vector<unplaced_tenant> unplaced;
  std::vector<int> dedicated_counts;  ///< By kind: the GPUs if no two tenants shared one.
  int lower_bound = 0;                ///< In GPUs.
  std::optional<int> moved_replicas;  ///< Against `--from`.
  int corrections = 0;                ///< The measured misses that led to this placement.
};

COTENANT_DECLARE_JSON(gpu_kind, placed_tenant, placed_gpu, unplaced_tenant, fleet_placement)

}  // namespace cotenant::inline model
