#include "launcher/supervision/programs/program_supervisor.hpp"

#include <sys/wait.h>

#include <fmt/format.h>

#include "ipc/segment.hpp"
#include "ipc/system/affinity.hpp"
#include "ipc/system/signals.hpp"
#include "launcher/supervision/mps/control_program.hpp"
#include "launcher/supervision/programs/program_log.hpp"
#include "launcher/system/environment.hpp"
#include "launcher/system/orphans.hpp"
#include "launcher/system/process_table.hpp"

namespace cotenant::launcher {
namespace {

using namespace std::chrono_literals;

int start_program(std::span<char*> program, int output) {
  const int pid = ipc::checked(fork(), "cannot start the program");
  if (pid != 0) {
    return pid;
  }
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  execv(program.front(), program.data());
  perror(program.front());
  _exit(127);
}

/// Under a wrapper such as a shell script, the process that joined is not our own child.
bool joined_process_is_stopped(const ipc::slot& slot) {
  const int pid = slot.state().pid;
  return pid > 0 && is_stopped(pid) && descends_from(pid, getpid());
}

/// A status as from waitpid. Null if the trial was abandoned and the program would not end.
std::optional<int> await_program(int pid, const ipc::segment& segment, const ipc::slot& slot,
                                 const ipc::signal_inbox& signals, program_log& log) {
  std::optional<ipc::instant> abandoned_at;
  while (true) {
    if (int status = 0; waitpid(pid, &status, WNOHANG | WUNTRACED) == pid) {
      return status;
    }
    if (joined_process_is_stopped(slot)) {
      return W_STOPCODE(SIGSTOP);
    }
    log.copy_available();
    if (signals.take({})) {
      segment.controls().advance(ipc::directive::abandon);
    }
    segment.watch_creator();
    if (segment.controls().current() == ipc::directive::abandon) {
      // One that is still loading, or has failed, has no query worth waiting for.
      const bool has_queries = slot.reached() >= ipc::phase::first_query && !slot.failure();
      abandoned_at = abandoned_at.value_or(ipc::now());
      if (ipc::now() > *abandoned_at + (has_queries ? nanoseconds{program_drain_limit} : 1500ms)) {
        return std::nullopt;
      }
    }
  }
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
  const ipc::signal_inbox signals{SIGINT, SIGTERM, SIGHUP};
  const orphan_reaper orphans;
  const environment variables = inherited_environment();
  const ipc::segment segment = ipc::segment::attach(variables.at(ipc::segment_variable));
  const auto worker = static_cast<std::size_t>(parse_count(variables.at(ipc::slots_variable)));
  if (const std::string& units = variables.at(supervised_cpus_variable); !units.empty()) {
    ipc::confine_this_thread(ipc::cpus_for(parse_unit_set(units), ipc::allowed_cpus()));
  }

  const ipc::slot slot = segment.slot_of(worker);
  program_log log{worker};
  const auto status =
      await_program(start_program(program, log.input()), segment, slot, signals, log);
  log.finish();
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
