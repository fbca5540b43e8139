#pragma once

#include <optional>
#include <vector>

namespace cotenant::analysis {

/// How a tenant's strain, which is its latency over its target, rises with its rate. The model is
/// that of a queue, fitted by least squares:
///
///     strain = floor + slope x rate / (capacity - rate)
class latency_curve {
 public:
  struct sample {
    double rate = 0;
    double strain = 0;
    double queries = 0;
    double strain_bound = 0;  ///< The upper end of its interval. Infinite if it has none.
  };

  void add(const sample& measured) { samples_.push_back(measured); }

  /// Notes a rate that the tenant cannot exceed.
  void cap(double capacity);
  [[nodiscard]] std::optional<double> capacity() const { return capacity_; }

  /// Whether there is a capacity, or a rate that was measured beyond the target.
  [[nodiscard]] bool has_bent() const;

  /// The highest rate up to `most` at which so long a window is expected to prove the target. If
  /// none is, the rate that comes nearest to that.
  [[nodiscard]] double provable_rate(double most, double seconds) const;

 private:
  struct line {
    double capacity = 0;
    double floor = 0;
    double slope = 0;
    double squared_error = 0;

    [[nodiscard]] double strain_at(double rate) const {
      return floor + (slope * rate / (capacity - rate));
    }
  };

  [[nodiscard]] line fit_near(double strain) const;
  [[nodiscard]] double uncertainty(const line& fitted) const;
  [[nodiscard]] line fit_with(double capacity, double strain) const;

  std::vector<sample> samples_;
  std::optional<double> capacity_;
};

}  // namespace cotenant::analysis
