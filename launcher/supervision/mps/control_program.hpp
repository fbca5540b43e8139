#pragma once

#include <filesystem>
#include <vector>

#include "launcher/system/child_process.hpp"

namespace cotenant::launcher {

/// The supervisor's first line of output starts with this, and goes on with the pipe directory.
constexpr std::string_view mps_ready_prefix = "ready ";

/// nvidia-cuda-mps-control, talking to the daemon that an environment leads to.
class mps_control {
 public:
  /// Throws input_error if the program is not on the PATH.
  explicit mps_control(environment variables);

  [[nodiscard]] command daemon_command() const { return {{program_, "-f"}, variables_}; }
  [[nodiscard]] bool answers() const { return ask("get_server_list").succeeded; }
  [[nodiscard]] std::vector<int> servers() const;
  [[nodiscard]] std::vector<int> clients() const;

  /// Ends a client's work on the GPU, and warns if the daemon does not confirm that. Killing a
  /// client without this can corrupt the server.
  void terminate_client(int pid) const;

  /// The same for every client at or under a process. False if there was none.
  [[nodiscard]] bool terminate_clients_under(int ancestor) const;

  void quit() const { static_cast<void>(ask("quit")); }

 private:
  [[nodiscard]] program_result ask(const std::string& request) const;
  [[nodiscard]] std::vector<int> clients_of(int server) const;

  environment variables_;
  std::filesystem::path program_;
};

}  // namespace cotenant::launcher
