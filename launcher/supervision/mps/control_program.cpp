#include "launcher/supervision/mps/control_program.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "launcher/system/process_table.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

/// Only lines that are wholly a process id: the others are messages.
std::vector<int> pids_in(const program_result& answer) {
  std::vector<int> pids;
  for (const auto& line : split(answer.output, '\n')) {
    int pid = 0;
    if (std::from_chars(line.data(), line.data() + line.size(), pid).ptr ==
            line.data() + line.size() &&
        pid > 1) {
      pids.push_back(pid);
    }
  }
  return pids;
}

}  // namespace

mps_control::mps_control(environment variables) : variables_(std::move(variables)) {
  const auto found = find_program("nvidia-cuda-mps-control", variables_);
  if (!found) {
    throw input_error(
        "sharing: MPS needs nvidia-cuda-mps-control, which comes with the driver and is not on the "
        "PATH; allowed without it: processes, threads");
  }
  program_ = *found;
}

program_result mps_control::ask(const std::string& request) const {
  return run_program({{program_}, variables_}, request + '\n', std::chrono::seconds{15});
}

std::vector<int> mps_control::servers() const { return pids_in(ask("get_server_list")); }

std::vector<int> mps_control::clients_of(int server) const {
  return pids_in(ask(fmt::format("get_client_list {}", server)));
}

std::vector<int> mps_control::clients() const {
  std::vector<int> all;
  for (const int server : servers()) {
    std::ranges::copy(clients_of(server), std::back_inserter(all));
  }
  return all;
}

bool mps_control::terminate_clients_under(int ancestor) const {
  auto own = clients();
  std::erase_if(own, [&](int client) { return !descends_from(client, ancestor); });
  for (const int client : own) {
    terminate_client(client);
  }
  return !own.empty();
}

void mps_control::terminate_client(int pid) const {
  for (const int server : servers()) {
    if (std::ranges::count(clients_of(server), pid) != 0) {
      static_cast<void>(ask(fmt::format("terminate_client {} {}", server, pid)));
    }
  }
}

}  // namespace cotenant::launcher
