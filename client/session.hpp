#pragma once

#include <map>
#include <optional>
#include <string>
#include <thread>

#include "ipc/meter.hpp"
#include "ipc/segment.hpp"

namespace cotenant::client {

/// A user's program's part in a trial. Without a launcher it runs a short trial by itself.
class client_session {
 public:
  client_session();

  /// False once the run is over.
  bool next();

  [[nodiscard]] int rank() const { return contract_.rank; }

  /// Null if there is none.
  [[nodiscard]] const char* setting(const std::string& name) const;

 private:
  void check_caller();
  [[noreturn]] void refuse(const std::string& cause) const;
  void drive_own_window();
  void finish();

  bool alone_;
  ipc::segment segment_;
  std::size_t worker_;
  ipc::contract contract_;
  ipc::slot slot_;
  ipc::meter meter_;

  std::optional<ipc::query_times> current_;
  bool over_ = false;
  std::atomic<std::thread::id> caller_;
  int forks_at_joining_;
};

}  // namespace cotenant::client
