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
};

/// Descriptors for a child's standard streams; a negative one is /dev/null.
struct standard_streams {
  int input = -1;
  int output = -1;
  int errors = -1;
};

/// Owns a child in a process group of its own, out of Ctrl-C's reach. Destroying it kills the
/// group.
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

  /// Null while it has run undisturbed. It stays unreaped, so its id cannot pass to a stranger.
  [[nodiscard]] std::optional<state> check() const;

  [[nodiscard]] bool ended() const;
  [[nodiscard]] bool await_end(nanoseconds limit) const;
  void signal_group(int signal) const;

 private:
  int pid_ = 0;
};

/// As execve: it returns only on failure, with errno set.
void replace_this_process(const command& program);

struct program_result {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

/// Runs a program to its end, or kills it at the limit.
program_result run_program(const command& program, std::string_view input, nanoseconds limit);

}  // namespace cotenant::launcher
