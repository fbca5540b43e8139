// The program runs through the window by itself. Its progress is the score lines that it prints, or
// else the kernel launches that the observer counts in its slot.

#include <cmath>

#include <fmt/format.h>

#include "ipc/observer_messages.hpp"
#include "workloads/command/driver/driven_round.hpp"
#include "workloads/command/launch.hpp"
#include "workloads/command/output_pattern.hpp"
#include "workloads/command/program_settings.hpp"
#include "workloads/command/score_reader.hpp"

namespace cotenant::workloads {

namespace {

using namespace std::chrono_literals;

class background_driver {
 public:
  explicit background_driver(const driver_site& site)
      : site_(&site), slot_(site.slot()), own_(site.settings.own<command::program_settings>()) {
    score_pattern_ =
        own_.score ? std::optional{command::output_pattern{*own_.score}} : std::nullopt;
    if (score_pattern_ && score_pattern_->groups() == 1) {
      scores_.emplace(own_.score.value_or(""), own_.score_better);
    }
    ready_pattern_ =
        own_.ready ? std::optional{command::output_pattern{*own_.ready}} : std::nullopt;
    site.program.on_line = [this](const std::string& line) { read(line); };
  }

  /// Returns the next round's contract.
  std::optional<ipc::contract> serve(const ipc::contract& contract) {
    command::driven_round round{*site_, contract, [this] { check_alive(); }};
    const bool delayed = contract.start_delay_ns > 0;
    if (delayed) {
      stop();
    } else if (!is_started_) {
      start();
      await_ready(round);
    }
    round.await_start();
    round.await_window();
    if (delayed) {
      round.await(round.window().opens);
      start();
    }
    const worker_result result = score_pattern_ ? count_lines(round) : count_launches(round);
    round.finish_counting();
    while (round.running()) {
      round.await(ipc::now() + 5ms);
    }
    if (round.others_are_counting()) {
      stop();
    }
    round.report(result);
    return round.await_next();
  }

 private:
  /// What the lines of one window have shown.
  struct line_count {
    const command::driven_round* round = nullptr;
    double work = 0;     ///< The sum of each step's speed times its time in the window.
    double seconds = 0;  ///< The sum of those times.
  };

  void start() {
    program_launch launch = command::launch_of(*site_);
    launch.needs_prompt_lines = true;
    site_->program.start(launch);
    is_started_ = true;
    is_ready_ = !ready_pattern_;
    has_scored_ = false;
    lines_without_speed_ = 0;
    last_line_ = ipc::now();
  }

  void stop() {
    is_started_ = false;
    site_->program.stop();
  }

  void check_alive() const {
    if (const auto ending =
            is_started_ ? command::unexpected_end_of(site_->program) : std::nullopt) {
      throw std::runtime_error(fmt::format(
          "the program {}{}", ending->description,
          ending->succeeded
              ? " before it was told to stop. Let it run for longer, or use --workload job"
              : ""));
    }
  }

  [[nodiscard]] bool observer_counts() const {
    const auto asked = site_->variables.find(ipc::observer_counting_variable);
    return asked != site_->variables.end() && !asked->second.empty() &&
           (slot_.state().launches & ipc::launches_uncounted) == 0;
  }

  void await_ready(const command::driven_round& round) const {
    const auto await = [&](std::string_view waiting, const auto& condition) {
      for (slot_.note(waiting); !condition();) {
        round.attend();
      }
    };
    const std::uint64_t earlier_launches = slot_.state().launches;
    await("no line of its output has matched ready", [&] { return is_ready_; });
    await("no line of its output has matched score",
          [&] { return !score_pattern_ || has_scored_; });
    await(
        "it has launched no CUDA kernel. If it is not meant to, give it a --score, or --backend "
        "host",
        [&] {
          return ready_pattern_ || !observer_counts() || slot_.state().launches > earlier_launches;
        });
  }

  std::optional<double> speed_in(const std::string& line) {
    constexpr int most_while_loading = 3;
    try {
      const auto score = scores_ ? scores_->score_in(line) : std::nullopt;
      return score ? std::optional{as_speed(*score)} : std::nullopt;
    } catch (const std::runtime_error&) {
      // While it loads, a program may print lines that have no speed yet.
      if (has_scored_ || ++lines_without_speed_ > most_while_loading) {
        throw;
      }
      return std::nullopt;
    }
  }

