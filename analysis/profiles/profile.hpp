#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/results/results.hpp"
#include "model/scenario/job.hpp"

namespace cotenant::analysis {

enum class sm_limit : std::uint8_t { none, share, mask };

/// What a worker is given of its device. Programs choose their kernels by it.
struct grant {
  int sms = 1;
  sm_limit limit = sm_limit::none;
  bool under_mps = false;

  auto operator<=>(const grant&) const = default;
};

grant grant_of(const model::settings& settings, int masked_sms, const device_info& device);

/// One worker in a closed loop, as it was measured.
struct profiled_run {
  grant given;
  int in_flight = 1;
  double qps = 0;
  latency_histogram latency;  ///< Empty if its queries are kernel launches.
  double cores = 0;
  std::vector<recorded_query> queries;  ///< Empty if it was not observed.

  [[nodiscard]] double period_ns() const { return 1e9 * in_flight / qps; }
};

/// A run beside the antagonist, which streams through memory on the other SMs.
struct antagonised_run : profiled_run {
  double antagonist_slowdown = 1;
  std::optional<device_activity> activity;  ///< Of both together.
};

/// A run with a pause before each query.
struct paused_run {
  grant given;
  double slowdown = 1;  ///< Of its median query, against the closed loop with the same grant.
};

/// All that prediction knows of a program: what `launcher profile` measured.
struct profile {
  tenant_settings settings;
  machine_info machine;
  device_probe probe;
  worker_result worker;  ///< From the first run, with the greatest memory of any.
  bool has_kernels = false;
  std::optional<device_activity> activity;  ///< The device's counters in the first run.
  bool had_strangers = false;  ///< Other processes were on the device then, and may be counted too.
  std::vector<profiled_run> runs;  ///< The first has the device to itself, without MPS.
  std::optional<antagonised_run> antagonised;
  std::optional<paused_run> paused;

  [[nodiscard]] const device_info& device() const { return machine.devices.front(); }
};

constexpr std::string_view antagonist_name = "antagonist";

/// Throws input_error, with the cause, if nothing can be predicted from these results.
profile profile_in(const results& measured);

/// Why one worker of this tenant cannot stand for all. Null if it can.
std::optional<std::string> obstacle_to_profiling(const model::settings& settings,
                                                 const device_info& device);

/// The queries that a client or a worker keeps in flight in a closed loop.
int in_flight_of(const model::settings& settings);

}  // namespace cotenant::analysis
