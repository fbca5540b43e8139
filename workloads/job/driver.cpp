// Each run of the program is a query. The copies start as the window opens, and it closes when the
// slowest has finished:
//
//     copy 0   |= counted ==|- uncounted -|- uncounted -|- uncounted -|
//     copy 1   |= counted ====================|- uncounted ---|
//     window   opens                          closes
//
// Throughput is all the runs that were completed in the window, divided by its length.

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

#include <unistd.h>

#include <fmt/chrono.h>

#include "ipc/meter.hpp"
#include "workloads/catalog.hpp"
#include "workloads/command/driver/driven_round.hpp"
#include "workloads/command/launch.hpp"
#include "workloads/command/output_pattern.hpp"
#include "workloads/command/program_settings.hpp"
#include "workloads/command/score_reader.hpp"

namespace cotenant::workloads {

namespace {

using namespace std::chrono_literals;

/// Runs that differ by less than this are alike.
constexpr double alike = 1.1;

/// The runs that one copy has completed.
struct run_times {
  double count = 0;
  double sum_s = 0;
  double shortest_s = HUGE_VAL;
  double longest_s = 0;

  void add(nanoseconds took) {
    const double seconds = to_seconds(took);
    *this = {count + 1, sum_s + seconds, std::min(shortest_s, seconds),
             std::max(longest_s, seconds)};
  }

  /// The share of a further run that it has done after so long. Time alone proves no progress,
  /// since a copy may wait for another. So this is 0 unless its runs take a regular time.
  [[nodiscard]] double done_after(double seconds) const {
    const bool is_regular = count >= 2 && std::max(longest_s, seconds) <= alike * shortest_s;
    constexpr double closing_s = 0.05;  // the launcher takes a moment to close the window
    const bool has_just_begun = seconds <= ((alike - 1) * shortest_s) + closing_s;
    return is_regular || has_just_begun ? std::clamp(seconds * count / sum_s, 0.0, 1.0) : 0;
  }
};

/// The value of {run}, which no other run has. The names sort by time.
std::string run_name(std::string_view kind) {
  const auto now = std::chrono::system_clock::now();
  return fmt::format("{}-{:%Y%m%dT%H%M%S}.{:06}-{}", kind,
                     fmt::gmtime(std::chrono::system_clock::to_time_t(now)),
                     now.time_since_epoch() % 1s / 1us, getpid());
}

class job_driver {
 public:
  explicit job_driver(const driver_site& site)
      : site_(&site), slot_(site.slot()), round_(site, site.contract, [] {}) {
    const auto& own = site.settings.own<command::program_settings>();
    if (own.score) {
      scores_.emplace(*own.score, own.score_better);
    }
    ready_pattern_ = own.ready ? std::optional{command::output_pattern{*own.ready}} : std::nullopt;
    site.program.on_line = [this](const std::string& line) { read(line); };
  }

  void run_together() {
    round_.await_start();
    round_.await_window();
    round_.await(round_.window().opens);
    await_earlier_copies();
    const ipc::instant counts_until =
        round_.window().opens - round_.contract().start_delay() + site_->settings.duration;
    ipc::query_starts starts;
    starts.add(ipc::now());
    ipc::query_times run;
    do {
      while (!take_turn()) {
        round_.await(ipc::now() + 2ms);
      }
      run = {.started = ipc::now()};
      run.completed = run_to_end();
      round_.counters().latencies().record(run.completed - run.started);
      note_run(run);
      count_score();
      starts.add(run.completed);
    } while (run.completed < counts_until || other_jobs_are_unfinished());
    slot_.state().starts = starts;
    run_on_until([&] { return runs_.count >= 2 || copies_ended_together(); });
    round_.finish_counting();
    run_on_until([] { return false; });
    round_.counters().queries =
        runs_.count + runs_.done_after(to_seconds(round_.window().closes - last_end_));
    let_last_run_end();
    if (round_.others_are_counting()) {
      site_->program.stop();
    }
    report();
    await_last_run();
  }

