#pragma once

#include <cstddef>
#include <optional>

#include "device/device.hpp"
#include "ipc/segment.hpp"
#include "model/scenario/job.hpp"

namespace cotenant {

/// All that one worker is given.
struct assignment {
  backend& runtime;
  const job& order;
  std::size_t worker;
  const control& controls;
  slot own;

  [[nodiscard]] const settings& values() const { return order.settings_of(worker); }
  [[nodiscard]] const placement& place() const { return order.workers.at(worker); }
  [[nodiscard]] std::uint64_t seed() const { return order.seed + worker; }

  /// Throws if the process is an MPS client and should not be, or the reverse.
  [[nodiscard]] std::unique_ptr<device> open_device() const;
};

// Each role returns its report, which is null if the trial was abandoned.
json describe_role(const assignment& task);
json measure_role(const assignment& task);
json probe_role(const assignment& task);
json trace_role(const assignment& task);

/// The worker executable's main function, for a process that the launcher started.
int worker_main(std::span<char*> arguments, backend& runtime);

}  // namespace cotenant
