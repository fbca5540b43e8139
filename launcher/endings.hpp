#pragma once

#include <cstdint>
#include <stdexcept>

#include "ipc/system/signals.hpp"

// The ways in which a command can end, other than input_error.
namespace cotenant::launcher {

enum exit_status : std::uint8_t {
  exit_done = 0,
  exit_failed = 1,
  exit_bad_input = 2,
  exit_gate_missed = 3,
  exit_signal_base = 128,
};

/// One trial is lost; others can still run.
class trial_failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The user asked to stop. Deliberately no runtime_error, which code that tries things catches.
class interrupted : public std::exception {
 public:
  explicit interrupted(int signal) : signal_(signal) {}
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
  [[nodiscard]] int signal() const { return signal_; }

 private:
  int signal_;
};

}  // namespace cotenant::launcher
