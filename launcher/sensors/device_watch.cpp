#include "launcher/sensors/device_watch.hpp"

#include <algorithm>
#include <utility>

#include <unistd.h>

#include <fmt/format.h>

#include "launcher/system/files.hpp"
#include "launcher/system/process_table.hpp"

namespace cotenant::launcher {

namespace {

bool is_ours(const device_process& process) {
  return process.pid > 0 && descends_from(process.pid, getpid());
}

bool is_mps_server(const device_process& process) {
  return read_small_file(fmt::format("/proc/{}/comm", process.pid))
      .value_or("")
      .starts_with("nvidia-cuda-mps");
}

}  // namespace

std::unique_ptr<device_sensor> sensor_for(const device_info& device) {
  if (device.backend == backend_kind::host) {
    return nullptr;
  }
  return device.backend == backend_kind::cuda || device.is_nvidia() ? open_nvml_sensor(device)
                                                                    : open_amd_sensor(device);
}

std::optional<int> count_foreign(std::span<const device_process> listed, const own_processes& own) {
  if (std::ranges::any_of(listed, is_ours)) {
    return static_cast<int>(std::ranges::count_if(listed, [&](const device_process& each) {
      return !is_ours(each) && !(own.under_mps && is_mps_server(each));
    }));
  }
  // In a container the list may hold the host's process ids, so its entries can only be counted. If
  // it is too short to hold our own processes, the driver is hiding some.
  const auto count = static_cast<int>(listed.size());
  const bool is_only_the_server = own.under_mps && count == 1;
  if (count < std::max(own.count, own.under_mps ? 1 : 0) && !is_only_the_server) {
    return std::nullopt;
  }
  return std::max(count - own.count - (own.under_mps ? 1 : 0), 0);
}

void device_watch::survey(const own_processes& own) {
  own_count_ = own.count;
  if (auto listed = sensor_->processes()) {
    listed_ = std::move(*listed);
    conditions_.foreign_processes = count_foreign(listed_, own);
  }
}

void device_watch::begin() {
  std::vector<int> pids;
  for (const device_process& each : listed_) {
    if (is_ours(each)) {
      pids.push_back(each.pid);
    }
  }
  if (pids.empty()) {
    pids.resize(static_cast<std::size_t>(own_count_));  // placeholders for unknown ids
  }
  sensor_->begin(pids);
}

device_conditions device_watch::end() {
  sensor_->end(conditions_);
  return conditions_;
}

std::optional<std::int64_t> device_watch::memory_under(int pid) const {
  std::optional<std::int64_t> sum;
  for (const device_process& each : listed_) {
    if (each.pid > 0 && each.memory_bytes && descends_from(each.pid, pid)) {
      sum = sum.value_or(0) + *each.memory_bytes;
    }
  }
  return sum;
}

}  // namespace cotenant::launcher
