// The process that owns a private MPS daemon. When its standard input closes, as it does however
// the launcher ends, it takes everything down in the documented order.

#include <cstdlib>
#include <functional>
#include <stdexcept>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <fmt/format.h>

#include "ipc/system/signals.hpp"
#include "launcher/supervision/mps/control_program.hpp"
#include "launcher/system/files.hpp"
#include "launcher/system/polling.hpp"
#include "launcher/system/process_table.hpp"
#include "model/scenario/variables.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds daemon_timeout{10};

bool holds_before_timeout(const std::function<bool()>& condition) {
  return holds_within(daemon_timeout, std::chrono::milliseconds{20}, condition);
}

/// A folder with a name that cannot be guessed, which only the user can enter.
class private_folder {
 public:
  explicit private_folder(const std::string& preferred) {
    // The daemon's sockets go inside, and a socket's path may have only 107 bytes.
    const bool usable = preferred.starts_with('/') && preferred.size() <= 48;
    std::string name = (usable ? preferred : "/tmp") + "/cotenant-mps-XXXXXX";
    ipc::checked(mkdtemp(name.data()) != nullptr ? 0 : -1, "cannot create " + name);
    path_ = name;
  }
  private_folder(const private_folder&) = delete;
  private_folder& operator=(const private_folder&) = delete;
  ~private_folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string subfolder(const std::string& name) const {
    fs::create_directory(path_ / name);
    return path_ / name;
  }

 private:
  fs::path path_;
};

void await_launcher_exit(const ipc::signal_inbox& signals) {
  pollfd launcher{.fd = STDIN_FILENO, .events = POLLIN};
  while (poll(&launcher, 1, 100) == 0 && !signals.take({})) {
  }
}

/// As a subreaper we inherit the server if the daemon goes first.
bool has_ended(int pid) {
  waitpid(pid, nullptr, WNOHANG);
  return !is_running(pid);
}

void take_down(const mps_control& control, const child_process& daemon) {
  if (!holds_before_timeout([&] { return control.clients().empty(); })) {
    for (const int client : control.clients()) {
      control.terminate_client(client);
      kill(client, SIGKILL);
    }
  }
  auto servers = control.servers();
  const auto servers_ended = [&] {
    std::erase_if(servers, has_ended);
    return servers.empty();
  };
  control.quit();
  if (holds_before_timeout([&] { return servers_ended() && daemon.ended(); })) {
    return;
  }
  daemon.signal_group(SIGKILL);
  for (const int server : servers) {
    kill(server, SIGKILL);
  }
  holds_before_timeout(servers_ended);
}

void keep_daemon() {
  const ipc::signal_inbox signals{SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  environment variables = inherited_environment();
  const private_folder folder{inherited_environment()["TMPDIR"]};
  variables[mps_pipe_variable] = folder.subfolder("pipe");
  variables[mps_log_variable] = folder.subfolder("log");

  const mps_control control{variables};
  // In the foreground, the daemon and its servers write their logs to standard output.
  const auto log = scratch_file::appending_to(variables[mps_log_variable] + "/server.log");
  const child_process daemon{control.daemon_command(), {.output = log.get(), .errors = log.get()}};
  if (!holds_before_timeout([&] { return daemon.ended() || control.answers(); }) ||
      daemon.ended()) {
    throw std::runtime_error("it did not come up: " + printable(trimmed(log.read(400))));
  }
  const std::string line = fmt::format("{}{}\n", mps_ready_prefix, variables[mps_pipe_variable]);
  if (write(STDOUT_FILENO, line.data(), line.size()) > 0) {
    await_launcher_exit(signals);
  }
  take_down(control, daemon);
}

}  // namespace
}  // namespace cotenant::launcher

// NOLINTNEXTLINE(bugprone-exception-escape): the launcher reports a supervisor that aborts
int main() {
  try {
    cotenant::launcher::keep_daemon();
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    fmt::print("{}\n", error.what());
    return EXIT_FAILURE;
  }
}
