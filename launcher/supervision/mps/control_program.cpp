#include "launcher/supervision/mps/control_program.hpp"

#include <algorithm>
#include <charconv>
#include <string_view>

#include <fmt/format.h>

#include "launcher/system/messages.hpp"
#include "launcher/system/process_table.hpp"
#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

void warn_of_unsafe_kill(int pid, std::string_view cause) {
  complain(
      "warning: process {} has to be ended, and the MPS daemon {}. If it has work in flight, "
      "other clients of the same MPS server may fail",
      pid, cause);
}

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
  program_ = find_program("nvidia-cuda-mps-control", variables_).value_or("");
  require(
      !program_.empty(),
      "sharing: MPS needs nvidia-cuda-mps-control, which comes with the driver and is not on the "
      "PATH; allowed without it: processes, threads");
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
  if (!answers()) {
    warn_of_unsafe_kill(ancestor, "does not answer");
    return false;
  }
  auto own = clients();
  std::erase_if(own, [&](int client) { return !descends_from(client, ancestor); });
  for (const int client : own) {
    terminate_client(client);
  }
  return !own.empty();
}

void mps_control::terminate_client(int pid) const {
  for (const int server : servers()) {
    if (std::ranges::count(clients_of(server), pid) == 0) {
      continue;
    }
    // The answer is a CUresult.
    const program_result answer = ask(fmt::format("terminate_client {} {}", server, pid));
    if ((!answer.succeeded || trimmed(answer.output) != "0") && is_running(pid)) {
      warn_of_unsafe_kill(pid, "did not confirm that its work has ended");
    }
  }
}

}  // namespace cotenant::launcher
