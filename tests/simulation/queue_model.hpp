#pragma once

#include <cstdint>
#include <string>

#include "analysis/windows/terms.hpp"

namespace cotenant::testing {

enum class service_spread : std::uint8_t { fixed, exponential, heavy_tailed };

/// A first-come queue in simulated time, measured by the product's own arrivals, counters and
/// stopping rule.
struct queue_model {
  std::string name;
  double mean_s = 0;  ///< A query's time when it runs alone.
  service_spread spread = service_spread::exponential;
  int slots = 1;
  bool is_server = false;  ///< Its slots and its queue are hidden behind HTTP.
  double crowding_s = 0;   ///< Each running query adds this to all their times, as in a batch.
  double cold_s = 0;       ///< Queries that arrive before then take three times as long.
  std::size_t collapses_at = SIZE_MAX;  ///< With so many waiting, a query takes four times as long.
  double stall_s = 0;                   ///< Every ten seconds, one query takes so much longer.

  [[nodiscard]] double capacity() const { return slots / (mean_s + (slots * crowding_s)); }

  /// The point that these flags plan for it.
  [[nodiscard]] point planned(const std::string& flags) const;

  [[nodiscard]] trial run(const model::scenario& scenario, const analysis::window_terms& terms,
                          std::uint64_t seed) const;

  /// The point with all its trials, as a sweep or `rate max` would measure it.
  [[nodiscard]] point measured(point planned, std::int64_t seed) const;

  /// From a run of so many queries.
  [[nodiscard]] double true_p99_ms(double load, double queries) const;
};

}  // namespace cotenant::testing
