#pragma once

#include <optional>
#include <string>

#include "model/results/trial.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::inline model {

/// What a device can do, as measured on it. What was not measured is null.
struct device_probe {
  std::string device;

  std::optional<double> h2d_gb_per_s;
  std::optional<double> d2h_gb_per_s;
  std::optional<double> duplex_gb_per_s;    ///< Both directions together.
  std::optional<double> pipeline_gb_per_s;  ///< The same, with two bytes up for one down.
  std::optional<double> mapped_gb_per_s;    ///< The same mix, moved by a kernel.
  std::optional<double> pageable_h2d_gb_per_s;
  std::optional<double> pageable_d2h_gb_per_s;
  std::optional<double> memory_gb_per_s;  ///< A copy's bytes read plus written.

  std::optional<double> unit_memory_gb_per_s;  ///< The traffic of one unit, when only few run.
  std::optional<double> multiply_adds_per_s;
  std::optional<double> dependent_step_ns;  ///< One multiply-add that waits for the one before.

  std::optional<double> launch_us;             ///< The host's time in one call.
  std::optional<double> kernel_round_trip_us;  ///< Launching an empty kernel and waiting for it.
  std::optional<double> query_round_trip_us;  ///< The same for a whole query, less its bytes' time.

  std::optional<int> site_units;  ///< The units that were measured, if the site limits them.
  std::optional<int> hw_queues;
  std::optional<int> highest_priority;
  std::optional<int> lowest_priority;
  std::optional<int> mask_granularity;

  std::optional<bool> side_by_side;  ///< Whether two workers' kernels run at the same time.
  std::optional<double> timeslice_us;
  std::optional<double> switch_us;

  std::optional<kfd_record> kfd;
};

COTENANT_DECLARE_JSON(device_probe)

}  // namespace cotenant::inline model
