#include "model/results/snapshot.hpp"

#include <algorithm>

namespace cotenant::inline model {

const std::vector<watched_process>& watched_device::known_processes() const {
  static const std::vector<watched_process> none;
  return processes ? *processes : none;
}

bool snapshot::plausible() const {
  const auto is_time = [](double seconds) { return seconds >= 0 && seconds < 1e11; };
  const auto is_share = [](double share) { return share >= 0 && share <= 1; };
  const auto is_process = [&](const watched_process& each) {
    return is_share(each.gpu_share.value_or(0)) && is_share(each.waiting_share.value_or(0)) &&
           std::ranges::all_of(each.blame, is_share, &waiting_cause::share);
  };
  return is_time(time_s) && is_time(sampled_s.value_or(0)) &&
         std::ranges::all_of(devices, [&](const watched_device& each) {
           return std::ranges::all_of(each.known_processes(), is_process);
         });
}

}  // namespace cotenant::inline model
