#include "launcher/supervision/worker_processes.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "launcher/endings.hpp"
#include "launcher/supervision/programs/program_log.hpp"
#include "launcher/system/host_machine.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"
#include "workloads/program_driver.hpp"

namespace cotenant::launcher {
namespace {

constexpr std::chrono::milliseconds short_poll_interval{2};

// The launcher polls slowly during a window, to add no load. A worker's death still wakes it.
constexpr std::chrono::milliseconds long_poll_interval{50};

constexpr std::chrono::seconds longest_drain{10};
constexpr std::chrono::seconds observer_timeout{20};
constexpr std::chrono::seconds wait_worth_mentioning{20};
constexpr std::size_t shown_log_bytes = 600;
constexpr std::size_t searched_log_bytes = 256 << 10;
constexpr std::size_t shown_log_lines = 20;

}  // namespace

worker_processes::worker_processes(std::string_view job_text, std::size_t workers,
                                   supervision_rules rules)
    : rules_(std::move(rules)),
      segment_(ipc::segment::create(job_text, workers, rules_.report_bytes)),
      log_(rules_.log_path.empty() ? scratch_file{} : scratch_file::appending_to(rules_.log_path)),
      workers_(workers) {
  if (rules_.supervised) {
    orphans_.emplace();
  }
}

worker_processes::~worker_processes() {
  controls().advance(ipc::directive::abandon);
  try {
    drain();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the processes are killed next
  }
  for (const child_process& process : processes_) {
    process.signal_group(SIGKILL);
  }
}

void worker_processes::drain() const {
  for (const child_process& process : processes_) {
    process.signal_group(SIGCONT);
  }
  const auto settled = [&](const watched& each) {
    return each.process == nullptr || (each.hung && !rules_.supervised) || each.process->ended();
  };
  // A supervisor has its own limit, and some work to do after it.
  const ipc::instant deadline =
      ipc::now() +
      (rules_.supervised
           ? 2 * workloads::program_drain_limit
           : std::clamp<nanoseconds>(rules_.hang_timeout, std::chrono::seconds{2}, longest_drain));
  std::optional<int> interruption;
  while (!std::ranges::all_of(workers_, settled) && ipc::now() < deadline &&
         (!interruption || interruption == SIGTSTP || rules_.supervised)) {
    if (const auto signal = rules_.signals.take(short_poll_interval); signal && signal != SIGCHLD) {
      interruption = signal;
    }
  }
  std::vector<int> survivors = orphans_ ? orphans_->new_children() : std::vector<int>{};
  for (const child_process& process : processes_) {
    std::erase(survivors, process.pid());
    if (!process.ended()) {
      survivors.push_back(process.pid());
    }
  }
  if (rules_.before_killing) {
    std::ranges::for_each(survivors, rules_.before_killing);
  }
  // The signal that cut the wait short is raised again, for the next wait to take.
  if (interruption) {
    kill(getpid(), *interruption);
  }
}

void worker_processes::start(command program, const std::vector<std::size_t>& workers) {
  program.variables[ipc::segment_variable] = segment_.path();
  program.variables[ipc::observer_file_variable] = observers_.path();
  program.variables[ipc::slots_variable] = fmt::format("{}", fmt::join(workers, ","));
  try {
    processes_.emplace_back(program, standard_streams{.output = log_.get(), .errors = log_.get()});
  } catch (const std::system_error& error) {
    throw trial_failure(
        fmt::format("worker {} failed while starting: {}", workers.front(), error.what()));
  }
  for (const std::size_t worker : workers) {
    workers_.at(worker) = {.process = &processes_.back(), .last_progress = ipc::now()};
  }
}

void worker_processes::fail(std::size_t worker, const std::string& what,
                            const std::string& detail) const {
  const std::string prefix = log_prefix(worker);
  std::vector<std::string> last_output;
  for (const std::string& line : split(log_.read(searched_log_bytes), '\n')) {
    if (line.starts_with(prefix)) {
      last_output.push_back(printable(line.substr(prefix.size())));
    }
  }
  last_output.erase(last_output.begin(),
                    last_output.end() -
                        static_cast<std::ptrdiff_t>(std::min(last_output.size(), shown_log_lines)));
  throw trial_failure(fmt::format("worker {} (pid {}) {} while {}{}", worker, pid_of(worker), what,
                                  name_of(segment_.slot_of(worker).reached()),
                                  detail.empty() ? "" : ": " + printable(trimmed(detail))),
                      last_output);
}

/// The output of cotenant's own processes, which is the lines of the log without a label.
std::string worker_processes::own_output() const {
  std::vector<std::string> lines = split(log_.read(searched_log_bytes), '\n');
  std::erase_if(lines, [](const std::string& line) { return line.starts_with('['); });
  const std::string text = joined(lines, " ");
  return text.substr(text.size() - std::min(text.size(), shown_log_bytes));
}

void worker_processes::head_log(const std::string& heading) const {
  if (rules_.supervised) {
    write_all(log_.get(), '[' + printable(heading) + "]\n", "the programs' log");
  }
}

void worker_processes::inspect(std::size_t worker) {
  watched& seen = workers_[worker];
  const ipc::slot slot = segment_.slot_of(worker);
  // Read before the slot, so that what a process wrote just before it exited is not missed.
  const auto state = seen.process->check();
  if (const auto cause = slot.failure()) {
    fail(worker, "failed", *cause);
  }
  const ipc::phase reached = slot.reached();
  // When one worker abandons the trial, the others exit too. Only that one is reported.
  const bool followed =
      state && state->succeeded && controls().current() == ipc::directive::abandon;
  if (state && !followed && (!state->succeeded || reached != ipc::phase::done)) {
    fail(worker, state->description, own_output());
  }

  const bool waits_for_others =
      (reached == ipc::phase::ready && controls().current() == ipc::directive::prepare) ||
      (reached == ipc::phase::done && !exits_due_ && slot.state().round == controls().round());
  if (waits_for_others || (state && !followed) || reached != seen.reached ||
      slot.heartbeat() != seen.heartbeat) {
    seen = {.process = seen.process,
            .reached = reached,
            .heartbeat = slot.heartbeat(),
            .last_progress = ipc::now()};
  } else if (ipc::now() - seen.last_progress > rules_.hang_timeout) {
    fail_as_hung(worker);
  }
}

void worker_processes::fail_as_hung(std::size_t worker) {
  workers_[worker].hung = true;
  const ipc::slot slot = segment_.slot_of(worker);
  // A supervisor's note stays in the slot after its program has joined.
  const bool has_note = slot.reached() == ipc::phase::starting ||
                        (slot.state().claims == 0 && slot.reached() != ipc::phase::done);
  const std::string note = has_note ? slot.text() : "";
  const double limit_s = to_seconds(rules_.hang_timeout);
  fail(worker, "hung",
       note.empty()
           ? fmt::format("no progress for {:.3g} s; if the work is just slow, raise --timeout",
                         limit_s)
           : fmt::format("after {:.3g} s, {}. If it is just slow, raise --timeout", limit_s, note));
}

void worker_processes::watch(const std::function<bool()>& finished, nanoseconds interval) {
  nanoseconds pause{};
  do {
    throw_for(rules_.signals.take(std::exchange(pause, interval)));
    for (std::size_t worker = 0; worker < workers_.size() && workers_[worker].process != nullptr;
         ++worker) {
      inspect(worker);
    }
  } while (!finished());
}

void worker_processes::await_all(const std::function<bool(std::size_t worker)>& holds) {
  const auto all = std::views::iota(std::size_t{0}, workers_.size());
  watch([&] { return std::ranges::all_of(all, holds); }, short_poll_interval);
}

void worker_processes::await(ipc::phase target) {
  const ipc::instant began = ipc::now();
  await_all([&](std::size_t worker) {
    const watched& seen = workers_[worker];
    const bool is_late = seen.process != nullptr && seen.reached < target;
    // What a slow worker waits for is said once, so that the user need not wait for the timeout.
    if (is_late && seen.reached == ipc::phase::starting && !has_mentioned_wait_ &&
        ipc::now() > began + wait_worth_mentioning) {
      if (const std::string note = segment_.slot_of(worker).text(); !note.empty()) {
        complain("still waiting for worker {}: {}", worker, note);
        has_mentioned_wait_ = true;
      }
    }
    return !is_late;
  });
}

bool worker_processes::await(ipc::phase target, const std::vector<std::size_t>& workers,
                             ipc::instant time) {
  const auto all_have = [&] {
    return std::ranges::all_of(
        workers, [&](std::size_t worker) { return workers_[worker].reached >= target; });
  };
  watch([&] { return all_have() || ipc::now() >= time; }, short_poll_interval);
  return all_have();
}

void worker_processes::await(ipc::instant time) {
  watch([&] { return ipc::now() + long_poll_interval >= time; }, long_poll_interval);
  watch([&] { return ipc::now() >= time; }, 5 * short_poll_interval);
}

void worker_processes::await_stragglers(ipc::phase target, const std::vector<std::size_t>& workers,
                                        nanoseconds limit) {
  const auto has_reached = [&](std::size_t worker) { return workers_[worker].reached >= target; };
  watch([&] { return std::ranges::any_of(workers, has_reached); }, short_poll_interval);
  await(target, workers, ipc::now() + limit);
}

void worker_processes::begin_round(std::string_view job_text) {
  segment_.replace_job_text(job_text);
  for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
    segment_.slot_of(worker).state().next_ticket = 0;
  }
  controls().begin_round();
  await_all([&](std::size_t worker) {
    return segment_.slot_of(worker).state().round == controls().round();
  });
}

