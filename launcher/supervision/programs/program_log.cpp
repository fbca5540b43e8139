#include "launcher/supervision/programs/program_log.hpp"

#include <utility>

#include <sys/stat.h>
#include <unistd.h>

namespace cotenant::launcher {

namespace {

constexpr std::size_t first_bytes_kept = 256 << 10;
constexpr std::size_t last_lines_kept = 50;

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

program_log::program_log(std::size_t worker, model::secrets secrets)
    : prefix_(log_prefix(worker)), secrets_(std::move(secrets)), bytes_left_(bytes_allowed()) {}

void program_log::add_line(const std::string& line) {
  std::string labelled = prefix_ + secrets_.blanked(line) + '\n';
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

void program_log::flush() {
  if (lines_dropped_ > 0) {
    write_to_log(prefix_ + "[" + std::to_string(std::exchange(lines_dropped_, 0)) +
                 " lines are left out]\n");
  }
  for (const std::string& line : std::exchange(held_back_, {})) {
    write_to_log(line);
  }
}

}  // namespace cotenant::launcher
