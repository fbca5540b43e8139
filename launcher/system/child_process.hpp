#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/system/environment.hpp"
#include "model/support/quantities.hpp"

namespace cotenant::launcher {

/// A program to start. Its arguments never pass through a shell.
struct command {
  std::vector<std::string> arguments;  ///< The first is the program's path.
  environment variables;
  std::string folder;           ///< Empty for this process's.
  std::vector<int> cpus;        ///< Empty for all of this process's.
  int parent_death_signal = 0;  ///< Sent to it if this process dies, unless it is 0.
};

/// Descriptors for a child's standard streams; a negative one is /dev/null.
struct standard_streams {
  int input = -1;
  int output = -1;
  int errors = -1;
};

/// Starts a child in a process group of its own, out of Ctrl-C's reach, and returns its id. Throws
/// std::system_error.
int spawn(const command& program, const standard_streams& streams);

/// Owns a spawned child. Destroying it kills its group.
class child_process {
 public:
  struct state {
    bool ended = false;
    bool succeeded = false;
    std::string description;  ///< "was killed by SIGSEGV".
  };

  child_process(const command& program, const standard_streams& streams);
  child_process(const child_process&) = delete;
  child_process& operator=(const child_process&) = delete;
  ~child_process();

  [[nodiscard]] int pid() const { return pid_; }

  /// Null while the child is running and was never stopped. An ended child is not reaped here, so
  /// its id cannot be reused.
  [[nodiscard]] std::optional<state> check() const;

  [[nodiscard]] bool ended() const;
  [[nodiscard]] bool await_end(nanoseconds limit) const;
  void signal_group(int signal) const;

 private:
  int pid_ = 0;
};

struct program_result {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

/// Runs a program to its end, or kills it at the limit.
program_result run_program(const command& program, std::string_view input, nanoseconds limit);

}  // namespace cotenant::launcher
