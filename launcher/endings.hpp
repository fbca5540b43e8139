#pragma once

#include <csignal>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "ipc/system/signals.hpp"

// The ways in which a command can end, other than input_error.
namespace cotenant::launcher {

enum exit_status : std::uint8_t {
  exit_done = 0,
  exit_failed = 1,
  exit_bad_input = 2,
  exit_gate_missed = 3,
  exit_undecided = 4,
  exit_signal_base = 128,
};

/// The status of a verdict, which is null if it is undecided.
constexpr exit_status status_for(std::optional<bool> passed) {
  if (!passed) {
    return exit_undecided;
  }
  return *passed ? exit_done : exit_gate_missed;
}

/// The status of two verdicts together. A miss is worse than an undecided one.
constexpr exit_status worse_of(exit_status one, exit_status other) {
  return one == exit_done || other == exit_gate_missed ? other : one;
}

/// The failure of one trial. Other trials can still run.
class trial_failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  /// `output` is the last lines that a program printed. The message quotes only the final one.
  trial_failure(const std::string& cause, const std::vector<std::string>& output)
      : std::runtime_error(output.empty() ? cause : cause + ". Its output ends: " + output.back()),
        lines_(std::make_shared<std::vector<std::string>>(output)) {
    lines_->insert(lines_->begin(), cause);
  }

  /// The cause, and then that output.
  [[nodiscard]] std::vector<std::string> lines() const {
    return lines_ ? *lines_ : std::vector<std::string>{what()};
  }

 private:
  std::shared_ptr<std::vector<std::string>> lines_;  ///< Shared, so that copying cannot throw.
};

/// The user pressed Ctrl-Z. See again_after_suspension.
class suspended : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "suspended"; }
};

/// The user asked to stop. It is not a runtime_error, so that handlers of failures let it pass.
class interrupted : public std::exception {
 public:
  explicit interrupted(int signal) : signal_(signal) {}
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
  [[nodiscard]] int signal() const { return signal_; }

 private:
  int signal_;
};

/// Throws for a signal that ends or suspends what is running.
inline void throw_for(std::optional<int> signal) {
  if (signal == SIGTSTP) {
    throw suspended{};
  }
  if (signal && signal != SIGCHLD) {
    throw interrupted(*signal);
  }
}

/// Workers must not load the device while the launcher is stopped. So Ctrl-Z unwinds `attempt`,
/// which ends them, and only then stops this process. Once continued, it starts the attempt again.
template <class Attempt>
auto again_after_suspension(const Attempt& attempt) {
  while (true) {
    try {
      return attempt();
    } catch (const suspended&) {
      static_cast<void>(std::raise(SIGSTOP));
    }
  }
}

}  // namespace cotenant::launcher
