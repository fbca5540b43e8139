#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/results/course.hpp"
#include "model/results/histogram.hpp"
#include "model/results/prediction.hpp"
#include "model/results/requests.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::inline model {

struct units_record {
  int asked = 0;
  int granted = 0;
  std::optional<int> observed;      ///< Counted by a kernel.
  bool shared = false;              ///< Another worker may run on some of them.
  std::optional<std::string> mask;  ///< Which they are, as `cu-mask` takes them. Null for all.
  std::optional<int> site_limit;    ///< The most that the site's MPS share or CU mask allowed.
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

/// A time that each of some queries took.
struct service_record {
  std::uint64_t count = 0;
  double sum_s = 0;
  double sum_of_squares = 0;

  [[nodiscard]] double mean_s() const { return count > 0 ? sum_s / static_cast<double>(count) : 0; }
  void add(double seconds) { merge({1, seconds, seconds * seconds}); }
  void merge(const service_record& more) {
    *this = {count + more.count, sum_s + more.sum_s, sum_of_squares + more.sum_of_squares};
  }
};

/// The record of a rank, which completes each query with others. Rank 0 counts for all of them.
struct rank_record {
  int rank = 0;
  int ranks = 1;
  /// Time in which it had a step that waited for no peer. Waiting for the device is part of it.
  double working_s = 0;
  double unseen_s = 0;  ///< Time in which a step began or ended while its host thread did not look.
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

  /// A query of the window ended only once the other workers had been stopped.
  bool starved = false;
  service_record service;  ///< At a rate: each query from its start, so without its wait.
  /// At a rate: the time by which each query held up the next, which limits the throughput. For a
  /// server it is a request's latency, divided among the requests that it found in flight.
  service_record holdup;
  /// The time in the window of a closed-loop query that began before it. No latency includes it.
  double carried_in_s = 0;
  double delay_s = 0;  ///< The part of the window that had passed before it began.

  // These members are for unmodified programs.
  bool has_progress = true;     ///< False if nothing showed its progress, so that it has no QPS.
  bool left_processes = false;  ///< A job's run ended while processes that it had started went on.
  std::optional<double> score;
  std::string score_unit;  ///< Empty if the program prints none.
  std::optional<error_record> errors;
  std::optional<token_record> tokens;
  std::optional<generator_record> generator;

  std::optional<rank_record> group;

  [[nodiscard]] bool counts_queries() const { return !group || group->rank == 0; }

  /// False for figures that no worker could have, and that would upset sums.
  [[nodiscard]] bool plausible() const;
  /// Null if it has none of that kind.
  [[nodiscard]] const latency_histogram* latencies(latency_kind kind) const {
    return latencies_of(kind, latency, tokens);
  }
};

/// A worker's counters, as they are while it runs.
struct worker_reading {
  flow_counts flow;
  worker_result counted;  ///< Its window so far.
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

/// How much of the whole device was in use. Shares are 0 to 1, and null where it has no counter.
struct device_activity {
  std::optional<double> busy;  ///< Share of the time in which anything ran.
  std::optional<double> sm_active;
  std::optional<double> tensor_active;
  std::optional<double> arithmetic_active;  ///< The busiest arithmetic unit, tensor included.
  std::optional<double> dram_active;
  std::optional<double> dram_gb_per_s;
  std::optional<double> upload_gb_per_s;  ///< The link's figures include its protocol's own bytes.
  std::optional<double> download_gb_per_s;
  std::optional<double> watts;

  [[nodiscard]] std::optional<double> link_gb_per_s() const {
    return upload_gb_per_s && download_gb_per_s
               ? std::optional{*upload_gb_per_s + *download_gb_per_s}
               : std::nullopt;
  }

  static constexpr std::array figures{&device_activity::busy,
                                      &device_activity::sm_active,
                                      &device_activity::tensor_active,
                                      &device_activity::arithmetic_active,
                                      &device_activity::dram_active,
                                      &device_activity::dram_gb_per_s,
                                      &device_activity::upload_gb_per_s,
                                      &device_activity::download_gb_per_s,
                                      &device_activity::watts};
};

/// What else was going on at one device during the window.
struct device_conditions {
  std::string device;
  std::optional<std::vector<std::string>> throttle_reasons;
  std::optional<int> foreign_processes;
  std::optional<kfd_record> kfd;
  std::optional<device_activity> activity;
};

/// What one repeat's search for `rate max` came to.
struct rate_search_record {
  double rate = 0;                  ///< The rate of the trial.
  double limit = 0;                 ///< A rate that the search saw to be too high.
  bool confirmed = false;           ///< The trial's own samples show the target to be met.
  bool serves_all_repeats = false;  ///< Its run's trials then make one sample. Not stored.
};

/// One measurement of a scenario. A failed trial has an error and no figures.
struct trial {
  int repeat = 0;
  std::optional<std::string> error;
  bool verified = false;
  double window_s = 0;
  double warmup_s = 0;    ///< The time for which the load ran before the window.
  double draining_s = 0;  ///< The time after it, until the last answers had come.
  std::vector<worker_result> workers;
  std::vector<course_record> courses;  ///< One for each tenant, or none if none was watched.
  std::vector<device_conditions> conditions;
  std::optional<std::uint64_t> seed;  ///< Trials with the same one had the same arrivals.
  std::optional<rate_search_record> rate_search;
  std::optional<double> loading_s;  ///< The time until its workers were ready, if they were new.
  std::vector<tenant_prediction> predicted;  ///< One for each tenant, or none if it was measured.
  /// The run that it belongs to, where whole runs are compared. Not stored.
  std::optional<std::size_t> compared_run;

  [[nodiscard]] course_record course_of(std::size_t tenant) const {
    return tenant < courses.size() ? courses[tenant] : course_record{};
  }
  [[nodiscard]] double running_s() const { return warmup_s + window_s + draining_s; }
  [[nodiscard]] double queries() const;
  /// The part of the window in which a worker took part.
  [[nodiscard]] double seconds_of(const worker_result& worker) const {
    return window_s - worker.delay_s;
  }
  [[nodiscard]] double qps_of(const worker_result& worker) const {
    return worker.queries / seconds_of(worker);
  }
  [[nodiscard]] double qps() const;
};

COTENANT_DECLARE_JSON(units_record, priority_record, streams_record, service_record, rank_record,
                      rate_search_record, worker_result, kfd_record, device_activity,
                      device_conditions, trial)

}  // namespace cotenant::inline model
