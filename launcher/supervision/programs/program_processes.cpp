#include "launcher/supervision/programs/program_processes.hpp"

#include <csignal>
#include <filesystem>
#include <stdexcept>

#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <fmt/format.h>

#include "launcher/system/child_process.hpp"
#include "launcher/system/ports.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {

namespace {

using namespace std::chrono_literals;

void signal_all(const std::vector<int>& pids, int signal) {
  for (const int pid : pids) {
    kill(pid, signal);
    kill(pid, SIGCONT);
  }
}

/// Finds the program, and creates its folder.
command command_of(const workloads::program_launch& launch) {
  command program{.arguments = launch.arguments,
                  .variables = launch.variables,
                  .folder = launch.folder,
                  .cpus = launch.cpus};
  const auto found = find_program(program.arguments.front(), program.variables);
  if (!found) {
    throw std::runtime_error(in_quotes(program.arguments.front()) +
                             " is not a program that can be run");
  }
  program.arguments.front() = absolute(*found);
  if (!launch.folder.empty()) {
    std::error_code error;
    std::filesystem::create_directories(launch.folder, error);
    if (error) {
      throw std::runtime_error(fmt::format("cannot create the folder {}: {}",
                                           in_quotes(launch.folder), error.message()));
    }
    program.variables["PWD"] = std::filesystem::canonical(launch.folder);
  }
  return program;
}

std::string description_of(int status) {
  if (WIFSTOPPED(status)) {
    return "was stopped by " + ipc::signal_name(WSTOPSIG(status));
  }
  return WIFSIGNALED(status) ? "was killed by " + ipc::signal_name(WTERMSIG(status))
                             : fmt::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace

program_processes::program_processes(const ipc::segment& segment, std::size_t worker,
                                     model::secrets secrets, std::optional<mps_control> mps)
    : segment_(&segment),
      slot_(segment.slot_of(worker)),
      mps_(std::move(mps)),
      signals_{SIGINT, SIGTERM, SIGHUP, SIGCHLD},
      signal_arrives_(signals_.pollable()),
      log_(worker, std::move(secrets)),
      output_([this](const std::string& line) {
        log_.add_line(line);
        if (on_line && !is_stopping_) {
          on_line(line);
        }
      }) {}

void program_processes::start(const workloads::program_launch& launch) {
  if (output_.read_end() < 0) {
    output_.open(launch.needs_prompt_lines);
  }
  ending_.reset();
  command program = command_of(launch);
  // An MPS client is left to the daemon's supervisor, which ends it safely.
  program.parent_death_signal = mps_ ? 0 : SIGTERM;
  pid_ = spawn(program, {.output = output_.write_end(), .errors = output_.write_end()});
}

std::vector<int> program_processes::descriptors() const {
  return output_.read_end() >= 0 ? std::vector{signal_arrives_.get(), output_.read_end()}
                                 : std::vector{signal_arrives_.get()};
}

void program_processes::note_ending(int status) {
  const ipc::instant time = ipc::now();
  output_.read_rest();
  ending_ = {.succeeded = status == 0, .description = description_of(status), .time = time};
}

void program_processes::reap() {
  int status = 0;
  for (int pid = 0; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
    if (pid == pid_ && !ending_) {
      note_ending(status);
    }
  }
  // Under a wrapper such as a shell script, the process that joined is not our own child.
  if (const int joined = slot_.state().pid;
      !ending_ && joined > 0 && is_stopped(joined) && descends_from(joined, getpid())) {
    note_ending(W_STOPCODE(SIGSTOP));
  }
}

void program_processes::attend(nanoseconds limit) {
  std::array<pollfd, 2> sources{{{.fd = signal_arrives_.get(), .events = POLLIN},
                                 {.fd = output_.read_end(), .events = POLLIN}}};
  poll(sources.data(), sources.size(),
       static_cast<int>(
           std::chrono::ceil<std::chrono::milliseconds>(std::max(limit, nanoseconds{})).count()));
  while (const auto signal = signals_.take({})) {
    if (signal != SIGCHLD) {
      segment_->controls().advance(ipc::directive::abandon);
    }
  }
  reap();
  output_.read_some();
  segment_->watch_creator();
}

bool program_processes::has_processes() const {
  siginfo_t child{};
  return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

bool program_processes::ends_within(nanoseconds limit) {
  for (const ipc::instant deadline = ipc::now() + limit;
       has_processes() && ipc::now() < deadline;) {
    attend(20ms);
    slot_.beat();
  }
  return !has_processes();
}

bool program_processes::terminate_mps_clients() const {
  return mps_ && mps_->terminate_clients_under(getpid());
}

void program_processes::stop() {
  if (!has_processes()) {
    return;
  }
  is_stopping_ = true;
  const std::vector<int> processes = descendants_of(getpid());
  if (mps_) {
    for (const int client : mps_->clients()) {
      // SIGINT would kill such a client at once, with whatever it has in flight.
      if (std::ranges::count(processes, client) != 0 &&
          handling_of(client, SIGINT) != signal_handling::caught) {
        mps_->terminate_client(client);
      }
    }
  }
  signal_all(processes, SIGINT);
  const auto may_be_leaving = [](int pid) {
    return handling_of(pid, SIGINT) != signal_handling::ignored;
  };
  for (const ipc::instant deadline = ipc::now() + workloads::program_drain_limit;
       !ends_within(200ms) && ipc::now() < deadline &&
       std::ranges::any_of(descendants_of(getpid()), may_be_leaving);) {
  }
  // SIGKILL comes twice, because a dying process may have forked once more.
  for (const int signal : {SIGTERM, SIGKILL, SIGKILL}) {
    if (has_processes()) {
      static_cast<void>(terminate_mps_clients());
      signal_all(descendants_of(getpid()), signal);
      ends_within(2s);
    }
  }
  output_.read_rest();
  is_stopping_ = false;
}

nanoseconds program_processes::cpu_time() const {
  rusage ended{};
  getrusage(RUSAGE_CHILDREN, &ended);
  nanoseconds sum{};
  for (const timeval& time : {ended.ru_utime, ended.ru_stime}) {
    sum += std::chrono::seconds{time.tv_sec} + std::chrono::microseconds{time.tv_usec};
  }
  if (has_processes()) {
    for (const int pid : descendants_of(getpid())) {
      sum += cpu_time_of(pid);
    }
  }
  return sum;
}

std::optional<int> program_processes::listening_port() const {
  return listening_port_of(descendants_of(getpid()));
}

void program_processes::flush_log() {
  on_line = nullptr;
  output_.read_rest();
  log_.flush();
}

}  // namespace cotenant::launcher
