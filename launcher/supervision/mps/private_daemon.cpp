#include "launcher/supervision/mps/private_daemon.hpp"

#include <array>

#include <fcntl.h>

#include "launcher/endings.hpp"
#include "launcher/supervision/mps/control_program.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {

namespace {

// Version 3 has other control commands.
constexpr const char* spoken_protocol = "2";

}  // namespace

private_mps_daemon::private_mps_daemon(const std::filesystem::path& supervisor,
                                       environment variables,
                                       const std::vector<device_info>& devices) {
  std::vector<std::string> uuids;
  uuids.reserve(devices.size());
  for (const device_info& each : devices) {
    uuids.push_back(each.uuid.value_or(std::to_string(each.index)));
  }
  variables[cuda_visibility_variable] = joined(uuids, ",");
  variables[mps_protocol_variable] = spoken_protocol;

  std::array<int, 2> ends{};
  ipc::checked(pipe2(ends.data(), O_CLOEXEC), "cannot open a pipe to the MPS supervisor");
  const ipc::descriptor supervisor_end{ends[0]};
  keep_alive_pipe_ = ipc::descriptor{ends[1]};
  supervisor_.emplace(command{{supervisor}, std::move(variables)},
                      standard_streams{.input = supervisor_end.get(), .output = answer_.get()});

  // The supervisor bounds its own waiting.
  while (!answer_.read().starts_with(mps_ready_prefix) &&
         !supervisor_->await_end(std::chrono::milliseconds{5})) {
  }
  const std::string answer{trimmed(answer_.read())};
  if (!answer.starts_with(mps_ready_prefix)) {
    throw trial_failure("cannot start a private MPS daemon: " + answer);
  }
  pipe_directory_ = answer.substr(mps_ready_prefix.size());
}

private_mps_daemon::~private_mps_daemon() {
  keep_alive_pipe_ = {};
  if (supervisor_) {
    static_cast<void>(supervisor_->await_end(std::chrono::minutes{5}));
  }
}

void private_mps_daemon::admit(environment& client) const {
  client[mps_pipe_variable] = pipe_directory_;
  client[mps_protocol_variable] = spoken_protocol;
  // The daemon has applied the inherited list of devices, so the client must not apply it again. A
  // list that was set for this client is kept.
  if (client[cuda_visibility_variable] == inherited_environment()[cuda_visibility_variable]) {
    client.erase(cuda_visibility_variable);
  }
}

std::string private_mps_daemon::server_log() const {
  return read_small_file(std::filesystem::path{pipe_directory_}.parent_path() / "log/server.log")
      .value_or("");
}

}  // namespace cotenant::launcher
