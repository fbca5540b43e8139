#pragma once

#include <deque>
#include <string>

#include "ipc/system/descriptor.hpp"

namespace cotenant::launcher {

/// How each line of a worker's output starts in the log.
inline std::string log_prefix(std::size_t worker) {
  return "[worker " + std::to_string(worker) + "] ";
}

/// Copies one program's output to standard output, which is the log, a labelled line at a time. It
/// keeps the start and the end of an output that is too long.
class program_log {
 public:
  explicit program_log(std::size_t worker);

  /// The descriptor that the program is to write to.
  [[nodiscard]] int input() const { return write_end_.get(); }
  /// Copies what has been written, waiting a moment for some.
  void copy_available();
  /// Copies the rest, and what was held back.
  void finish();

 private:
  bool read_some(int wait_ms);
  void add_line(const std::string& line);

  std::string prefix_;
  ipc::descriptor read_end_;
  ipc::descriptor write_end_;
  std::string partial_;  ///< A line that has not ended yet.
  std::size_t bytes_left_;
  std::deque<std::string> held_back_;
  std::size_t lines_dropped_ = 0;
};

}  // namespace cotenant::launcher
