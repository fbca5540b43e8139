#pragma once

#include <cstddef>

#include "device/device.hpp"
#include "ipc/contract.hpp"
#include "ipc/segment.hpp"
#include "model/scenario/job.hpp"

namespace cotenant::worker {

/// All that one worker is given.
struct assignment {
  device::backend& backend;
  const model::job& job;
  std::size_t worker;
  ipc::contract contract;
  const ipc::segment& segment;
  ipc::slot slot;

  [[nodiscard]] model::settings settings() const { return job.settings_of(worker); }
  [[nodiscard]] const placement& place() const { return job.workers.at(worker); }
  [[nodiscard]] std::uint64_t seed() const { return job.seed + worker; }

  /// Throws if the process is an MPS client and should not be, or the reverse.
  [[nodiscard]] std::unique_ptr<device::context> open_device() const;
};

// Each role returns its report, or null if it has none left to give.
json describe_role(const worker::assignment& assignment);
json measure_role(const worker::assignment& assignment);
json probe_role(const worker::assignment& assignment);
json timeline_role(const worker::assignment& assignment);

/// The worker executable's main function, for a process that the launcher started.
int worker_main(std::span<char*> arguments, device::backend& backend);

}  // namespace cotenant::worker
