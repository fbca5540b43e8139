#include "launcher/procedures/progress.hpp"

#include <cmath>
#include <iostream>

#include <sys/ioctl.h>
#include <unistd.h>

#include <fmt/format.h>

#include "launcher/system/messages.hpp"
#include "model/support/quantities.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {

std::string rough_time_text(nanoseconds time) {
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(time).count();
  if (seconds < 90) {
    return fmt::format("{} s", seconds);
  }
  return seconds < 5400 ? fmt::format("{} min {} s", seconds / 60, seconds % 60)
                        : fmt::format("{} h {} min", seconds / 3600, seconds % 3600 / 60);
}

progress::progress(std::string noun, std::size_t steps, nanoseconds expected, bool quiet)
    : noun_(std::move(noun)),
      steps_(steps),
      expected_(expected),
      quiet_(quiet),
      on_terminal_(isatty(STDERR_FILENO) != 0) {}

progress::~progress() { clear(); }

void progress::clear() const {
  if (on_terminal_ && !quiet_) {
    std::cerr << "\r\033[K";
  }
}

void progress::remark(const std::string& line) const {
  clear();
  print_message(line);
}

void progress::begin_step(const std::string& label, nanoseconds expected) {
  const double pace =
      begun_ == 0 ? 1 : to_seconds(ipc::now() - started_) / to_seconds(expected_so_far_);
  const nanoseconds left = from_seconds(to_seconds(expected_ - expected_so_far_) * pace);
  const double done = to_seconds(expected_so_far_) / to_seconds(expected_);
  expected_so_far_ += expected;
  ++begun_;
  if (quiet_) {
    return;
  }
  const std::string line = fmt::format("{} {}/{}, about {} left{}{}", noun_, begun_, steps_,
                                       rough_time_text(left), label.empty() ? "" : ": ", label);
  if (!on_terminal_) {
    print_message(line);
    return;
  }
  constexpr std::size_t bar_width = 20;
  winsize terminal{};
  const std::size_t columns =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 0 ? terminal.ws_col
                                                                              : 80;
  const std::string bar = fmt::format(
      "[{:<{}}] {}", std::string(static_cast<std::size_t>(std::lround(done * bar_width)), '#'),
      bar_width, line);
  clear();
  std::cerr << printable(bar.substr(0, columns - 1));
}

}  // namespace cotenant::launcher
