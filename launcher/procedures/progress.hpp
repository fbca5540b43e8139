#pragma once

#include <cstddef>
#include <string>

#include "ipc/system/clock.hpp"

namespace cotenant::launcher {

/// "40 s", "3 min 20 s", "2 h 5 min".
std::string rough_time_text(nanoseconds time);

/// A bar with the time left on a terminal, and plain lines elsewhere.
class progress {
 public:
  /// `expected` is the guess for all the steps; the pace so far corrects it.
  progress(std::string noun, std::size_t steps, nanoseconds expected, bool quiet);
  progress(const progress&) = delete;
  progress& operator=(const progress&) = delete;
  ~progress();

  void begin_step(const std::string& label, nanoseconds expected);

  /// A line that stays above the bar.
  void remark(const std::string& line) const;

 private:
  void clear() const;

  std::string noun_;
  std::size_t steps_;
  std::size_t begun_ = 0;
  nanoseconds expected_;
  nanoseconds expected_so_far_{};
  ipc::instant started_ = ipc::now();
  bool quiet_;
  bool on_terminal_;
};

}  // namespace cotenant::launcher
