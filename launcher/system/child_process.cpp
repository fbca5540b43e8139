#include "launcher/system/child_process.hpp"

#include <algorithm>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <fmt/format.h>

#include "ipc/system/signals.hpp"
#include "launcher/system/files.hpp"
#include "launcher/system/polling.hpp"

namespace cotenant::launcher {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1, nullptr);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::vector<std::string> assignments_of(const environment& variables) {
  std::vector<std::string> assignments;
  assignments.reserve(variables.size());
  for (const auto& [name, value] : variables) {
    assignments.push_back(fmt::format("{}={}", name, value));
  }
  return assignments;
}

int spawn(const command& program, const standard_streams& streams) {
  std::vector<std::string> arguments = program.arguments;
  std::vector<std::string> variables = assignments_of(program.variables);
  const auto argument_pointers = pointers_to(arguments);
  const auto variable_pointers = pointers_to(variables);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; const int source : {streams.input, streams.output, streams.errors}) {
    if (source < 0) {
      posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, source, target);
    }
    ++target;
  }
  // The child must not inherit the signals that the launcher holds back or ignores.
  sigset_t none;
  sigset_t all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  int pid = 0;
  const int error = posix_spawn(&pid, argument_pointers.front(), &actions, &attributes,
                                argument_pointers.data(), variable_pointers.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(
        error, std::generic_category(),
        fmt::format("cannot start {}{}", arguments.front(),
                    error == EAGAIN ? " (too many processes; see ulimit -u)" : ""));
  }
  return pid;
}

}  // namespace

child_process::child_process(const command& program, const standard_streams& streams)
    : pid_(spawn(program, streams)) {}

child_process::~child_process() {
  signal_group(SIGKILL);
  // A process stuck inside a driver may never end, and must not take the launcher with it.
  if (await_end(std::chrono::seconds{30})) {
    waitpid(pid_, nullptr, 0);
  }
}

std::optional<child_process::state> child_process::check() const {
  siginfo_t info{};
  if (waitid(P_PID, static_cast<id_t>(pid_), &info,
             WEXITED | WSTOPPED | WCONTINUED | WNOHANG | WNOWAIT) != 0) {
    return state{.ended = true, .description = "has gone"};
  }
  if (info.si_pid == 0) {
    return std::nullopt;
  }
  switch (info.si_code) {
    case CLD_EXITED:
      return state{.ended = true,
                   .succeeded = info.si_status == 0,
                   .description = fmt::format("exited with status {}", info.si_status)};
    case CLD_STOPPED:
      return state{.description = "was stopped by " + ipc::signal_name(info.si_status)};
    case CLD_CONTINUED:
      return state{.description = "was stopped and continued"};
    default:
      return state{
          .ended = true,
          .description = "was killed by " + ipc::signal_name(info.si_status) +
                         (info.si_status == SIGKILL ? " (as happens when memory runs out)" : "")};
  }
}

bool child_process::ended() const {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

bool child_process::await_end(nanoseconds limit) const {
  return holds_within(limit, std::chrono::milliseconds{2}, [&] { return ended(); });
}

void child_process::signal_group(int signal) const { kill(-pid_, signal); }

void replace_this_process(const command& program) {
  std::vector<std::string> arguments = program.arguments;
  std::vector<std::string> variables = assignments_of(program.variables);
  execve(arguments.front().c_str(), pointers_to(arguments).data(), pointers_to(variables).data());
}

program_result run_program(const command& program, std::string_view input, nanoseconds limit) {
  const scratch_file given{input};
  const scratch_file output;
  const scratch_file errors;
  const child_process child{program,
                            {.input = given.get(), .output = output.get(), .errors = errors.get()}};
  if (!child.await_end(limit)) {
    return {.errors = "it did not finish in " + duration_text(limit)};
  }
  return {.succeeded = child.check().value_or(child_process::state{}).succeeded,
          .output = output.read(),
          .errors = errors.read()};
}

}  // namespace cotenant::launcher
