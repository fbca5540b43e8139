#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace cotenant::analysis::simulation {

/// What running thread blocks ask of the memory, in shares of its peak bandwidth.
struct memory_load {
  double traffic = 0;
  /// Greater than the traffic if they would take more than the memory can give, since their
  /// accesses then queue.
  double pressure = 0;

  /// `share` of the way from this load to the other.
  [[nodiscard]] memory_load toward(memory_load other, double share) const {
    return {traffic + (share * (other.traffic - traffic)),
            pressure + (share * (other.pressure - pressure))};
  }
  void add(memory_load more, double times) {
    traffic += times * more.traffic;
    pressure += times * more.pressure;
  }
};

/// The pressure of the antagonist, beside which a profile measures the sensitivity. The queueing
/// below is 1 for each unit of pressure at this point.
constexpr double busy_memory = 0.65;

/// The factor on the time of a kernel's blocks. A kernel that streams shares the bandwidth in
/// proportion to its traffic. Any other waits longer for each access, and more so on SMs that the
/// others use too.
inline double memory_slowdown(double sensitivity, double own_traffic, memory_load others,
                              bool shares_sms) {
  constexpr double usable_bandwidth = 0.88;
  constexpr double streaming_traffic = 0.45;
  constexpr double on_shared_sms = 1.3;
  constexpr double curvature = 0.4;
  const double by_bandwidth =
      std::max((own_traffic + others.traffic) / std::max(usable_bandwidth, own_traffic), 1.0);
  // Accesses queue, so their time grows faster than the pressure.
  const double queueing =
      others.pressure * (1 - curvature + (others.pressure * (curvature / busy_memory)));
  const double by_latency = 1 + (sensitivity * queueing * (shares_sms ? on_shared_sms : 1));
  const double streaming = std::min(own_traffic * (1 / streaming_traffic), 1.0);
  return std::max(by_latency + ((by_bandwidth - by_latency) * streaming * streaming), by_bandwidth);
}

/// The device's memory, which SMs of one's own do not protect.
class memory_model {
 public:
  explicit memory_model(std::size_t workers) : users_(workers) {}

  /// `sign` is 1 as blocks start, and -1 as they end.
  void add(std::size_t worker, memory_load load, int sign, double now_ns) {
    user& own = users_[worker];
    own.recent = own.recent_at(now_ns);
    own.changed_ns = now_ns;
    own.present.add(load, sign);
    total_.add(load, sign);
  }

  [[nodiscard]] memory_load load_of_others(std::size_t worker) const {
    const memory_load& own = users_[worker].present;
    return {std::max(total_.traffic - own.traffic, 0.0),
            std::max(total_.pressure - own.pressure, 0.0)};
  }

  /// The load that blocks will meet if they run so long from now. Long ones outlast the others'
  /// present kernels, and are taken to meet the recent mean after those.
  [[nodiscard]] memory_load load_during(std::size_t worker, double now_ns, double run_ns) const {
    constexpr double present_ns = 200'000;
    if (run_ns <= present_ns) {
      return load_of_others(worker);
    }
    memory_load recent;
    for (const user& each : users_) {
      recent.add(each.recent_at(now_ns), &each != &users_[worker] ? 1 : 0);
    }
    return recent.toward(load_of_others(worker), present_ns / run_ns);
  }

 private:
  struct user {
    memory_load present;
    memory_load recent;
    double changed_ns = 0;

    [[nodiscard]] memory_load recent_at(double now_ns) const {
      constexpr double span_ns = 1.5e6;
      return recent.toward(present, std::min((now_ns - changed_ns) * (1 / span_ns), 1.0));
    }
  };

  std::vector<user> users_;
  memory_load total_;
};

}  // namespace cotenant::analysis::simulation
