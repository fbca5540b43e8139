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

namespace cotenant::launcher {
namespace {

using namespace std::chrono_literals;

int start_program(std::span<char*> program) {
  const int pid = ipc::checked(fork(), "cannot start the program");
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
  for (const ipc::instant deadline = ipc::now() + 10s;
       waitpid(-1, nullptr, WNOHANG) >= 0 && ipc::now() < deadline;
       std::this_thread::sleep_for(1ms)) {
    for (const int child : children_of(getpid())) {
      kill(child, SIGKILL);
    }
  }
}

/// Null if the trial was abandoned and the program would not end.
std::optional<int> await_program(int pid, const ipc::segment& segment,
                                 const ipc::signal_inbox& signals) {
  constexpr nanoseconds grace = 1500ms;
  for (ipc::instant give_up = ipc::instant::max(); ipc::now() < give_up;) {
    if (int status = 0; waitpid(pid, &status, WNOHANG | WUNTRACED) == pid) {
      return status;
    }
    const auto signal = signals.take(100ms);
    if ((signal && signal != SIGCHLD) || access(segment.path().c_str(), F_OK) != 0) {
      segment.controls().advance(ipc::directive::abandon);
    }
    if (segment.controls().current() == ipc::directive::abandon) {
      give_up = std::min(give_up, ipc::now() + grace);
    }
  }
  return std::nullopt;
}

std::optional<std::string> complaint_about(int status, const ipc::slot& slot) {
  if (WIFSTOPPED(status)) {
    return "the program was stopped by " + ipc::signal_name(WSTOPSIG(status));
  }
  if (WIFSIGNALED(status)) {
    return "the program was killed by " + ipc::signal_name(WTERMSIG(status));
  }
  if (WEXITSTATUS(status) != 0) {
    return fmt::format("the program exited with status {}", WEXITSTATUS(status));
  }
  if (slot.reached() == ipc::phase::done) {
    return std::nullopt;
  }
  return slot.reached() == ipc::phase::starting
             ? "the program exited without joining; it must loop over cotenant.queries() or "
               "cotenant_next(), and stay in the foreground"
             : "the program left its loop before the run was over";
}

void supervise(std::span<char*> program) {
  const ipc::signal_inbox signals{SIGINT, SIGTERM, SIGHUP, SIGCHLD};
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const environment variables = inherited_environment();
  const ipc::segment segment = ipc::segment::attach(variables.at(ipc::segment_variable));
  const auto worker = static_cast<std::size_t>(parse_count(variables.at(ipc::slots_variable)));
  if (const std::string& units = variables.at(supervised_cpus_variable); !units.empty()) {
    ipc::confine_this_thread(ipc::cpus_for(parse_unit_set(units), ipc::allowed_cpus()));
  }

  const auto status = await_program(start_program(program), segment, signals);
  const ipc::slot slot = segment.slot_of(worker);
  const auto complaint = segment.controls().current() == ipc::directive::abandon
                             ? "it was told to stop"
                             : complaint_about(status.value_or(0), slot);
  if (complaint && !slot.failure()) {
    slot.fail(*complaint);
  }
  // Killing a client with work in flight can corrupt the server. Failing gets it a fresh one.
  const bool has_daemon = !variables.at(supervised_mps_variable).empty() &&
                          find_program("nvidia-cuda-mps-control", variables);
  if (has_daemon && mps_control{variables}.terminate_clients_under(getpid()) && !slot.failure()) {
    slot.fail("the program left an MPS client running");
  }
  kill_descendants();
}

}  // namespace

int program_supervisor_main(std::span<char*> program) {
  try {
    if (program.empty()) {
      throw std::runtime_error(
          "This is one of cotenant's helpers. Run `launcher`, which starts it.");
    }
    supervise(program);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace cotenant::launcher
