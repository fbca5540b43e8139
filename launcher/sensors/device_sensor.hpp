#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "model/results/trial.hpp"
#include "model/scenario/device_info.hpp"
#include "model/support/immovable.hpp"

namespace cotenant::launcher {

/// The device memory of each process that has a device open, by process id. In a container that
/// may be the host's number for it.
using device_processes = std::map<int, std::optional<std::int64_t>>;

/// A device at one moment. What its driver does not say is null.
struct device_state {
  std::optional<std::int64_t> used_bytes;
  std::optional<double> busy;  ///< Over the driver's own last period.
  std::optional<std::set<int>> mps_clients;
};

/// Watches one GPU from outside for one window, without opening a context on it.
class device_sensor : public immovable {
 public:
  /// Null if the driver does not say.
  [[nodiscard]] virtual std::optional<device_processes> processes() const = 0;

  [[nodiscard]] virtual device_state state() const { return {}; }

  /// `own_pids` are the processes of this run that have the device open.
  virtual void begin(const std::vector<int>& own_pids) = 0;

  /// Called a few times a second, and at least once.
  virtual void sample() = 0;

  virtual void end(device_conditions& into) = 0;
};

/// Null without NVML, which comes with the driver, or if its header was missing from the build.
std::unique_ptr<device_sensor> open_nvml_sensor(const device_info& device);

/// Null if the kernel's driver does not list the device. `root` is / except in tests.
std::unique_ptr<device_sensor> open_amd_sensor(const device_info& device,
                                               const std::filesystem::path& root = "/");

/// The host has no counters. Its processes are this user's that have been given a name.
std::unique_ptr<device_sensor> open_host_sensor();

}  // namespace cotenant::launcher
