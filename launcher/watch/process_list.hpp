#pragma once

#include <optional>
#include <vector>

#include "launcher/sensors/device_sensor.hpp"
#include "launcher/watch/live_observers.hpp"
#include "model/results/snapshot.hpp"

namespace cotenant::launcher {

/// What is known of the processes on a device, from its driver, from Linux and from their
/// observers. Null if the driver does not list them. Several may have the same name.
std::optional<std::vector<watched_process>> list_processes(
    const device_info& device, const device_sensor& sensor,
    const std::vector<live_observer>& observers);

/// Numbers the processes that share a name. One that was there `before` keeps its number, and a new
/// one takes the lowest that is free, so a restart does not change a label.
void number_namesakes(std::vector<watched_process>& processes,
                      const std::vector<watched_process>& before);

}  // namespace cotenant::launcher
