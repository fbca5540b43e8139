// Each run of the program is a query. The copies start as the window opens, and it closes when the
// slowest has finished:
//
//     copy 0   |= counted ==|- uncounted -|- uncounted -|- stopped
//     copy 1   |= counted ====================|- uncounted - stopped
//     window   opens                          closes

#include <algorithm>
#include <ranges>

#include "ipc/meter.hpp"
#include "workloads/catalog.hpp"
#include "workloads/command/driver/driven_round.hpp"
#include "workloads/command/launch.hpp"
#include "workloads/command/output_pattern.hpp"
#include "workloads/command/program_settings.hpp"

namespace cotenant::workloads {

namespace {

using namespace std::chrono_literals;

class job_driver {
 public:
  explicit job_driver(const driver_site& site)
      : site_(&site), slot_(site.slot()), round_(site, site.contract, [] {}) {
    const auto& own = site.settings.own<command::program_settings>();
    score_pattern_ = own.score ? std::optional{command::output_pattern{*own.score}} : std::nullopt;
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
    const ipc::instant first = ipc::now();
    nanoseconds running_time{};
    ipc::query_times run;
    do {
      while (!take_turn()) {
        round_.await(ipc::now() + 2ms);
      }
      run = {.started = ipc::now()};
      run.completed = run_to_end();
      round_.counters().latency.record(run.completed - run.started);
      running_time += run.completed - run.started;
      count_score();
      slot_.state().has_run = 1;
    } while (run.completed < counts_until || other_jobs_are_unfinished());
    slot_.state().starts = {.count = counted_runs_ + 1, .first = first, .last = run.completed};
    round_.finish_counting();
    keep_up_the_load();
    // The rate of its counted runs, since it ran on at that rate for the rest of the window.
    const ipc::window window = round_.window();
    round_.counters().queries = static_cast<double>(counted_runs_) *
                                to_seconds(window.closes - window.opens) / to_seconds(running_time);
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
      const bool started = meter.await_start();
      while (started && meter.await_query()) {
        ipc::query_times run = meter.begin_query();
        run.completed = run_to_end(fields);
        meter.count(run);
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
    if (const auto score = score_pattern_ ? score_pattern_->score_in(line) : std::nullopt) {
      last_score_ = score;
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
                 site_->segment.slot_of(worker).state().has_run == 0;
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

  void start(const command::placeholder_lookup& fields = nullptr) {
    last_score_.reset();
    slot_.beat();
    slot_.note(
        "a run has not ended. If it runs until it is stopped, it is --workload background or "
        "server");
    site_->program.start(command::launch_of(*site_, fields));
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
    start(fields);
    while (!end_of_run()) {
      round_.attend();
    }
    if (score_pattern_ && !last_score_) {
      throw std::runtime_error("the program ended, and no line of its output matches score");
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

  void keep_up_the_load() {
    for (; round_.running(); round_.attend()) {
      if (end_of_run() && round_.others_are_counting() && take_turn()) {
        site_->program.stop();
        start();
      }
    }
    if (round_.others_are_counting()) {
      site_->program.stop();
    }
  }

  void report() const {
    round_.report({.left_processes = left_processes_,
                   .score = score_pattern_ && counted_runs_ > 0
                                ? std::optional{score_sum_ / static_cast<double>(counted_runs_)}
                                : std::nullopt});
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
  std::optional<command::output_pattern> score_pattern_;
  std::optional<command::output_pattern> ready_pattern_;
  std::optional<double> last_score_;  ///< The current run's score.
  double score_sum_ = 0;
  std::uint64_t counted_runs_ = 0;
  bool is_loading_ = false;  ///< It holds the turn.
  bool left_processes_ = false;
};

}  // namespace

void drive(const driver_site& site) {
  job_driver driver{site};
  site.settings.paced() ? driver.run_on_arrival() : driver.run_together();
}

}  // namespace cotenant::workloads
