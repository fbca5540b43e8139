#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "workloads/group/group_settings.hpp"
#include "workloads/workload_spec.hpp"

namespace cotenant::workloads {

/// The spec of a workload whose workers are the ranks of a group. It adds its work, and describes
/// that in `query`.
class group_spec : public workload_spec {
 public:
  /// Has `peer-wait`.
  [[nodiscard]] std::vector<setting_spec> own_settings() const override;
  void check(const model::scenario& scenario, std::size_t tenant) const override;
  [[nodiscard]] relief relieve(bottleneck limit, const model::settings& settings) const override;
  [[nodiscard]] std::unique_ptr<tuning_rules> tuning() const override;

 protected:
  /// The knob of `tune` beyond the ways of sharing and of waiting.
  [[nodiscard]] virtual knob own_knob() const { return {"algorithm", {"ring", "direct"}}; }
};

setting_spec declare_algorithm();
setting_spec declare_layers();

inline bool waits_in_kernel(const model::settings& settings) {
  return settings.own<group_settings>().peer_wait == peer_wait_mode::kernel;
}

/// What one all-reduce takes with these settings.
struct reduction_cost {
  int kernel_steps = 0;  ///< Steps of each rank that run kernels.
  int meetings = 0;
  double vectors_moved = 0;  ///< Bytes read plus written by all ranks, in lengths of the vector.
};
reduction_cost reduction_cost_of(const model::settings& settings);

/// `algorithm direct`, where that takes fewer steps and bytes. Otherwise empty.
relief by_direct_algorithm(const model::settings& settings);

}  // namespace cotenant::workloads
