#pragma once

// The run half of a workload that takes a command is its driver. The build links each driver into a
// supervisor of its own, which stands between the launcher and the user's program:
//
//     launcher --- segment --- supervisor (driver) --- output, signals, requests --- program

#include <functional>

#include "ipc/contract.hpp"
#include "ipc/control.hpp"
#include "ipc/segment.hpp"
#include "model/scenario/job.hpp"
#include "model/scenario/variables.hpp"
#include "model/support/immovable.hpp"
#include "model/support/secrets.hpp"

namespace cotenant::workloads {

/// The free loopback port that the launcher has found for a worker.
constexpr const char* port_variable = "COTENANT_PORT";

/// How long a program that is told to stop has to leave.
constexpr std::chrono::seconds program_drain_limit{10};

struct program_launch {
  std::vector<std::string> arguments;
  environment variables;
  std::string folder;     ///< Created if it is missing. Empty for the launcher's.
  std::vector<int> cpus;  ///< Empty for all.
  /// Its output is a terminal, because to a pipe most programs write their lines only in batches.
  bool needs_prompt_lines = false;
};

struct program_ending {
  bool succeeded = false;
  std::string description;  ///< "exited with status 1".
  ipc::instant time;
};

/// The user's program, and every process that it starts.
class supervised_program : public immovable {
 public:
  /// Throws std::runtime_error if it cannot be started.
  virtual void start(const program_launch& launch) = 0;
  /// Waits at most this long for output or an exit, and deals with them. It abandons the trial if
  /// the supervisor is told to stop or the launcher has died.
  virtual void attend(nanoseconds limit) = 0;
  /// Descriptors that are readable when `attend` has something to do.
  [[nodiscard]] virtual std::vector<int> descriptors() const = 0;
  /// Sends SIGINT, gives it time to leave, and then ends what is left. Under MPS, work in flight is
  /// ended through the daemon first.
  virtual void stop() = 0;

  /// How the process that was started has ended. Null while it runs.
  [[nodiscard]] virtual const std::optional<program_ending>& ending() const = 0;
  [[nodiscard]] virtual bool has_processes() const = 0;
  /// The CPU time of all its processes so far.
  [[nodiscard]] virtual nanoseconds cpu_time() const = 0;
  /// A TCP port on which one of its processes listens.
  [[nodiscard]] virtual std::optional<int> listening_port() const = 0;

  /// Told of each line of its output, without colours. May be null.
  std::function<void(const std::string& line)> on_line;
};

struct driver_site {
  supervised_program& program;
  const ipc::segment& segment;
  const model::job& job;
  std::size_t worker;
  model::settings settings;
  ipc::contract contract;  ///< The first round's contract.
  environment variables;
  model::secrets secrets;  ///< `settings` and `variables` have their values already.

  [[nodiscard]] ipc::slot slot() const { return segment.slot_of(worker); }
  [[nodiscard]] bool abandoned() const {
    return segment.controls().current() == ipc::directive::abandon;
  }
};

/// Takes one worker through its trial. Each driver defines it. What it throws fails the trial, and
/// an unmodified program is stopped afterwards.
void drive(const driver_site& site);

}  // namespace cotenant::workloads
