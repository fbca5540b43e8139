#include "analysis/watching/drift.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/lists.hpp"
#include "analysis/statistics/statistics.hpp"

namespace cotenant::analysis {
namespace {

constexpr std::size_t recent_bursts = 12;
constexpr std::size_t recent_looks = 30;

// A plan's figures are mostly predicted, and a burst's are good to about a fifth.
constexpr double tolerance = 1.25;
constexpr double share_tolerance = 0.05;

/// A replica may have several processes on the device.
std::vector<watched_process> processes_of(const expected_replica& replica,
                                          const watched_device& device) {
  return filtered(device.known_processes(),
                  [&](const watched_process& each) { return each.is_called(replica.name); });
}

using replicas_by_device = std::map<const watched_device*, std::vector<expected_replica>>;

/// Null if none of its replicas runs on a device that is still free.
const watched_device* device_of(const expected_gpu& gpu, const snapshot& now,
                                const replicas_by_device& taken) {
  const auto replicas_on = [&](const watched_device& device) {
    return std::ranges::count_if(gpu.replicas, [&](const expected_replica& each) {
      return (gpu.is_host || !taken.contains(&device)) && !processes_of(each, device).empty();
    });
  };
  const auto most = std::ranges::max_element(now.devices, {}, replicas_on);
  return most != now.devices.end() && replicas_on(*most) > 0 ? &*most : nullptr;
}

void judge_placement(const expected_gpu& gpu, const expected_replica& planned,
                     const watched_device& device, const watched_process& process,
                     std::vector<drift>& found) {
  if (process.mps_client == !gpu.under_mps) {
    found.push_back({gpu.under_mps ? drift_kind::outside_mps : drift_kind::inside_mps,
                     device.device, process.name});
  }
  // MPS rounds a share to a pair of SMs.
  const int slack = gpu.under_mps && !planned.has_mask ? 2 : 0;
  const int wanted = planned.units.value_or(device.units);
  const int units = process.units.value_or(wanted);
  if (planned.has_mask && (process.leaves_mask || units > wanted)) {
    found.push_back({drift_kind::outside_mask, device.device, process.name, {}, wanted});
  } else if (std::abs(units - wanted) > slack) {
    found.push_back({drift_kind::other_units, device.device, process.name, units, wanted});
  }
}

void add_strangers(const replicas_by_device& planned_on, std::vector<drift>& found) {
  for (const auto& [device, replicas] : planned_on) {
    for (const watched_process& each : device->known_processes()) {
      const auto is_it = [&](const expected_replica& one) { return each.is_called(one.name); };
      if (!each.is_mps_server && std::ranges::none_of(replicas, is_it)) {
        found.push_back({drift_kind::stranger, device->device, each.name});
      }
    }
  }
}

}  // namespace

void drift_finder::recent_values::add(std::optional<double> value, std::size_t most) {
  if (!value) {
    values_.clear();
    return;
  }
  if (values_.size() == most) {
    values_.erase(values_.begin());
  }
  values_.push_back(*value);
}

std::optional<double> drift_finder::recent_values::mean_above(double limit) const {
  const estimate found = estimate_of(values_).value_or(estimate{});
  const auto range = found.ci95();
  return suffice() && range && range->low > limit ? std::optional{found.mean} : std::nullopt;
}

bool drift_finder::judge_figures(const expected_replica& planned, const watched_device& device,
                                 bool is_new, std::vector<drift>& found) {
  replica_history& history = replicas_[planned.name];
  if (is_new) {
    const std::vector<watched_process> own = processes_of(planned, device);
    const bool is_counted = std::ranges::all_of(
        own, [](const watched_process& each) { return each.kernels_per_s.has_value(); });
    const double kernels =
        sum_of(own, [](const watched_process& each) { return each.kernels_per_s.value_or(0); });
    history.qps.add(is_counted && planned.kernels_per_query > 0.0
                        ? std::optional{kernels / planned.kernels_per_query.value_or(1)}
                        : std::nullopt,
                    recent_bursts);
    history.waiting.add(std::ranges::max(own, {}, &watched_process::waiting_share).waiting_share,
                        recent_bursts);
  }
  if (const auto qps = history.qps.mean_above(tolerance * planned.qps.value_or(HUGE_VAL))) {
    found.push_back({drift_kind::more_load, device.device, planned.name, qps, planned.qps});
  }
  if (const auto share = history.waiting.mean_above(
          (tolerance * planned.waiting_share.value_or(HUGE_VAL)) + share_tolerance)) {
    found.push_back(
        {drift_kind::more_waiting, device.device, planned.name, share, planned.waiting_share});
  }
  return (!planned.qps || history.qps.suffice()) && planned.waiting_share &&
         history.waiting.suffice();
}

void drift_finder::judge(snapshot& now) {
  now.drift.reset();
  now.uncompared.clear();
  if (std::ranges::any_of(now.devices,
                          [](const watched_device& each) { return !each.processes; })) {
    return;
  }
  const bool is_new = std::exchange(last_sampled_s_, now.sampled_s) != now.sampled_s;
  std::vector<drift>& found = now.drift.emplace();
  replicas_by_device planned_on;
  for (std::size_t index = 0; const expected_gpu& gpu : plan_) {
    const watched_device* const device = device_of(gpu, now, planned_on);
    for (const expected_replica& replica : gpu.replicas) {
      if (device == nullptr || processes_of(replica, *device).empty()) {
        found.push_back({.kind = drift_kind::missing, .process = replica.name});
        replicas_.erase(replica.name);
        continue;
      }
      planned_on[device].push_back(replica);
      for (const watched_process& each : processes_of(replica, *device)) {
        judge_placement(gpu, replica, *device, each, found);
      }
      if (!judge_figures(replica, *device, is_new, found)) {
        now.uncompared.push_back(replica.name);
      }
    }
    recent_values& activity = activity_[index++];
    activity.add(device != nullptr ? device->sm_active : std::nullopt, recent_looks);
    const auto share =
        activity.mean_above((tolerance * gpu.sm_active.value_or(HUGE_VAL)) + share_tolerance);
    if (share && device != nullptr) {
      found.push_back({drift_kind::busier_device, device->device, "", share, gpu.sm_active});
    }
  }
  add_strangers(planned_on, found);
}

}  // namespace cotenant::analysis
