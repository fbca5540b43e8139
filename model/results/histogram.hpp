#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/support/json_fwd.hpp"
#include "model/support/quantities.hpp"

namespace cotenant::inline model {

/// Bucket i holds latencies from 2^(i/128) ns up to the next, so each is 0.54% wide. The last one
/// starts near 39 hours, beyond the longest window.
constexpr int buckets_per_octave = 128;
constexpr int latency_octaves = 47;
constexpr std::size_t latency_buckets = std::size_t{buckets_per_octave} * latency_octaves;

/// The form that a worker fills: fixed in size, so it lives in shared memory and never allocates.
struct latency_recorder {
  std::int64_t min_ns = 0;
  std::int64_t max_ns = 0;
  double sum_ns = 0;
  std::array<std::uint64_t, latency_buckets> counts{};

  void record(nanoseconds latency, std::uint64_t times = 1);
};

/// The form that is stored and merged: only the buckets in use.
class latency_histogram {
 public:
  latency_histogram() = default;

  /// Throws input_error if the recorder's fields contradict each other.
  explicit latency_histogram(const latency_recorder& recorder);

  /// A recorder that its worker may be writing to, so that its fields need not agree.
  static latency_histogram glimpse_of(const latency_recorder& recorder);

  void merge(const latency_histogram& other);

  [[nodiscard]] std::uint64_t count() const { return count_; }

  /// The latency, in milliseconds, that this share of the samples does not exceed.
  [[nodiscard]] std::optional<double> quantile_ms(double share) const;
  [[nodiscard]] std::optional<double> mean_ms() const;

  struct tail {
    std::uint64_t count = 0;
    double sum_ms = 0;
  };
  /// The samples that are, or within their bucket's width may be, longer than this.
  [[nodiscard]] tail above(double limit_ms) const;
  [[nodiscard]] std::uint64_t count_above(double limit_ms) const;

  friend void to_json(json& object, const latency_histogram& value);
  friend void from_json(const json& object, latency_histogram& value);

 private:
  /// Packed, because a report holds tens of millions of them.
  struct bucket {
    std::uint64_t index : 16;
    std::uint64_t count : 48;
  };

  void append(std::uint64_t index, std::uint64_t count);
  void check_extremes() const;

  std::vector<bucket> buckets_;
  std::uint64_t count_ = 0;
  std::int64_t min_ns_ = 0;
  std::int64_t max_ns_ = 0;
  double sum_ns_ = 0;
};

}  // namespace cotenant::inline model
