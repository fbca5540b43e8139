#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "launcher/sensors/device_sensor.hpp"

namespace cotenant::launcher {

/// The processes that this run has on one device.
struct own_processes {
  int count = 0;  ///< Those that should have it open.
  /// Under MPS the driver lists the server, its clients, or both, depending on its version.
  bool under_mps = false;
  bool are_in_container = false;  ///< The driver may then list only the container's processes.
  std::vector<int> workers;       ///< Their descendants' memory is theirs.
};

/// The processes of a device's list that do not belong to this run. Null if that cannot be told.
std::optional<int> count_foreign(const device_processes& listed, const own_processes& own);

/// Null for the host, and for a GPU whose driver cannot be asked.
std::unique_ptr<device_sensor> sensor_for(const device_info& device);

/// One device across one window.
class device_watch {
 public:
  device_watch(std::unique_ptr<device_sensor> sensor, const std::string& label)
      : sensor_(std::move(sensor)), conditions_{.device = label} {}

  /// Lists the device's processes. Call it once before `begin`, and then as often as `sample`.
  void survey(const own_processes& own);
  void begin();
  void sample() { sensor_->sample(); }
  [[nodiscard]] device_conditions end();

  /// The most device memory that a worker and its descendants held at once, contexts included. Null
  /// if none of them was listed.
  [[nodiscard]] std::optional<std::int64_t> peak_memory_of(int worker) const;

 private:
  std::unique_ptr<device_sensor> sensor_;
  device_conditions conditions_;
  device_processes listed_;
  int own_count_ = 0;
  std::map<int, std::int64_t> peaks_;  ///< By worker.
  std::optional<int> last_foreign_;
};

}  // namespace cotenant::launcher
