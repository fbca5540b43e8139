#include "launcher/supervision/programs/program_start.hpp"

#include <csignal>
#include <cstdio>
#include <stdexcept>

#include <sys/prctl.h>

#include <fmt/format.h>

#include "ipc/system/affinity.hpp"
#include "launcher/system/child_process.hpp"

namespace cotenant::launcher {

namespace {

/// Returns only if the program could not be started.
void become(const workloads::program_launch& launch, const command& program) {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  if (!launch.cpus.empty()) {
    ipc::confine_this_thread(launch.cpus);
  }
  if (launch.folder.empty() || chdir(launch.folder.c_str()) == 0) {
    replace_this_process(program);
  }
}

}  // namespace

int start_program(const workloads::program_launch& launch, int output, int parent_death_signal) {
  command program{.arguments = launch.arguments, .variables = launch.variables};
  const auto found = find_program(program.arguments.front(), program.variables);
  if (!found) {
    throw std::runtime_error(in_quotes(program.arguments.front()) +
                             " is not a program that can be run");
  }
  program.arguments.front() = absolute(*found);
  if (!launch.folder.empty()) {
    std::error_code error;
    std::filesystem::create_directories(launch.folder, error);
    if (error) {
      throw std::runtime_error(fmt::format("cannot create the folder {}: {}",
                                           in_quotes(launch.folder), error.message()));
    }
    program.variables["PWD"] = std::filesystem::canonical(launch.folder);
  }
  const int pid = ipc::checked(fork(), "cannot start the program");
  if (pid != 0) {
    return pid;
  }
  setpgid(0, 0);  // a script that signals its own group must not hit the supervisor
  prctl(PR_SET_PDEATHSIG, parent_death_signal);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  try {
    become(launch, program);
    perror(program.arguments.front().c_str());
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  _exit(127);
}

}  // namespace cotenant::launcher
