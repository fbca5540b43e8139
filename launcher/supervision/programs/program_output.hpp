#pragma once

#include <functional>

#include "ipc/system/descriptor.hpp"

namespace cotenant::launcher {

/// The channel that a program prints to, read as lines of plain text. A carriage return ends a line
/// too, as it does in a progress bar.
class program_output {
 public:
  using line_reader = std::function<void(const std::string& line)>;

  explicit program_output(line_reader reader) : reader_(std::move(reader)) {}

  /// Until this is called, there is nothing to read. A terminal makes programs print each line at
  /// once. Throws std::system_error.
  void open(bool as_terminal);

  [[nodiscard]] int write_end() const { return write_end_.get(); }
  [[nodiscard]] int read_end() const { return read_end_.get(); }

  /// Passes on the lines of one read, without waiting. False if there was nothing to read.
  bool read_some();

  /// Passes on what has been written so far, with a last line that has no end.
  void read_rest();

 private:
  void end_line();

  line_reader reader_;
  ipc::descriptor read_end_;
  ipc::descriptor write_end_;
  std::string partial_;
};

}  // namespace cotenant::launcher
