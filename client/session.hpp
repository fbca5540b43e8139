#pragma once

#include <map>
#include <optional>
#include <string>
#include <thread>

#include "ipc/meter.hpp"
#include "ipc/segment.hpp"

namespace cotenant {

/// A user's program's part in a trial. Without a launcher it conducts a short one of its own.
class client_session {
 public:
  client_session();

  /// False once the run is over.
  bool next();

  [[nodiscard]] int rank() const { return order_.workers.at(worker_).rank; }

  /// Null if there is none.
  [[nodiscard]] const char* setting(const std::string& name) const;

 private:
  void check_caller();
  [[noreturn]] void refuse(const std::string& cause) const;
  void conduct_alone();
  void finish();

  bool alone_;
  segment shared_;
  std::size_t worker_;
  job order_;
  slot own_;
  meter meter_;
  std::map<std::string, std::string> settings_;
  std::optional<query_times> current_;
  bool over_ = false;
  std::atomic<std::thread::id> caller_;
  int forks_at_joining_;
};

}  // namespace cotenant
