#include "workloads/sliced/spec/auto_host_share.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "workloads/sliced/sliced_settings.hpp"

namespace cotenant::workloads {
namespace {

// A smaller gain could be the noise of one short trial.
constexpr double least_host_gain = 1.02;
constexpr int most_refinements = 6;

/// The QPS of each share, measured once. 0 for one that is refused.
class share_trials {
 public:
  share_trials(std::int64_t parts, const std::function<std::optional<double>(int)>& measure)
      : parts_(static_cast<double>(parts)), measure_(&measure) {}

  /// The distance between two shares that differ in what the CPU computes.
  [[nodiscard]] double least_step() const { return std::max(100 / parts_, 1.0); }

  /// The percentage that stands for the nearest whole number of parts.
  [[nodiscard]] int nearest(double percent) const {
    const double exact = 100 * std::round(percent / 100 * parts_) / parts_;
    return std::clamp(static_cast<int>(std::lround(exact)), 0, most_host_percent);
  }

  double qps_at(int percent) {
    if (!measured_.contains(percent)) {
      measured_[percent] = (*measure_)(percent).value_or(0);
    }
    return measured_[percent];
  }

  [[nodiscard]] int best() const {
    return std::ranges::max_element(measured_, {}, [](const auto& entry) { return entry.second; })
        ->first;
  }

 private:
  double parts_;
  const std::function<std::optional<double>(int)>* measure_;
  std::map<int, double> measured_;
};

/// The share at which the CPU and the device would finish together. It tries growing shares until
/// the CPU slows the query down, and takes the CPU's rate from that trial.
double balanced_share(share_trials& trials) {
  const double device_qps = trials.qps_at(0);
  for (const double wanted : {4.0, 20.0, 60.0, 90.0}) {
    const int percent = trials.nearest(std::max(wanted, trials.least_step()));
    const double qps = trials.qps_at(percent);
    if (qps > 0 && qps < 0.9 * device_qps) {
      const double cpu_qps = qps * percent / 100;
      return 100 * cpu_qps / (cpu_qps + device_qps);
    }
  }
  return trials.best();
}

}  // namespace

int best_host_share(std::int64_t parts,
                    const std::function<std::optional<double>(int percent)>& measure) {
  share_trials trials{parts, measure};
  const double balanced = balanced_share(trials);
  trials.qps_at(trials.nearest(balanced));

  // Issuing calls and sharing the host's memory move the best share away from the balanced one.
  double step = std::max(balanced / 4, trials.least_step());
  for (int round = 0; round < most_refinements && step >= trials.least_step(); ++round) {
    const int from = trials.best();
    if (trials.qps_at(trials.nearest(from + step)) <= trials.qps_at(from)) {
      trials.qps_at(trials.nearest(from - step));
    }
    if (trials.best() == from) {
      step = step > 3 ? step / 2 : 0;
    }
  }
  return trials.qps_at(trials.best()) > least_host_gain * trials.qps_at(0) ? trials.best() : 0;
}

}  // namespace cotenant::workloads
