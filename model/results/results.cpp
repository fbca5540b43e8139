#include "model/results/results.hpp"

#include <algorithm>

namespace cotenant::inline model {

const device_info* machine_info::device_of(const tenant_settings& settings,
                                           std::size_t rank) const {
  const int index = settings.devices.at(rank % settings.devices.size());
  const auto found = std::ranges::find_if(devices, [&](const device_info& each) {
    return each.backend == settings.backend && each.index == index;
  });
  return found == devices.end() ? nullptr : &*found;
}

device_probe run_header::probe_of(const device_info& device) const {
  const auto found = std::ranges::find(probes, device.label(), &device_probe::device);
  return found == probes.end() ? device_probe{} : *found;
}

std::optional<int> point::queues_of(std::size_t tenant) const {
  const auto found = queues.find(tenant);
  return found == queues.end() ? std::nullopt : std::optional{found->second};
}

const trial* point::measured(int repeat) const {
  const auto found = std::ranges::find_if(
      trials, [&](const trial& each) { return each.repeat == repeat && !each.error; });
  return found == trials.end() ? nullptr : &*found;
}

const trial* point::standing_failure() const {
  // A failed pilot may have a number that no counted trial has. It is forgiven once the point has
  // all its trials.
  const bool finished =
      std::ranges::count_if(trials, [](const trial& each) { return !each.error; }) >= repeats;
  const auto found = std::ranges::find_if(trials, [&](const trial& each) {
    const bool made_good = piloted && finished && each.repeat >= repeats;
    return each.error && !has_measured(each.repeat) && !made_good;
  });
  return found == trials.end() ? nullptr : &*found;
}

}  // namespace cotenant::inline model
