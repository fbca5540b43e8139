#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/results/fleet.hpp"
#include "model/results/observation.hpp"
#include "model/results/probe.hpp"
#include "model/results/recording.hpp"
#include "model/results/snapshot.hpp"
#include "model/results/timeline.hpp"
#include "model/results/trial.hpp"
#include "model/scenario/device_info.hpp"
#include "model/scenario/scenario.hpp"

namespace cotenant::inline model {

constexpr int results_schema = 1;

struct machine_info {
  std::string hostname;
  std::string system;
  int cpus = 0;                         ///< CPUs that the launcher was allowed to use.
  std::optional<std::string> cpu_list;  ///< Their numbers, such as "8-15".
  std::optional<double> cpu_quota;      ///< In CPUs, where a cgroup sets one.
  std::int64_t memory_bytes = 0;
  std::vector<device_info> devices;                ///< Devices that the run uses.
  std::map<std::string, std::string> environment;  ///< The GPU runtimes' own variables only.

  /// Null if the run did not use it.
  [[nodiscard]] const device_info* device_of(const tenant_settings& settings,
                                             std::size_t rank = 0) const;
};

/// What `launcher tune` seeks. `automatic` is the most QPS, or under a fixed rate the lowest p99.
enum class tuning_goal : std::uint8_t { automatic, qps, p99, fewest };
constexpr auto names_of(tuning_goal) { return names("auto", "qps", "p99", "fewest"); }

enum class skip_reason : std::uint8_t {
  other,
  query_exceeds_target,
  rate_needs_more,
  kernels_fill_the_time,
  short_even_alone,
  short_alone_from_a_start,
  needs_mps,
  nothing_to_gain,
  predicted_worse
};
constexpr auto names_of(skip_reason) {
  return names("other", "query-exceeds-target", "rate-needs-more", "kernels-fill-the-time",
               "short-even-alone", "short-alone-from-a-start", "needs-mps", "nothing-to-gain",
               "predicted-worse");
}

/// Candidates that a search did not try, because they could not help.
struct skipped_step {
  skip_reason reason{};
  std::string tenant;
  double load = 0;   ///< The tenant's demand, as a multiple of what a replica or the device serves.
  int replicas = 0;  ///< The fewest replicas that could serve that load.
  std::string text;  ///< The reason in words, if it is `other`.

  bool operator==(const skipped_step&) const = default;
};

/// What a search of `launcher tune` covered.
struct search_account {
  std::vector<std::string> settings;
  double budget_s = 0;
  double spent_s = 0;
  bool exhaustive = false;  ///< Nothing was left untried for lack of time.
  std::vector<skipped_step> skipped_steps;
  std::string observer;  ///< The library that applies a mask to a program.
};

constexpr int most_parts = 100'000;

/// Which of a divided study's parts a run is.
struct study_part {
  int number = 1;  ///< From 1.
  int count = 1;
  bool whole_study = false;  ///< Every part has all the points.
  std::string plan;          ///< Fingerprint that the parts of one study share.

  [[nodiscard]] bool belongs_with(const study_part& other) const {
    return plan == other.plan && count == other.count && whole_study == other.whole_study;
  }
  bool operator==(const study_part&) const = default;
};

/// One measuring command.
struct run_header {
  std::string id;
  std::string version;
  std::string started;
  std::vector<std::string> command;
  std::string title;
  std::string description;
  std::vector<std::string> axes;
  machine_info machine;
  std::optional<study_part> part;
  std::optional<std::string> goal;  ///< The goal of `tune`. A later release may have others.
  bool expects_misses = false;      ///< The study crosses its targets on purpose.
  bool is_profile = false;
  std::optional<std::string> fleet;          ///< The fingerprint of what `place` was asked.
  std::optional<fleet_placement> placement;  ///< Read from the last `placement` record.
  std::vector<device_probe> probes;          ///< Read from the `probe` records.
  std::optional<search_account> search;      ///< Read from the `search` record.
  std::vector<snapshot> snapshots;           ///< Read from the `snapshot` records.
  std::set<std::string> outputs;  ///< The checksums of the reports that the run has written.
  std::map<std::string, int> unknown_roles;  ///< How many points have each. Not stored.
  std::set<std::string> left_out;  ///< Kinds of record that name something from a later release.
  std::string source;              ///< Its results file. Not stored.
  bool has_file = true;            ///< False while it runs with --no-save. Not stored.

  [[nodiscard]] tuning_goal known_goal() const {
    return enum_named<tuning_goal>(goal.value_or("")).value_or(tuning_goal::automatic);
  }

