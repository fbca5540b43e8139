#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/results/histogram.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::inline model {

struct units_record {
  int asked = 0;
  int granted = 0;
  std::optional<int> observed;  ///< Counted by a kernel.
  bool shared = false;          ///< Another worker may run on some of them.
};

struct priority_record {
  std::string asked;
  int granted = 0;  ///< Read back from the stream; lower is more urgent.
};

struct streams_record {
  int asked = 0;
  int granted = 0;       ///< Distinct streams that carried one query.
  bool blocking = true;  ///< They synchronise with the null stream.
};

/// What one worker did in the window, and what it was given to do it with.
struct worker_result {
  int pid = 0;
  int tenant = 0;
  std::string device;
  std::optional<std::string> device_id;  ///< Its UUID or PCI address.
  double queries = 0;                    ///< Queries across an edge of the window count pro rata.
  units_record cus;
  streams_record streams;
  std::vector<priority_record> priorities;
  std::optional<bool> mps_client;
  std::optional<std::int64_t> device_memory_bytes;
  std::optional<double> cpu_cores_used;
  std::optional<double> submit_share;  ///< Share of the window spent preparing and issuing work.
  /// Latencies of the queries that began inside the window; at a rate, of those that arrived in it.
  latency_histogram latency;
  std::uint64_t unfinished = 0;   ///< Arrivals never served; their latency is a lower bound.
  std::uint64_t late_starts = 0;  ///< Arrivals that the worker was free for, but issued late.
  bool backlogged = false;        ///< It had a backlog from the window's first quarter to its end.

  /// False for figures that no worker could have, and that would upset sums.
  [[nodiscard]] bool plausible() const;
};

/// AMD's kernel driver's view of one GPU's queues, over all processes.
struct kfd_record {
  std::optional<int> compute_queues;
  std::optional<int> sdma_queues;
  std::optional<int> processes;
  std::optional<int> own_compute_queues;  ///< Unknown where the workers' PIDs cannot be matched.
  std::optional<double> evicted_ms;
  std::optional<int> compute_queue_limit;
  std::optional<int> sdma_queue_limit;
  std::optional<int> process_limit;
  std::string scheduler;
};

/// What else was going on at one device during the window.
struct device_conditions {
  std::string device;
  std::optional<std::vector<std::string>> throttle_reasons;
  std::optional<int> foreign_processes;
  std::optional<kfd_record> kfd;
};

/// One run of a scenario with fresh processes. A failed trial has an error and no figures.
struct trial {
  int repeat = 0;
  std::optional<std::string> error;
  bool verified = false;
  double window_s = 0;
  std::vector<worker_result> workers;
  std::vector<device_conditions> conditions;

  [[nodiscard]] double queries() const;
  /// A count of queries as a rate over the window.
  [[nodiscard]] double per_second(double count) const { return count / window_s; }
};

void to_json(json& object, const units_record& value);
void from_json(const json& object, units_record& value);
void to_json(json& object, const priority_record& value);
void from_json(const json& object, priority_record& value);
void to_json(json& object, const streams_record& value);
void from_json(const json& object, streams_record& value);
void to_json(json& object, const worker_result& value);
void from_json(const json& object, worker_result& value);
void to_json(json& object, const kfd_record& value);
void from_json(const json& object, kfd_record& value);
void to_json(json& object, const device_conditions& value);
void from_json(const json& object, device_conditions& value);
void to_json(json& object, const trial& value);
void from_json(const json& object, trial& value);

}  // namespace cotenant::inline model
