#include "launcher/system/child_process.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fmt/format.h>

#include "ipc/system/affinity.hpp"
#include "ipc/system/descriptor.hpp"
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

/// Runs in the new process, which may not allocate. It returns only on failure, with errno set.
void become(const command& program, const standard_streams& streams, char* const* arguments,
            char* const* variables) {
  setpgid(0, 0);
  // The child must not inherit the signals that its parent holds back or ignores. Ignoring each
  // first drops a Ctrl-Z that came before setpgid, which would stop the child while its parent
  // waits.
  for (int number = 1; number < NSIG; ++number) {
    static_cast<void>(std::signal(number, SIG_IGN));
    static_cast<void>(std::signal(number, SIG_DFL));
  }
  prctl(PR_SET_PDEATHSIG, program.parent_death_signal);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  for (int target = 0; const int source : {streams.input, streams.output, streams.errors}) {
    if (dup2(source, target++) < 0) {
      return;
    }
  }
  if ((program.cpus.empty() || ipc::try_to_confine_this_thread(program.cpus)) &&
      (program.folder.empty() || chdir(program.folder.c_str()) == 0)) {
    execve(arguments[0], arguments, variables);
  }
}

/// Waits until the child's report can be read. A child that has been stopped would never send it.
bool is_stopped_before(int report, int pid) {
  for (pollfd awaited{.fd = report, .events = POLLIN}; poll(&awaited, 1, 100) <= 0;) {
    siginfo_t info{};
    if (waitid(P_PID, static_cast<id_t>(pid), &info, WSTOPPED | WNOHANG | WNOWAIT) != 0 ||
        info.si_pid != 0) {
      return true;
    }
  }
  return false;
}

}  // namespace

int spawn(const command& program, const standard_streams& streams) {
  const std::string doing = "cannot start " + program.arguments.front() +
                            (program.folder.empty() ? "" : " in " + std::string{program.folder});
  std::vector<std::string> arguments = program.arguments;
  std::vector<std::string> variables;
  std::ranges::transform(program.variables, std::back_inserter(variables),
                         [](const auto& each) { return each.first + '=' + each.second; });
  const auto argument_pointers = pointers_to(arguments);
  const auto variable_pointers = pointers_to(variables);
  const ipc::descriptor nothing{ipc::checked(open("/dev/null", O_RDWR | O_CLOEXEC), doing)};
  const auto or_nothing = [&](int stream) { return stream < 0 ? nothing.get() : stream; };
  // The child writes its error here. A successful exec closes the pipe instead.
  std::array<int, 2> ends{};
  ipc::checked(pipe2(ends.data(), O_CLOEXEC), doing);
  const ipc::descriptor report{ends[0]};
  const int pid = fork();
  int error = errno;
  if (pid == 0) {
    become(program,
           {or_nothing(streams.input), or_nothing(streams.output), or_nothing(streams.errors)},
           argument_pointers.data(), variable_pointers.data());
    error = errno;
    _exit(write(ends[1], &error, sizeof error) > 0 ? 127 : 126);
  }
  close(ends[1]);
  if (pid > 0) {
    setpgid(pid, pid);  // so that it can be killed even if it is stopped before it does this itself
    if (is_stopped_before(report.get(), pid) ||
        TEMP_FAILURE_RETRY(read(report.get(), &error, sizeof error)) <= 0) {
      return pid;
    }
    waitpid(pid, nullptr, 0);
  }
  throw std::system_error(error, std::generic_category(),
                          doing + (error == EAGAIN ? " (too many processes; see ulimit -u)" : ""));
}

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