  /// Empty if the device was not probed.
  [[nodiscard]] device_probe probe_of(const device_info& device) const;
};

/// Why a point was measured. Only `main` points were asked for; the others serve one of them.
/// `later` stands for any role of a later release.
enum class point_role : std::uint8_t { main, experiment, alone, candidate, later };
constexpr auto names_of(point_role) {
  return names("main", "experiment", "alone", "candidate", "later");
}

/// A test of one finding: two further points, by index, that differ by `change`.
struct experiment {
  std::string kind;
  std::size_t tenant = 0;
  std::size_t control = 0;
  std::size_t treated = 0;
  std::string change;
  /// The speed-up that confirms the finding: a minimum, or a maximum if it is under 1.
  double expected_ratio = 1;
  /// If true, any speed-up between that ratio and its inverse confirms it instead.
  bool expects_no_change = false;
};

/// A finding that `--explain` could not test.
struct untested_finding {
  std::string kind;
  std::size_t tenant = 0;
  std::string reason;
};

/// What the device's counters showed of a tenant's program in its profile.
struct profiled_counters {
  std::size_t tenant = 0;
  double qps = 0;
  device_activity activity;
};

/// A scenario and its trials.
struct point {
  point_role role = point_role::main;
  std::string case_name;
  model::scenario scenario;
  std::optional<std::string> refusal;  ///< Why it cannot be run.
  int repeats = 0;                     ///< Trials wanted.
  bool piloted = false;                ///< `repeats` came from a pilot.
  std::optional<double> found_rate;    ///< What `rate max` came to, over all its repeats.
  /// For a search's winner: the running time that should decide its verdicts. The rest of its
  /// budget is spent only on a target that may yet be shown met.
  std::optional<double> planned_s;
  std::vector<trial> trials;
  std::vector<trial> rate_steps;      ///< The windows of `rate max`, each with its `rate_search`.
  std::map<std::size_t, int> queues;  ///< The hardware queues that a probe counted, by tenant.
  std::map<std::size_t, profiled_counters> counters_alone;  ///< By tenant.
  std::vector<experiment> experiments;
  std::vector<untested_finding> untested;
  std::vector<tenant_observation> observed;  ///< One for each tenant, or none.
  std::optional<model::timeline> timeline;
  std::vector<recorded_query> recorded_queries;  ///< In a profile.
  std::optional<std::size_t> place_in_study;     ///< A main point's index in the undivided study.
  /// The `rate max` point whose arrivals this one repeats. Only a tenant run alone has one.
  std::optional<std::size_t> mirrors;
  /// Other runs of it that failed, and were therefore not pooled with it. Not stored.
  std::vector<std::string> failed_runs;
  std::size_t run = 0;

  [[nodiscard]] std::optional<int> queues_of(std::size_t tenant) const;

  /// The trial of this repeat that succeeded. Null if there is none.
  [[nodiscard]] const trial* measured(int repeat) const;
  [[nodiscard]] bool has_measured(int repeat) const { return measured(repeat) != nullptr; }
  /// The first failed trial that no later success replaces. Null if there is none.
  [[nodiscard]] const trial* standing_failure() const;
};

constexpr double default_margin = 0.02;

/// The value of `by` that compares a search's start with its winner.
constexpr std::string_view by_tuning = "tune";

/// Two points, by index, that are to be compared.
struct comparison_request {
  std::size_t baseline = 0;
  std::size_t candidate = 0;
  std::string by;  ///< The setting that they differ in, "case", "run" or "tune".
  /// A figure's name. By default p99 under a fixed rate, else a score, else QPS.
  std::optional<std::string> metric;
  double margin = default_margin;

  /// Whether the arms are named cases, which may differ in many settings.
  [[nodiscard]] bool compares_cases() const { return by == "case" || by == by_tuning; }
};

/// All that one or more results files hold.
struct results {
  std::vector<run_header> runs;
  std::vector<point> points;
  std::vector<comparison_request> comparisons;
  bool paired = false;                   ///< Two sides, set against each other point by point.
  std::size_t fewest_runs_compared = 0;  ///< Number of runs on the smaller of those sides.
  /// They are judged by other targets or comparisons than their commands gave. Not stored.
  bool is_asked_anew = false;
  std::map<std::string, std::vector<std::string>> score_units;  ///< By pattern. Not stored.

  [[nodiscard]] const machine_info& machine_of(const point& measured) const {
    return runs.at(measured.run).machine;
  }
};

COTENANT_DECLARE_JSON(machine_info, skipped_step, search_account, study_part, run_header,
                      untested_finding, profiled_counters, experiment, comparison_request,
                      trace_facts)

}  // namespace cotenant::inline model
