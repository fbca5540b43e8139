#include "launcher/sensors/device_watch.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <unistd.h>

#include "launcher/system/process_table.hpp"

namespace cotenant::launcher {

namespace {

bool is_ours(int pid) { return pid > 0 && descends_from(pid, getpid()); }

}  // namespace

std::unique_ptr<device_sensor> sensor_for(const device_info& device) {
  if (device.backend == backend_kind::host) {
    return nullptr;
  }
  return device.backend == backend_kind::cuda || device.is_nvidia() ? open_nvml_sensor(device)
                                                                    : open_amd_sensor(device);
}

std::optional<int> count_foreign(const device_processes& listed, const own_processes& own) {
  if (std::ranges::any_of(listed | std::views::keys, is_ours) ||
      (listed.empty() && own.count == 0)) {
    const auto count =
        static_cast<int>(std::ranges::count_if(listed | std::views::keys, [&](int pid) {
          return !is_ours(pid) && !(own.under_mps && is_mps_server(pid));
        }));
    return count > 0 || !own.are_in_container ? std::optional{count} : std::nullopt;
  }
  // In a container the list may hold the host's process ids, so its entries can only be counted. If
  // it is too short to hold our own processes, the driver is hiding some.
  const auto count = static_cast<int>(listed.size());
  const bool is_only_the_server = own.under_mps && count == 1;
  if (is_only_the_server && own.are_in_container && is_mps_server(listed.begin()->first)) {
    return std::nullopt;
  }
  if (count < std::max(own.count, own.under_mps ? 1 : 0) && !is_only_the_server) {
    return std::nullopt;
  }
  return std::max(count - own.count - (own.under_mps ? 1 : 0), 0);
}

void device_watch::survey(const own_processes& own) {
  own_count_ = own.count;
  auto listed = sensor_->processes();
  if (!listed) {
    return;
  }
  listed_ = std::move(*listed);
  // A process of ours that is just starting or ending looks foreign, but not twice in a row.
  const std::optional<int> foreign = count_foreign(listed_, own);
  conditions_.foreign_processes = std::max(
      conditions_.foreign_processes, std::min(std::exchange(last_foreign_, foreign), foreign));
  std::map<int, std::int64_t> held;
  for (const auto& [process, bytes] : listed_) {
    int ancestor = process;
    while (ancestor > 0 && std::ranges::count(own.workers, ancestor) == 0) {
      ancestor = parent_of(ancestor);
    }
    if (ancestor > 0 && bytes) {
      peaks_[ancestor] = std::max(peaks_[ancestor], held[ancestor] += *bytes);
    }
  }
}

void device_watch::begin() {
  std::vector<int> pids;
  std::ranges::copy_if(listed_ | std::views::keys, std::back_inserter(pids), is_ours);
  if (pids.empty()) {
    pids.resize(static_cast<std::size_t>(own_count_));  // placeholders for unknown ids
  }
  sensor_->begin(pids);
}

device_conditions device_watch::end() {
  sensor_->end(conditions_);
  return conditions_;
}

std::optional<std::int64_t> device_watch::peak_memory_of(int worker) const {
  const auto found = peaks_.find(worker);
  return found != peaks_.end() ? std::optional{found->second} : std::nullopt;
}

}  // namespace cotenant::launcher
