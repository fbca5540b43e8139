#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace cotenant::analysis::simulation {

/// How a program's thread blocks answer to the load on the memory.
struct memory_traits {
  /// The share by which a block's time grows while others ask for the whole bandwidth.
  double sensitivity = 1;
  /// Blocks that wait for memory run faster when fewer of them run, down to this share of their
  /// time.
  double least_time = 1;
  int sms = 1;  ///< The SMs on which the blocks take their recipe's time.
};

/// The device's memory, which SMs of one's own do not protect. Each running thread block asks for a
/// share of its bandwidth.
class memory_model {
 public:
  explicit memory_model(std::size_t workers) : demands_(workers) {}

  void add_demand(std::size_t worker, double share) {
    demands_[worker] += share;
    total_ += share;
  }

  [[nodiscard]] double demand_of_others(std::size_t worker) const {
    return std::max(total_ - demands_[worker], 0.0);
  }

  /// The factor on the time of a worker's blocks, whose kernel asks for `own_demand`. A kernel that
  /// streams loses in proportion to the others' demand. Any other only waits longer for each
  /// access, which takes a heavy load to show, and shows more on SMs that the others use too.
  [[nodiscard]] double slowdown_of(std::size_t worker, double sensitivity, double own_demand,
                                   bool shares_sms) const {
    constexpr double streaming_demand = 0.5;
    constexpr double on_shared_sms = 1.3;
    const double others = demand_of_others(worker);
    const double by_bandwidth = std::min(sensitivity, own_demand / streaming_demand);
    const double by_latency = (sensitivity - by_bandwidth) * (shares_sms ? on_shared_sms : 1);
    return 1 + (by_bandwidth * others) + (by_latency * others * std::sqrt(others));
  }

 private:
  std::vector<double> demands_;
  double total_ = 0;
};

}  // namespace cotenant::analysis::simulation
