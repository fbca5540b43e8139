#pragma once

// What a rule has found out, as numbers. Each finding holds one of these, and
// analysis/report/wording/ puts it into words. Shares are from 0 to 1.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace cotenant::analysis {

enum class finding_kind : std::uint8_t;

namespace facts {

// Conditions of the run.
struct keeps_up {
  std::optional<double> offered_qps;
};
struct no_effect {
  enum class because : std::uint8_t {
    host_has_no_priorities,
    one_priority,
    priorities_in_turns,
    masks_in_turns
  };
  because why;
  int workers;
  int priority_levels;
};
struct throttled {
  std::set<std::string> reasons;
  int trials;
  int of_trials;
};
struct strangers {
  int processes;
};

// Full resources.
/// The part of the time that a figure is of.
enum class period : std::uint8_t { all, while_serving, own_slices };
struct units {
  int count;
  bool is_part_of_device;
};
struct link_use {
  period during;
  double bytes_per_s;
  double ceiling;
  bool on_host;
  bool mapping_was_probed;
  bool by_kernels;
  bool is_probed_mix;  ///< Two bytes go up for each that comes down, as in the probe.
};
struct memory_use {
  period during;
  double bytes_per_s;
  double ceiling;
  units on;
  bool ceiling_is_of_units;
  bool of_all_tenants;
  bool bytes_are_declared;
};
struct sm_use {
  period during;
  units on;
  double active;
  double arithmetic;
  bool on_tensor_cores;
  std::optional<double> share_of_peak;  ///< Where the workload declares its arithmetic.
};
struct arithmetic_use {
  period during;
  units on;
  double per_s;
  double ceiling;
  bool of_all_tenants;
};

// Streams and queues, as the workload declares them.
struct queued_kernels {
  int streams;
  int queues;
  bool is_mps_default;
  double queued_ms;
  double unhindered_ms;
  double measured_ms;
};
struct serial_stages {
  bool by_null_stream;
  double serial_ms;
  double overlapped_ms;
  double measured_ms;
};
struct dependent_chain {
  double chain_ms;
  double packed_ms;
  double measured_ms;
};

// The same, as they were observed.
struct shared_queue {
  int streams;
  int queues;
  double waiting;
};
struct shared_stream {
  int threads;
  double waiting;
};
struct serial_copies {
  double copies_ms;
  double kernels_ms;
  double serial_ms;
  double overlapped_ms;
  double measured_ms;
};
struct narrow_kernels {
  double busy;
  double kernels_per_query;
  double fill;
  bool fill_was_counted;
  bool on_part_of_device;
};

// The host.
struct unused_device {
  bool used_cuda;
};
struct pageable_copies {
  double bytes_per_query;
  double pageable_ms;
  double pinned_ms;
  double measured_ms;
};
struct idle_device {
  enum class because : std::uint8_t { waits, launches, other_work };
  because why;
  double launches;
  double waits;
  double busy;
  bool of_each_worker;
  double idle_us;
  double measured_us;
};
struct host_work {
  int computed_percent;  ///< Its part of each query. At 0 it only rewrites the inputs.
  double host_us;
  double measured_us;
};
struct call_costs {
  double calls;
  double issuing_us;
  double fixed_us;
  double measured_us;
};
struct too_few_cpus {
  double workers;
  double cpus;
  bool is_quota;
  double used_by_each;
  double used;
};
struct busy_generator {
  double cpu_share;
};

// Taking turns.
struct switching {
  int processes;
  double switch_us;
  double timeslice_us;
  double share;
  std::optional<double> share_of_serving;  ///< Set if it exceeds `share`.
  std::optional<double> awaited;           ///< Where the workers hardly wait for the device.
};
struct replicas_in_turns {
  int processes;
  double waiting;
  double fullest_resource;
};
struct others_turns {
  double turns_ms;
  double p99_ms;
};
struct full_runlist {
  int processes;
  int process_limit;
  int queues;
  int queue_limit;
  std::optional<int> most_queues_each;
};

// Neighbours.
struct delayed {
  enum class shown_by : std::uint8_t { falling_behind, p99, query_time };
  shown_by shown;
  finding_kind through;
  std::vector<std::string> neighbours;
  double share_of_loss;
  double lost_share;
  std::optional<double> lost_ms;
  std::optional<double> p99_ms;
  std::optional<double> p99_alone_ms;
};
struct starved {
  bool left_a_query;
  bool outranked;
  double lost_share;
  double qps;
};

// Groups.
struct slow_rank {
  bool is_stage;
  int rank;
  double working;
  double least_working;
  double idle;
};
struct waiting_ranks {
  bool are_stages;
  int ranks;
  int in_flight;
  int meetings;
  double idle;
  std::optional<int> slowest;
};
struct spinning_waits {
  double timeslice_us;
  int waits;
  double spinning_us;
  double measured_us;
};
struct switching_steps {
  int ranks;
  double switch_us;
  double switches;
  double measured_us;
};
struct step_costs {
  int steps;
  double fixed_us;
  double measured_us;
};

struct meeting_costs {
  int steps;
  int meetings;
  double bytes_us;
  double measured_us;
};

using of_group = std::variant<slow_rank, waiting_ranks, spinning_waits, switching_steps, step_costs,
                              meeting_costs>;

struct unexplained {
  enum class lack : std::uint8_t {
    none,
    good_answers,
    completions,
    idle_device,
    ceilings,
    kernels_on_host,
    kernels,
    counters
  };
  lack lacking{};
  double busy = 0;                     ///< Its kernels' share of the time.
  std::optional<double> p99_alone_ms;  ///< If it misses its target only in company.
  std::optional<double> utilisation;   ///< If it falls short at a rate.
  std::optional<double> service_ms;
  std::vector<std::pair<finding_kind, double>> smaller_causes;  ///< The largest first.
};

using any = std::variant<unexplained, keeps_up, no_effect, throttled, strangers, link_use,
                         memory_use, sm_use, arithmetic_use, queued_kernels, serial_stages,
                         dependent_chain, shared_queue, shared_stream, serial_copies,
                         narrow_kernels, unused_device, pageable_copies, idle_device, host_work,
                         call_costs, too_few_cpus, busy_generator, switching, replicas_in_turns,
                         others_turns, full_runlist, delayed, starved, of_group>;

}  // namespace facts

}  // namespace cotenant::analysis
