#include "launcher/supervision/mps/private_daemon.hpp"

#include <array>

#include <fcntl.h>

#include "launcher/endings.hpp"
#include "launcher/supervision/mps/mps_supervisor.hpp"
#include "model/scenario/variables.hpp"
#include "model/support/text.hpp"

namespace cotenant {

private_mps_daemon::private_mps_daemon(const std::filesystem::path& keeper, environment variables,
                                       const std::vector<device_info>& devices) {
  std::vector<std::string> uuids;
  uuids.reserve(devices.size());
  for (const device_info& each : devices) {
    uuids.push_back(each.uuid.value_or(std::to_string(each.index)));
  }
  variables[cuda_visibility_variable] = joined(uuids, ",");

  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot open a pipe to the MPS keeper");
  const descriptor keepers_end{ends[0]};
  lifeline_ = descriptor{ends[1]};
  keeper_.emplace(command{{keeper}, std::move(variables)},
                  standard_streams{.input = keepers_end.get(), .output = answer_.get()});

  // The keeper bounds its own waiting.
  while (!answer_.read().starts_with(keeper_ready) &&
         !keeper_->await_end(std::chrono::milliseconds{5})) {
  }
  const std::string answer{trimmed(answer_.read())};
  if (!answer.starts_with(keeper_ready)) {
    throw trial_failure("cannot start a private MPS daemon: " + answer);
  }
  pipe_directory_ = answer.substr(keeper_ready.size());
}

private_mps_daemon::~private_mps_daemon() {
  lifeline_ = {};
  if (keeper_) {
    static_cast<void>(keeper_->await_end(std::chrono::minutes{5}));
  }
}

void private_mps_daemon::admit(environment& client) const {
  client[mps_pipe_variable] = pipe_directory_;
  client.erase(cuda_visibility_variable);  // the daemon has applied it already
}

}  // namespace cotenant
