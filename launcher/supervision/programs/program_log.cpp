#include "launcher/supervision/programs/program_log.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

namespace cotenant::launcher {

namespace {

constexpr std::size_t first_bytes_kept = 256 << 10;
constexpr std::size_t last_lines_kept = 50;
constexpr std::size_t longest_line = 2000;
// Once a long sweep has filled the log this far, only the end of each output is added.
constexpr off_t full_log_bytes = 64 << 20;

/// A log that cannot be written is no reason to stop the program.
void write_to_log(const std::string& text) {
  [[maybe_unused]] const auto written = write(STDOUT_FILENO, text.data(), text.size());
}

std::size_t bytes_allowed() {
  struct stat status{};
  return fstat(STDOUT_FILENO, &status) == 0 && status.st_size > full_log_bytes ? 0
                                                                               : first_bytes_kept;
}

}  // namespace

program_log::program_log(std::size_t worker)
    : prefix_(log_prefix(worker)), bytes_left_(bytes_allowed()) {
  std::array<int, 2> ends{};
  ipc::checked(pipe2(ends.data(), O_CLOEXEC), "cannot open a pipe for the program's output");
  read_end_ = ipc::descriptor{ends[0]};
  write_end_ = ipc::descriptor{ends[1]};
}

void program_log::add_line(const std::string& line) {
  std::string labelled = prefix_ + line + '\n';
  if (labelled.size() <= bytes_left_) {
    bytes_left_ -= labelled.size();
    write_to_log(labelled);
    return;
  }
  bytes_left_ = 0;
  held_back_.push_back(std::move(labelled));
  if (held_back_.size() > last_lines_kept) {
    held_back_.pop_front();
    ++lines_dropped_;
  }
}

bool program_log::read_some(int wait_ms) {
  pollfd output{.fd = read_end_.get(), .events = POLLIN};
  std::array<char, 1 << 16> bytes;  // NOLINT(*-member-init): read fills it
  const auto got = poll(&output, 1, wait_ms) > 0 ? read(output.fd, bytes.data(), bytes.size()) : 0;
  for (const char c : std::span{bytes}.first(static_cast<std::size_t>(std::max<ssize_t>(got, 0)))) {
    if (c != '\n') {
      partial_ += c;
    }
    if (c == '\n' || partial_.size() == longest_line) {
      add_line(std::exchange(partial_, ""));
    }
  }
  return got > 0;
}

void program_log::copy_available() { read_some(20); }

void program_log::finish() {
  // Bounded, because the program's children may still be writing.
  for (int reads = 0; reads < 32 && read_some(0); ++reads) {
  }
  if (!partial_.empty()) {
    add_line(std::exchange(partial_, ""));
  }
  if (lines_dropped_ > 0) {
    write_to_log(prefix_ + "[" + std::to_string(std::exchange(lines_dropped_, 0)) +
                 " lines are left out]\n");
  }
  for (const std::string& line : std::exchange(held_back_, {})) {
    write_to_log(line);
  }
}

}  // namespace cotenant::launcher
