#pragma once

#include <deque>
#include <string>

#include "model/support/secrets.hpp"

namespace cotenant::launcher {

/// How each line of a worker's output starts in the log.
inline std::string log_prefix(std::size_t worker) {
  return "[worker " + std::to_string(worker) + "] ";
}

/// Writes one program's lines to standard output, which is the log, with a label and without
/// secrets. It keeps the start and the end of an output that is too long.
class program_log {
 public:
  program_log(std::size_t worker, model::secrets secrets);

  void add_line(const std::string& line);

  /// Writes the lines that were held back.
  void flush();

 private:
  std::string prefix_;
  model::secrets secrets_;
  std::size_t bytes_left_;
  std::deque<std::string> held_back_;
  std::size_t lines_dropped_ = 0;
};

}  // namespace cotenant::launcher
