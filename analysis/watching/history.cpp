#include "analysis/watching/history.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "analysis/lists.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

/// A process that was started again has another id.
bool holds(const watched_device& device, const watched_process& process) {
  return std::ranges::any_of(device.known_processes(), [&](const watched_process& each) {
    return each.pid == process.pid && each.name == process.name;
  });
}

void add_changes(const watched_device& before, const watched_device& after, double time_s,
                 std::vector<change>& changes) {
  const auto add_absent = [&](const watched_device& from, const watched_device& in,
                              change_kind kind) {
    for (const watched_process& each : from.known_processes()) {
      if (in.processes && !holds(in, each)) {
        changes.push_back({time_s, kind, after.device, each.name});
      }
    }
  };
  add_absent(before, after, change_kind::left);
  add_absent(after, before, change_kind::arrived);
  if (const auto& reasons = after.throttle_reasons;
      reasons && *reasons != before.throttle_reasons.value_or(std::vector<std::string>{})) {
    changes.push_back({time_s, reasons->empty() ? change_kind::unthrottled : change_kind::throttled,
                       after.device, and_list(*reasons)});
  }
}

void extend(waiting_episode& episode, const waiting_cause& cause, double share, double time_s) {
  ++episode.bursts;
  episode.to_s = time_s;
  episode.mean_share += (share - episode.mean_share) / episode.bursts;
  episode.cause.share += (cause.share - episode.cause.share) / episode.bursts;
  if (share > episode.worst_share) {
    episode.worst_share = share;
    episode.cause.through = cause.through;
  }
}

}  // namespace

std::optional<waiting_cause> main_cause_of(const process_sample& sample) {
  if (sample.waiting_share.value_or(0) < notable_waiting_share || sample.blame.empty()) {
    return std::nullopt;
  }
  // The causes come with the largest first, so a neighbour's first is its main kind.
  first_seen_map<std::string, waiting_cause> by_neighbour;
  for (const waiting_cause& each : sample.blame) {
    waiting_cause& sum = by_neighbour[each.neighbour];
    sum = {each.neighbour, sum.share > 0 ? sum.through : each.through, sum.share + each.share};
  }
  return std::ranges::max(by_neighbour.values(), {}, &waiting_cause::share);
}

std::vector<change> changes_between(const snapshot& before, const snapshot& after) {
  std::vector<change> changes;
  for (const watched_device& device : after.devices) {
    const auto earlier = std::ranges::find(before.devices, device.device, &watched_device::device);
    add_changes(earlier != before.devices.end() ? *earlier : watched_device{}, device, after.time_s,
                changes);
  }
  const auto add_absent = [&](const snapshot& from, const snapshot& in, change_kind kind) {
    const auto others = in.drift.value_or(std::vector<drift>{});
    for (const drift& each : from.drift.value_or(std::vector<drift>{})) {
      if (std::ranges::none_of(others, std::bind_front(&drift::is_same_as, each))) {
        changes.push_back({after.time_s, kind, each.device, each.process, each});
      }
    }
  };
  if (after.drift) {
    add_absent(before, after, change_kind::drift_ended);
    add_absent(after, before, change_kind::drifted);
  }
  return changes;
}

std::vector<const snapshot*> sampled_among(std::span<const snapshot> snapshots) {
  std::vector<const snapshot*> sampled;
  for (const snapshot& each : snapshots) {
    if (each.sampled_s && (sampled.empty() || sampled.back()->sampled_s != each.sampled_s)) {
      sampled.push_back(&each);
    }
  }
  return sampled;
}

std::vector<waiting_episode> episodes_in(std::span<const snapshot> snapshots) {
  std::vector<waiting_episode> episodes;
  using key = std::tuple<std::string, std::string, std::string>;
  std::map<key, std::size_t> open;
  for (const snapshot* now : sampled_among(snapshots)) {
    const double time_s = now->sampled_s.value_or(0);
    const std::map<key, std::size_t> earlier = std::exchange(open, {});
    for (const watched_device& device : now->devices) {
      for (const watched_process& each : device.known_processes()) {
        const auto cause = main_cause_of(each);
        if (!cause) {
          continue;
        }
        const key own{device.device, each.name, cause->neighbour};
        open[own] = earlier.contains(own) ? earlier.at(own) : episodes.size();
        if (open[own] == episodes.size()) {
          episodes.push_back({device.device, each.name, *cause, time_s});
        }
        extend(episodes[open[own]], *cause, each.waiting_share.value_or(0), time_s);
      }
    }
  }
  return episodes;
}

}  // namespace cotenant::analysis