  /// Each copy takes the runs that arrive, one at a time.
  void run_on_arrival() {
    for (std::optional contract = site_->contract; contract; contract = round_.await_next()) {
      contract->wait = wait_mode::block;
      ipc::meter meter{site_->segment, site_->worker, *contract};
      const command::placeholder_lookup fields = [&](const std::string& name) {
        const char* const cell = meter.field(name);
        return cell != nullptr ? std::optional<std::string>{cell} : std::nullopt;
      };
      score_sum_ = 0;
      counted_runs_ = 0;
      ipc::instant opened;
      const bool started = meter.await_start();
      while (started && meter.await_query()) {
        ipc::query_times run = meter.begin_query();
        run.completed = run_to_end(fields);
        meter.count(run);
        if (const ipc::instant opens = round_.window().opens;
            std::exchange(opened, opens) != opens) {
          score_sum_ = 0;
          counted_runs_ = 0;
        }
        if (run.scheduled && round_.window().holds(*run.scheduled)) {
          count_score();
        }
      }
      meter.end();
      round_.attend({});
      round_.counters().cpu_span = {};  // the meter has measured this process, not the program
      report();
    }
  }

 private:
  void read(const std::string& line) {
    // Only the last line counts, so that a progress bar may start without a speed.
    try {
      if (const auto score = scores_ ? scores_->score_in(line) : std::nullopt) {
        last_score_ = score;
        score_problem_ =
            *score > 0 ? ""
                       : "the score in the line " + in_quotes(line) + " is 0, which is no speed";
      }
    } catch (const std::runtime_error& error) {
      score_problem_ = error.what();
    }
    if (ready_pattern_ && ready_pattern_->matches(line)) {
      slot_.state().begun = 1;
      end_turn();
    }
  }

  /// Whether another tenant's job has yet to finish a run. This one's figures have to cover that
  /// time.
  [[nodiscard]] bool other_jobs_are_unfinished() const {
    const model::job& job = site_->job;
    return std::ranges::any_of(
        std::views::iota(std::size_t{0}, job.workers.size()), [&](std::size_t worker) {
          const tenant_settings& settings =
              job.scenario.tenants[static_cast<std::size_t>(job.workers[worker].tenant)].settings;
          return job.workers[worker].tenant != job.workers[site_->worker].tenant &&
                 traits_of(settings).holds_window_open &&
                 site_->segment.slot_of(worker).state().first_run_ns == 0;
        });
  }

  /// With `start in-turn`, the copies' first runs start in the order of their ranks.
  void await_earlier_copies() const {
    while (ready_pattern_ && round_.contract().rank > 0 &&
           site_->segment.slot_of(site_->worker - 1).state().begun == 0) {
      round_.await(ipc::now() + 2ms);
    }
  }

  /// Whether a run may start now. Of all jobs with `start in-turn`, one loads at a time.
  [[nodiscard]] bool take_turn() {
    is_loading_ = ready_pattern_ && site_->segment.slot_of(0).state().turn_taken.exchange(1) == 0;
    return is_loading_ || !ready_pattern_;
  }

  void end_turn() {
    if (std::exchange(is_loading_, false)) {
      site_->segment.slot_of(0).state().turn_taken = 0;
    }
  }

  void start(std::string_view kind, const command::placeholder_lookup& fields = nullptr) {
    const auto values = [&, run = run_name(kind)](const std::string& name) {
      const auto field = fields ? fields(name) : std::nullopt;
      return !field && name == "run" ? run : field;
    };
    score_problem_ = "the program ended, and no line of its output matches score";
    slot_.beat();
    slot_.note(
        "a run has not ended. If it runs until it is stopped, it is --workload background or "
        "server");
    site_->program.start(command::launch_of(*site_, values));
  }

  /// When the run ended. Null if it goes on.
  [[nodiscard]] std::optional<ipc::instant> end_of_run() const {
    const auto& ending = site_->program.ending();
    if (ending && !ending->succeeded) {
      throw std::runtime_error("the program " + ending->description);
    }
    if (ending && is_loading_) {
      throw std::runtime_error("the program ended, and no line of its output matches ready");
    }
    return ending ? std::optional{ending->time} : std::nullopt;
  }

