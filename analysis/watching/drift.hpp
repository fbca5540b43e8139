#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/results/snapshot.hpp"

namespace cotenant::analysis {

struct expected_replica {
  std::string name;
  std::optional<int> units;  ///< Null for the whole device.
  bool has_mask = false;
  std::optional<double> qps;  ///< Null for work that takes what is left.
  std::optional<double> kernels_per_query;
  std::optional<double> waiting_share;
};

struct expected_gpu {
  bool under_mps = false;
  bool is_host = false;  ///< One machine's CPUs stand for any number of GPUs.
  std::optional<double> sm_active;
  std::vector<expected_replica> replicas;
};

/// Compares the snapshots of a machine with its plan. A planned GPU is the device that runs most of
/// its replicas. Load and waiting vary, so they are judged over the last few snapshots.
class drift_finder {
 public:
  explicit drift_finder(std::vector<expected_gpu> plan) : plan_(std::move(plan)) {}

  /// To be called once for each snapshot, in order. It sets `drift`, unless a device's processes
  /// are unknown, and `uncompared`.
  void judge(snapshot& now);

 private:
  /// The last few values of one figure.
  class recent_values {
   public:
    /// Null forgets the earlier ones.
    void add(std::optional<double> value, std::size_t most);
    [[nodiscard]] bool suffice() const { return values_.size() >= 3; }
    /// Their mean, if it is above the limit with 95% confidence.
    [[nodiscard]] std::optional<double> mean_above(double limit) const;

   private:
    std::vector<double> values_;
  };
  struct replica_history {
    recent_values qps;
    recent_values waiting;
  };

  /// False if the plan or the samples lack a figure.
  bool judge_figures(const expected_replica& planned, const watched_device& device, bool is_new,
                     std::vector<drift>& found);

  std::vector<expected_gpu> plan_;
  std::map<std::string, replica_history> replicas_;
  std::map<std::size_t, recent_values> activity_;  ///< By planned GPU.
  std::optional<double> last_sampled_s_;
};

}  // namespace cotenant::analysis
