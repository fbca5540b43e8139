#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace cotenant::analysis::simulation {

/// How a program's thread blocks answer to the load on the memory.
struct memory_traits {
  double sensitivity = 1;  ///< The share by which a block's time grows for each unit of queueing.
  int sms = 1;             ///< The SMs on which the blocks take their recipe's time.
};

/// What running thread blocks ask of the memory, in shares of its peak bandwidth.
struct memory_load {
  double traffic = 0;
  /// Greater than the traffic if they would take more than the memory can give, since their
  /// accesses then queue.
  double pressure = 0;
};

/// The pressure of the antagonist, beside which a profile measures the sensitivity.
constexpr double busy_memory = 0.65;

/// The factor on the time of a kernel's blocks. A kernel that streams shares the bandwidth in
/// proportion to its traffic. Any other waits longer for each access, and more so on SMs that the
/// others use too.
inline double memory_slowdown(double sensitivity, double own_traffic, memory_load others,
                              bool shares_sms) {
  constexpr double usable_bandwidth = 0.88;
  constexpr double streaming_traffic = 0.45;
  constexpr double on_shared_sms = 1.35;
  constexpr double curvature = 0.4;
  const double by_bandwidth =
      std::max((own_traffic + others.traffic) / std::max(usable_bandwidth, own_traffic), 1.0);
  // Accesses queue, so their time grows faster than the pressure.
  const double queueing =
      others.pressure * std::lerp(1.0, others.pressure / busy_memory, curvature);
  const double by_latency = 1 + (sensitivity * queueing * (shares_sms ? on_shared_sms : 1));
  const double streaming = std::min(own_traffic / streaming_traffic, 1.0);
  return std::max(by_latency + ((by_bandwidth - by_latency) * streaming * streaming), by_bandwidth);
}

/// The device's memory, which SMs of one's own do not protect.
class memory_model {
 public:
  explicit memory_model(std::size_t workers) : loads_(workers) {}

  /// `sign` is 1 as blocks start, and -1 as they end.
  void add(std::size_t worker, memory_load load, int sign) {
    for (memory_load* sum : {&loads_[worker], &total_}) {
      sum->traffic += sign * load.traffic;
      sum->pressure += sign * load.pressure;
    }
  }

  [[nodiscard]] memory_load load_of_others(std::size_t worker) const {
    return {std::max(total_.traffic - loads_[worker].traffic, 0.0),
            std::max(total_.pressure - loads_[worker].pressure, 0.0)};
  }

 private:
  std::vector<memory_load> loads_;
  memory_load total_;
};

}  // namespace cotenant::analysis::simulation
