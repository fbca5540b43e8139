#include "launcher/supervision/worker_processes.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "launcher/endings.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"

namespace cotenant {
namespace {

constexpr std::chrono::milliseconds brisk_interval{2};

// While workers are measured the launcher should be no load. A worker's death wakes it anyway.
constexpr std::chrono::milliseconds quiet_interval{50};

constexpr std::chrono::seconds longest_drain{10};
constexpr std::size_t shown_log_bytes = 600;

}  // namespace

crew::crew(std::string_view job_text, std::size_t workers, supervision rules)
    : rules_(std::move(rules)),
      shared_(segment::create(job_text, workers, rules_.report_bytes)),
      log_(rules_.log_path.empty() ? scratch_file{} : scratch_file::appending_to(rules_.log_path)),
      workers_(workers) {}

crew::~crew() {
  controls().advance(directive::abandon);
  try {
    drain();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the processes are killed next
  }
  for (const child_process& process : processes_) {
    process.signal_group(SIGKILL);
  }
}

void crew::drain() const {
  for (const child_process& process : processes_) {
    process.signal_group(SIGCONT);
  }
  const auto settled = [&](const watched& each) {
    return each.process == nullptr || (each.hung && !rules_.has_programs) || each.process->ended();
  };
  const instant deadline =
      now() + std::clamp<nanoseconds>(rules_.patience,
                                      rules_.has_programs ? longest_drain : std::chrono::seconds{2},
                                      longest_drain);
  std::optional<int> interruption;
  while (!std::ranges::all_of(workers_, settled) && now() < deadline &&
         (!interruption || rules_.has_programs)) {
    if (const auto signal = rules_.signals.take(brisk_interval); signal && signal != SIGCHLD) {
      interruption = signal;
    }
  }
  for (const child_process& process : processes_) {
    if (rules_.before_killing && !process.ended()) {
      rules_.before_killing(process.pid());
    }
  }
  // It cut the wait short, and is left for whoever waits next.
  if (interruption) {
    kill(getpid(), *interruption);
  }
}

void crew::start(command program, const std::vector<std::size_t>& workers) {
  program.variables[segment_variable] = shared_.path();
  program.variables[slots_variable] = fmt::format("{}", fmt::join(workers, ","));
  try {
    processes_.emplace_back(program, standard_streams{.output = log_.get(), .errors = log_.get()});
  } catch (const std::system_error& error) {
    throw trial_failure(
        fmt::format("worker {} failed while starting: {}", workers.front(), error.what()));
  }
  for (const std::size_t worker : workers) {
    workers_.at(worker) = {.process = &processes_.back(), .last_progress = now()};
  }
}

void crew::fail(std::size_t worker, const std::string& what, const std::string& detail) const {
  throw trial_failure(fmt::format("worker {} (pid {}) {} while {}{}", worker, pid_of(worker), what,
                                  name_of(shared_.slot_of(worker).reached()),
                                  detail.empty() ? "" : ": " + printable(trimmed(detail))));
}

std::string crew::with_log(const std::string& cause) const {
  const std::string end = rules_.has_programs ? log_.read(shown_log_bytes) : "";
  return trimmed(end).empty() ? cause : cause + ". The log ends: " + end;
}

void crew::inspect(std::size_t worker) {
  watched& seen = workers_[worker];
  const slot own = shared_.slot_of(worker);
  // Read before the slot, so that what a process wrote just before it exited is not missed.
  const auto state = seen.process->check();
  if (const auto cause = own.failure()) {
    fail(worker, "failed", with_log(*cause));
  }
  const phase reached = own.reached();
  // A worker that was told to stop takes the others with it, and it is the one to name.
  const bool followed = state && state->succeeded && controls().current() == directive::abandon;
  if (state && !followed && (!state->succeeded || reached != phase::done)) {
    fail(worker, state->description, log_.read(shown_log_bytes));
  }

  const bool waits_for_others =
      (reached == phase::ready && controls().current() == directive::prepare) ||
      (reached == phase::done && !exits_due_);
  if (waits_for_others || (state && !followed) || reached != seen.reached ||
      own.heartbeat() != seen.heartbeat) {
    seen = {.process = seen.process,
            .reached = reached,
            .heartbeat = own.heartbeat(),
            .last_progress = now()};
  } else if (now() - seen.last_progress > rules_.patience) {
    seen.hung = true;
    const bool never_joined = rules_.has_programs && reached == phase::starting;
    fail(worker, "hung",
         with_log(fmt::format("{} for {:.3g} s; if the work is just slow, raise --timeout",
                              never_joined ? "it has not joined the run" : "no progress",
                              to_seconds(rules_.patience))));
  }
}

void crew::watch(const std::function<bool()>& finished, nanoseconds interval) {
  nanoseconds pause{};
  do {
    if (const auto signal = rules_.signals.take(std::exchange(pause, interval));
        signal && signal != SIGCHLD) {
      throw interrupted(*signal);
    }
    for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
      inspect(worker);
    }
  } while (!finished());
}

void crew::await(phase target) {
  watch(
      [&] {
        return std::ranges::all_of(workers_,
                                   [&](const watched& each) { return each.reached >= target; });
      },
      brisk_interval);
}

void crew::await(instant time) {
  watch([&] { return now() + quiet_interval >= time; }, quiet_interval);
  watch([&] { return now() >= time; }, 5 * brisk_interval);
}

void crew::await_exit() {
  await(phase::done);
  exits_due_ = true;
  watch([&] { return std::ranges::all_of(processes_, &child_process::ended); }, quiet_interval);
  watch([] { return true; }, {});  // for how the last of them ended
}

void crew::read_report(std::size_t worker, const std::function<void(const json&)>& read) const {
  try {
    read(parse_json(shared_.slot_of(worker).text()));
  } catch (const std::exception& error) {
    throw trial_failure(fmt::format("worker {} (pid {}) left a report that cannot be trusted: {}",
                                    worker, pid_of(worker), error.what()));
  }
}

}  // namespace cotenant
