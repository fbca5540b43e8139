#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/results/snapshot.hpp"

// What happened over a series of snapshots.
namespace cotenant::analysis {

/// Less waiting than this is within a burst's own error.
constexpr double notable_waiting_share = 0.1;

/// The neighbour that a process waits for most, with the whole of its share and its main kind. Null
/// unless the waiting is notable.
std::optional<waiting_cause> main_cause_of(const process_sample& sample);

enum class change_kind : std::uint8_t {
  arrived,
  left,
  throttled,
  unthrottled,
  drifted,
  drift_ended
};

struct change {
  double time_s = 0;
  change_kind kind{};
  std::string device;
  std::string subject;  ///< A process, or the reasons for throttling.
  model::drift drift;
};

std::vector<change> changes_between(const snapshot& before, const snapshot& after);

/// Consecutive bursts in which a process waited notably, and most of all for the same neighbour.
struct waiting_episode {
  std::string device;
  std::string process;
  waiting_cause cause;  ///< Its share is a mean, and its kind that of the worst burst.
  double from_s = 0;
  double to_s = 0;
  int bursts = 0;
  double mean_share = 0;
  double worst_share = 0;
};

/// The first snapshot that has each burst's samples.
std::vector<const snapshot*> sampled_among(std::span<const snapshot> snapshots);

/// In the order of their beginnings.
std::vector<waiting_episode> episodes_in(std::span<const snapshot> snapshots);

}  // namespace cotenant::analysis
