#pragma once

// The procedures, which run workers and add what they find to the journal.

#include <cstddef>
#include <vector>

#include "launcher/procedures/trial_runner.hpp"
#include "launcher/storage/journal.hpp"
#include "launcher/supervision/worker_launcher.hpp"
#include "model/results/probe.hpp"
#include "model/scenario/job.hpp"

namespace cotenant::launcher {

/// What every procedure works with: the machine that runs trials, and the journal that keeps them.
struct run_context {
  worker_launcher& launcher;
  launcher::journal& journal;
  bool quiet = false;            ///< Show no progress.
  bool keeps_timelines = false;  ///< Observed windows also record a timeline.

  [[nodiscard]] const model::results& results() const { return journal.contents(); }
};

// Counted trials.

/// Runs and records the trials that these points lack, after a pilot where there is a target-ci. A
/// point stops at its first failure. Those whose source is `predicted` are predicted instead.
void measure_points(const run_context& context, std::vector<std::size_t> points);

/// The trials of a pilot.
constexpr int pilot_trials = 5;

/// --explain: runs each suspect's remedy, interleaved with a fresh run of the unchanged point.
void explain_points(const run_context& context);

// Predictions.

constexpr nanoseconds usual_prediction_time = std::chrono::milliseconds{300};

/// The effort at which so many queries are simulated that only the simulator's own error is left.
constexpr double thorough_effort = 10;

/// The trial that an admitted scenario's profiles predict. It starts no program.
analysis::prediction predict(worker_launcher& launcher, const model::scenario& scenario,
                             analysis::prediction_options options = {});

/// Predicts and records those of these points that have no trial yet.
void predict_points(const run_context& context, std::vector<std::size_t> points);

// Settings that are `auto`.

/// About how long `make_open_choices` takes for a scenario.
nanoseconds expected_choosing_time(const model::scenario& scenario);

/// Chooses and records the settings that are still `auto`, from the device's ceilings and from
/// short trials that are not kept. Throws trial_failure.
void make_open_choices(const run_context& context, const std::vector<std::size_t>& points);

// Probes.

/// Measures the device that these settings name, under their sharing, queues and environment.
/// Throws trial_failure.
device_probe probe_device(worker_launcher& launcher, const model::settings& settings,
                          probe_depth depth, bool with_turns);

/// Records the probes that the journal lacks: each device's ceilings, and each point's hardware
/// queues. A failed probe weakens the findings, but does not stop the run. A device is probed only
/// once, so a search passes `more_may_follow` to have time slices measured in any case.
void probe_for_points(const run_context& context, const std::vector<std::size_t>& points,
                      bool more_may_follow = false);

/// The ceilings of the first device that these settings name, which are measured and recorded if
/// the journal lacks them. Empty if that fails.
device_probe ceilings_for(const run_context& context, const model::settings& settings);

// Observed windows and timelines.

/// Whether a point should have an observed window and has had none.
bool lacks_observation(const point& planned);

/// Why a tenant on CUDA could not be seen in the point's observed window. Null if all could.
std::optional<std::string> observation_problem(const point& measured);

/// A point's observed window: its scenario as a counted trial ran it, for some dozens of queries.
trial_request observed_plan(const point& planned, const trial& counted);

/// Runs that window, and records the observation and, if the context wants one, the timeline.
void observe_point(const run_context& context, trial_runner& runner, std::size_t index,
                   const trial_request& plan);

/// The same with fresh processes, for a point that has been measured.
void observe_afresh(const run_context& context, std::size_t index);

/// Throws input_error for a plan whose timelines cannot be recorded.
void check_timelines(const results& planned);

/// --trace: records one short, uncounted trial of each measured point. False if one failed.
bool record_timelines(const run_context& context);

}  // namespace cotenant::launcher