std::vector<ipc::observer_message> worker_processes::ask_observers(ipc::observer_order order) {
  const ipc::observer_request request = controls().ask_observers(order);
  const ipc::instant deadline = ipc::now() + observer_timeout;
  watch([&] { return observers().silent_on(request).empty() || ipc::now() > deadline; },
        short_poll_interval);
  return observers_.take_answers(request);
}

void worker_processes::await_hold(std::int64_t least_free_memory) {
  await_all([&](std::size_t worker) {
    if (worker == 0 && available_memory().value_or(least_free_memory) < least_free_memory) {
      throw trial_failure("the host has too little memory to load workers ahead");
    }
    if (workers_[worker].reached >= ipc::phase::ready) {
      throw trial_failure("no observer held a worker that was loading ahead");
    }
    return observers().has_attached(worker);
  });
}

void worker_processes::release() {
  controls().ask_observers(ipc::observer_order::none);
  for (watched& each : workers_) {
    each.last_progress = ipc::now();
  }
}

void worker_processes::await_exit() {
  await(ipc::phase::done);
  exits_due_ = true;
  watch([&] { return std::ranges::all_of(processes_, &child_process::ended); }, long_poll_interval);
  watch([] { return true; }, {});  // for how the last of them ended
}

void worker_processes::read_report(std::size_t worker,
                                   const std::function<void(const json&)>& read) const {
  try {
    read(parse_json(segment_.slot_of(worker).text()));
  } catch (const std::exception& error) {
    throw trial_failure(fmt::format("worker {} (pid {}) left a report that cannot be trusted: {}",
                                    worker, pid_of(worker), error.what()));
  }
}

}  // namespace cotenant::launcher
