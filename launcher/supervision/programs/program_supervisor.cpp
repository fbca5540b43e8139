#include "launcher/supervision/programs/program_supervisor.hpp"

#include <thread>

#include <sys/prctl.h>
#include <sys/wait.h>

#include <fmt/format.h>

#include "ipc/segment.hpp"
#include "ipc/system/affinity.hpp"
#include "ipc/system/signals.hpp"
#include "launcher/supervision/mps/control_program.hpp"
#include "launcher/system/environment.hpp"
#include "launcher/system/process_table.hpp"
#include "model/scenario/job.hpp"
#include "model/support/json.hpp"

namespace cotenant {
namespace {

using namespace std::chrono_literals;

int start_program(std::span<char*> program) {
  const int pid = checked(fork(), "cannot start the program");
  if (pid != 0) {
    return pid;
  }
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  execv(program.front(), program.data());
  perror(program.front());
  _exit(127);
}

/// As a subreaper we inherit each generation when the one before it dies, whatever its session.
void kill_descendants() {
  for (const instant deadline = now() + 10s; waitpid(-1, nullptr, WNOHANG) >= 0 && now() < deadline;
       std::this_thread::sleep_for(1ms)) {
    for (const int child : children_of(getpid())) {
      kill(child, SIGKILL);
    }
  }
}

/// Null if the trial was abandoned and the program would not end.
std::optional<int> await_program(int pid, const segment& shared, const signal_inbox& signals) {
  constexpr nanoseconds grace = 1500ms;
  for (instant give_up = instant::max(); now() < give_up;) {
    if (int status = 0; waitpid(pid, &status, WNOHANG | WUNTRACED) == pid) {
      return status;
    }
    const auto signal = signals.take(100ms);
    if ((signal && signal != SIGCHLD) || access(shared.path().c_str(), F_OK) != 0) {
      shared.controls().advance(directive::abandon);
    }
    if (shared.controls().current() == directive::abandon) {
      give_up = std::min(give_up, now() + grace);
    }
  }
  return std::nullopt;
}

std::optional<std::string> complaint_about(int status, const slot& own) {
  if (WIFSTOPPED(status)) {
    return "the program was stopped by " + signal_name(WSTOPSIG(status));
  }
  if (WIFSIGNALED(status)) {
    return "the program was killed by " + signal_name(WTERMSIG(status));
  }
  if (WEXITSTATUS(status) != 0) {
    return fmt::format("the program exited with status {}", WEXITSTATUS(status));
  }
  if (own.reached() == phase::done) {
    return std::nullopt;
  }
  return own.reached() == phase::starting
             ? "the program exited without joining; it must loop over cotenant.queries() or "
               "cotenant_next(), and stay in the foreground"
             : "the program left its loop before the run was over";
}

void look_after(std::span<char*> program) {
  const signal_inbox signals{SIGINT, SIGTERM, SIGHUP, SIGCHLD};
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const environment variables = inherited_environment();
  const segment shared = segment::attach(variables.at(segment_variable));
  const auto worker = static_cast<std::size_t>(parse_count(variables.at(slots_variable)));
  const auto order = parse_json(shared.job_text()).get<job>();
  const settings& values = order.settings_of(worker);
  if (const unit_set& units = order.workers[worker].units;
      values.backend == backend_kind::host && !units.empty()) {
    confine_this_thread(cpus_for(units, allowed_cpus()));
  }

  const auto status = await_program(start_program(program), shared, signals);
  const slot own = shared.slot_of(worker);
  const auto complaint = shared.controls().current() == directive::abandon
                             ? "it was told to stop"
                             : complaint_about(status.value_or(0), own);
  if (complaint && !own.failure()) {
    own.fail(*complaint);
  }
  // Killing a client with work in flight can corrupt the server. Failing gets it a fresh one.
  const bool has_daemon = values.under_mps() && find_program("nvidia-cuda-mps-control", variables);
  if (has_daemon && mps_control{variables}.terminate_clients_under(getpid()) && !own.failure()) {
    own.fail("the program left an MPS client running");
  }
  kill_descendants();
}

}  // namespace

int shepherd_main(std::span<char*> program) {
  try {
    if (program.empty()) {
      throw std::runtime_error(
          "This is one of cotenant's helpers. Run `launcher`, which starts it.");
    }
    look_after(program);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace cotenant