  void read(const std::string& line) {
    is_ready_ = is_ready_ || (ready_pattern_ && ready_pattern_->matches(line));
    const std::optional<double> speed = speed_in(line);
    if (!score_pattern_ || (scores_ ? !speed : !score_pattern_->matches(line))) {
      return;
    }
    const ipc::instant time = ipc::now();
    const ipc::instant previous = std::exchange(last_line_, time);
    longest_gap_ = std::max(longest_gap_, time - previous);
    // The time before its first line is no step, but its loading.
    if (!std::exchange(has_scored_, true) || count_.round == nullptr) {
      return;
    }
    const ipc::window window = count_.round->window();
    if (count_.round->counters().follow(window)) {
      slot_.state().starts = {};
      count_ = {.round = count_.round};
    }
    count_.round->counters().count({.started = previous, .submitted = previous, .completed = time},
                                   window);
    if (window.holds(previous)) {
      slot_.state().starts.add(previous);
    }
    if (const double inside = to_seconds(window.overlap(previous, time)); speed && inside > 0) {
      if (!std::isfinite(*speed)) {
        throw std::runtime_error(
            "a line gives a score of 0, which cannot be a time; have the program print more "
            "digits");
      }
      count_.work += inside * *speed;
      count_.seconds += inside;
    }
  }

  /// A time is the inverse of a speed, so this also turns a speed back into a score.
  [[nodiscard]] double as_speed(double score) const {
    return own_.score_better == score_direction::higher ? score : 1 / score;
  }

  worker_result count_lines(const command::driven_round& round) {
    // The line after the close tells how much of its step lay inside.
    constexpr nanoseconds least_wait = 3s;
    slot_.state().starts = {};
    count_ = {.round = &round};
    const auto is_over = [&] {
      const ipc::instant closes = round.window().closes;
      return last_line_ >= closes || ipc::now() - std::max(least_wait, 2 * longest_gap_) > closes;
    };
    while (!is_over()) {
      round.await(ipc::now() + 5ms);
    }
    line_count counted = std::exchange(count_, {});
    if (round.counters().follow(round.window())) {
      counted = {};
    }
    const bool has_progress = round.counters().queries > 0;
    // A step that has not ended by now has stalled, and has done nothing that could be counted.
    if (const ipc::window window = round.window(); has_progress && last_line_ < window.closes) {
      round.counters().count_starved({.started = last_line_, .completed = ipc::now()}, window);
      counted.seconds += to_seconds(window.overlap(last_line_, window.closes));
    }
    return {.has_progress = has_progress,
            .score = counted.seconds > 0 ? std::optional{as_speed(counted.work / counted.seconds)}
                                         : std::nullopt,
            .score_unit = scores_ ? scores_->unit() : ""};
  }

  [[nodiscard]] worker_result count_launches(const command::driven_round& round) const {
    ipc::instant from;
    std::uint64_t before = 0;
    do {
      if (from < round.window().opens) {
        round.await(round.window().opens);
        from = ipc::now();
        before = slot_.state().launches;
      }
      round.await(std::min(round.window().closes, ipc::now() + 5ms));
    } while (ipc::now() < round.window().closes);
    const ipc::window window = round.window();
    const std::uint64_t after = slot_.state().launches;
    if (!observer_counts() || after == 0) {
      return {.has_progress = false};
    }
    round.counters().queries = static_cast<double>(after - before) *
                               to_seconds(window.closes - window.opens) /
                               to_seconds(ipc::now() - from);
    return {};
  }

  const driver_site* site_;
  ipc::slot slot_;
  command::program_settings own_;
  std::optional<command::output_pattern> score_pattern_;
  std::optional<command::score_reader> scores_;  ///< Null if its lines only mark steps.
  int lines_without_speed_ = 0;
  std::optional<command::output_pattern> ready_pattern_;
  bool is_started_ = false;
  bool is_ready_ = false;
  bool has_scored_ = false;
  ipc::instant last_line_;  ///< The time of its last score line, or else of its start.
  nanoseconds longest_gap_{};
  line_count count_;
};

}  // namespace

void drive(const driver_site& site) {
  background_driver driver{site};
  for (std::optional contract = site.contract; contract;) {
    contract = driver.serve(*contract);
  }
}

}  // namespace cotenant::workloads
