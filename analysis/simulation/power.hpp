#pragma once

#include <algorithm>

namespace cotenant::analysis::simulation {

/// The power above which the GPU lowers its clock. Busy tensor cores on all SMs draw 1.
constexpr double power_limit = 0.52;

/// The factor on the time of arithmetic, at the clock that this mean power leaves.
inline double clock_slowdown(double power) {
  constexpr double steepness = 0.8;
  return 1 + (steepness * std::max((power / power_limit) - 1, 0.0));
}

/// The memory has a clock of its own, so the more a kernel streams, the less that of the SMs
/// counts. On a part of the SMs, it is more their own speed that limits the stream.
inline double clock_factor(double slowdown, double traffic, double share_of_sms) {
  constexpr double only_streams = 0.6;
  const double streaming = std::min(traffic * share_of_sms * (1 / only_streams), 1.0);
  return slowdown + ((1 - slowdown) * streaming * streaming);
}

/// One GPU's clock, which follows the power of the last few milliseconds. So a neighbour that fills
/// a program's pauses slows it, and a heavy program runs faster after a rest.
class power_model {
 public:
  /// How often the clock changes.
  static constexpr double step_ns = 250'000;

  /// `energy_ns` is a power times how long it was drawn.
  void draw(double energy_ns) { drawn_ns_ += energy_ns; }

  [[nodiscard]] double slowdown_at(double now_ns) {
    constexpr double span_ns = 5e6;
    if (const double passed_ns = now_ns - adjusted_ns_; passed_ns > step_ns) {
      mean_ = ((mean_ * span_ns) + drawn_ns_) / (span_ns + passed_ns);
      slowdown_ = clock_slowdown(mean_);
      drawn_ns_ = 0;
      adjusted_ns_ = now_ns;
    }
    return slowdown_;
  }

 private:
  double drawn_ns_ = 0;
  double adjusted_ns_ = 0;
  double mean_ = 0;
  double slowdown_ = 1;
};

}  // namespace cotenant::analysis::simulation
