#include "launcher/supervision/programs/program_output.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <fcntl.h>
#include <pty.h>
#include <termios.h>
#include <unistd.h>

namespace cotenant::launcher {

namespace {

constexpr std::size_t longest_line = 2000;

/// Without the sequences, from ESC [ to a letter, that set colours and move the cursor.
std::string without_escapes(std::string line) {
  for (auto start = line.find("\033["); start != std::string::npos;
       start = line.find("\033[", start)) {
    const auto last = line.find_first_not_of("0123456789;:?", start + 2);
    line.erase(start, last == std::string::npos ? last : last + 1 - start);
  }
  return line;
}

}  // namespace

void program_output::open(bool as_terminal) {
  std::array<int, 2> ends{};
  termios raw{};
  cfmakeraw(&raw);
  const winsize wide{.ws_row = 50, .ws_col = 200};  // or progress bars would cut their figures off
  ipc::checked(
      as_terminal ? openpty(ends.data(), &ends[1], nullptr, &raw, &wide) : pipe(ends.data()),
      "cannot open a channel for the program's output");
  read_end_ = ipc::descriptor{ends[0]};
  write_end_ = ipc::descriptor{ends[1]};
  for (const int end : ends) {
    fcntl(end, F_SETFD, FD_CLOEXEC);
  }
  fcntl(read_end(), F_SETFL, O_NONBLOCK);
}

void program_output::end_line() {
  if (const std::string line = without_escapes(std::exchange(partial_, "")); !line.empty()) {
    reader_(line);
  }
}

bool program_output::read_some() {
  std::array<char, 1 << 16> bytes;  // NOLINT(*-member-init): read fills it
  const auto got = read(read_end(), bytes.data(), bytes.size());
  for (const char c : std::span{bytes}.first(static_cast<std::size_t>(std::max<ssize_t>(got, 0)))) {
    const bool ends_line = c == '\n' || c == '\r';
    if (!ends_line) {
      partial_ += c;
    }
    // A line that is too long is cut between words if possible, so that no number is.
    if (ends_line || partial_.size() >= (c == ' ' ? longest_line : 2 * longest_line)) {
      end_line();
    }
  }
  return got > 0;
}

void program_output::read_rest() {
  // Bounded, because the program's children may still be writing.
  for (int reads = 0; reads < 64 && read_some(); ++reads) {
  }
  end_line();
}

}  // namespace cotenant::launcher
