#pragma once

// What `launcher watch` sees of a machine at one time. Whatever cannot be seen is null.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/results/observation.hpp"
#include "model/results/trial.hpp"

namespace cotenant::inline model {

/// One part of the time that a process waits for others.
struct waiting_cause {
  std::string neighbour;
  delay_kind through = delay_kind::turn;
  double share = 0;  ///< Of its waiting.
};

/// What one burst of recording showed of a process.
struct process_sample {
  std::optional<double> gpu_share;  ///< The share of the time in which its kernels ran.
  /// The share of its time that it would save if it had the device to itself.
  std::optional<double> waiting_share;
  std::optional<double> launches_per_s;
  std::optional<double> kernels_per_s;
  std::vector<waiting_cause> blame;    ///< The largest first.
  std::optional<std::string> problem;  ///< Why it could not be recorded.
  bool leaves_mask = false;            ///< Some of its kernels ran outside its mask.
};

struct watched_process : process_sample {
  std::optional<int> pid;
  std::string name;  ///< Unique on its device: a second process of a name is "name#2".
  std::optional<std::int64_t> memory_bytes;
  std::optional<bool> mps_client;
  std::optional<int> units;
  bool has_observer = false;
  bool is_mps_server = false;

  /// Whether it has this name, with or without a number.
  [[nodiscard]] bool is_called(const std::string& given) const {
    return name == given || name.starts_with(given + '#');
  }
};

/// Why the shares and the waiting of a device's processes are unknown after a burst.
enum class sampling_gap : std::uint8_t { not_cuda, unrecorded_process, mixed_sharing, unseen_work };
constexpr auto names_of(sampling_gap) {
  return names("not-cuda", "unrecorded-process", "mixed-sharing", "unseen-work");
}

struct watched_device : device_activity {
  std::string device;  ///< "cuda:0".
  std::string name;
  std::optional<std::string> uuid;
  int units = 0;
  std::int64_t memory_bytes = 0;
  std::optional<std::int64_t> used_memory_bytes;
  std::optional<std::vector<std::string>> throttle_reasons;
  std::optional<std::vector<watched_process>> processes;
  std::optional<sampling_gap> gap;

  /// None if they are unknown.
  [[nodiscard]] const std::vector<watched_process>& known_processes() const;
};

enum class drift_kind : std::uint8_t {
  missing,
  stranger,
  outside_mps,
  inside_mps,
  outside_mask,
  other_units,
  more_load,
  more_waiting,
  busier_device
};
constexpr auto names_of(drift_kind) {
  return names("missing", "stranger", "outside-mps", "inside-mps", "outside-mask", "other-units",
               "more-load", "more-waiting", "busier-device");
}

/// One way in which the machine differs from its plan.
struct drift {
  drift_kind kind{};
  std::string device;   ///< Empty for a missing replica.
  std::string process;  ///< Empty if it is about the whole device.
  std::optional<double> seen;
  std::optional<double> planned;

  /// Whether they differ only in their figures.
  [[nodiscard]] bool is_same_as(const drift& other) const {
    return kind == other.kind && device == other.device && process == other.process;
  }
};

struct snapshot {
  double time_s = 0;                ///< Unix time.
  std::optional<double> sampled_s;  ///< The time of the burst that the samples are from.
  std::vector<watched_device> devices;
  std::optional<std::vector<model::drift>> drift;  ///< Null without a plan.
  std::vector<std::string> uncompared;  ///< Replicas whose load or waiting could not be judged.

  /// False for figures that no machine could have.
  [[nodiscard]] bool plausible() const;
};

COTENANT_DECLARE_JSON(waiting_cause, watched_process, watched_device, drift, snapshot)

}  // namespace cotenant::inline model