  ipc::instant run_to_end(const command::placeholder_lookup& fields = nullptr) {
    start("counted", fields);
    while (!end_of_run()) {
      round_.attend();
    }
    if (scores_ && !score_problem_.empty()) {
      throw std::runtime_error(score_problem_);
    }

    const ipc::instant ended = end_of_run().value_or(ipc::now());
    left_processes_ |= site_->program.has_processes();
    site_->program.stop();
    return ended;
  }

  void count_score() {
    score_sum_ += last_score_.value_or(0);
    ++counted_runs_;
  }

  void note_run(const ipc::query_times& run) {
    if (runs_.count == 0) {
      slot_.state().first_run_ns = (run.completed - round_.window().opens).count();
    }
    if (run.completed <= round_.window().closes) {
      runs_.add(run.completed - run.started);
      last_end_ = run.completed;
    }
  }

  /// Whether the copies' first runs have ended at about the same time. If they have not, each needs
  /// a second run to show how it fares beside the others.
  [[nodiscard]] bool copies_ended_together() const {
    const std::size_t first = site_->worker - static_cast<std::size_t>(round_.contract().rank);
    const auto [soonest, latest] = std::ranges::minmax(
        std::views::iota(first, first + static_cast<std::size_t>(round_.contract().procs)) |
        std::views::transform([&](std::size_t copy) {
          return static_cast<double>(site_->segment.slot_of(copy).state().first_run_ns);
        }));
    return soonest > 0 && latest <= alike * soonest;
  }

  /// Keeps up the load with uncounted runs, until `is_enough` or the load's end.
  void run_on_until(const std::function<bool()>& is_enough) {
    for (; round_.running(); round_.attend()) {
      const auto ended = end_of_run();
      if (ended && uncounted_start_) {
        note_run({.started = *uncounted_start_, .completed = *ended});
        uncounted_start_.reset();
      }
      if (is_enough()) {
        return;
      }
      if (ended && round_.others_are_counting() && take_turn()) {
        site_->program.stop();
        uncounted_start_ = ipc::now();
        start("uncounted");
      }
    }
  }

  /// A run that is stopped may leave its files cut short, and without {run} they are those of the
  /// counted run.
  void let_last_run_end() const {
    if (!command::outputs_by_run(site_->settings).empty()) {
      return;
    }
    const ipc::instant deadline = ipc::now() + from_seconds(2 * runs_.longest_s) + 2s;
    while (!site_->program.ending() && ipc::now() < deadline) {
      round_.await(ipc::now() + 2ms);
    }
  }

  void report() const {
    round_.report({.left_processes = left_processes_,
                   .score = scores_ && counted_runs_ > 0
                                ? std::optional{score_sum_ / static_cast<double>(counted_runs_)}
                                : std::nullopt,
                   .score_unit = scores_ ? scores_->unit() : ""});
  }

  /// The observer may still need the last run's records. And under MPS, a run that ends by itself
  /// is the safest for the server.
  void await_last_run() const {
    while (site_->segment.controls().current() == ipc::directive::run) {
      round_.attend();
    }
    const ipc::instant deadline = ipc::now() + program_drain_limit;
    while (site_->settings.under_mps() && site_->program.has_processes() &&
           !site_->program.ending() && ipc::now() < deadline) {
      round_.await(ipc::now() + 5ms);
    }
  }

  const driver_site* site_;
  ipc::slot slot_;
  command::driven_round round_;
  std::optional<command::score_reader> scores_;
  std::optional<command::output_pattern> ready_pattern_;
  std::optional<double> last_score_;  ///< The current run's score.
  std::string score_problem_;         ///< Empty once the run has printed a good one.
  double score_sum_ = 0;
  std::uint64_t counted_runs_ = 0;
  run_times runs_;  ///< Those that ended in the window, counted or not.
  ipc::instant last_end_;
  std::optional<ipc::instant> uncounted_start_;  ///< Null unless an uncounted run is going on.
  bool is_loading_ = false;                      ///< It holds the turn.
  bool left_processes_ = false;
};

}  // namespace

void drive(const driver_site& site) {
  job_driver driver{site};
  site.settings.paced() ? driver.run_on_arrival() : driver.run_together();
}

}  // namespace cotenant::workloads
