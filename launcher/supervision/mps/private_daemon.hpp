#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/system/child_process.hpp"
#include "launcher/system/files.hpp"
#include "model/scenario/device_info.hpp"
#include "model/scenario/scenario.hpp"
#include "model/scenario/variables.hpp"

namespace cotenant::launcher {

/// A private MPS daemon, held through its supervisor process. Destroying it waits until all is
/// gone.
class private_mps_daemon {
 public:
  /// The daemon has only these devices, and numbers them from 0. Throws trial_failure.
  private_mps_daemon(const std::filesystem::path& supervisor, environment variables,
                     const std::vector<device_info>& devices);
  private_mps_daemon(const private_mps_daemon&) = delete;
  private_mps_daemon& operator=(const private_mps_daemon&) = delete;
  ~private_mps_daemon();

  /// Makes an environment that of one of its clients.
  void admit(environment& client) const;

  [[nodiscard]] std::string server_log() const;

 private:
  scratch_file answer_;
  ipc::descriptor keep_alive_pipe_;
  std::optional<child_process> supervisor_;
  std::string pipe_directory_;
};

/// Sentences to add to the failure of a trial under MPS. CUDA reports most of the daemon's refusals
/// as "out of memory" or "devices unavailable", so they name the likely cause and quote the server.
/// Empty if the failure does not look like a refusal.
std::string explain_mps_failure(const model::scenario& scenario, const environment& inherited,
                                const std::string& failure, const std::string& server_log);

}  // namespace cotenant::launcher
