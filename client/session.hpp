#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "ipc/meter.hpp"
#include "ipc/segment.hpp"

namespace cotenant::client {

/// The part that a user's program takes in a trial. Without a launcher it runs a short trial by
/// itself.
class client_session {
 public:
  client_session();

  /// Ends the current query and waits for the next. False once the run is over.
  bool next();

  [[nodiscard]] int rank() const { return contract_.rank; }

  /// A setting's text. Null if there is no such setting.
  [[nodiscard]] const char* setting(const std::string& name);

  /// The current query's cell in a column of the trace. Null if there is none.
  [[nodiscard]] const char* field(const std::string& name);

 private:
  void check_caller(const char* cause);
  [[noreturn]] void refuse(const std::string& cause) const;
  void drive_own_window();
  bool begin_measured_query();
  bool begin_next_round();
  void print_own_figures() const;

  bool alone_;
  ipc::segment segment_;
  std::size_t worker_;
  ipc::contract contract_;
  ipc::slot slot_;
  ipc::meter meter_;
  std::mutex settings_guard_;      ///< Any thread may ask for a setting.
  std::set<std::string> asked_;    ///< Names of the settings that the program has asked for.
  std::set<std::string> answers_;  ///< Their texts, which have to outlive the contract.

  std::optional<ipc::query_times> current_;
  std::uint64_t begun_ = 0;  ///< Queries begun in this round.
  bool stopped_ = false;     ///< The load of this round has ended.
  bool over_ = false;
  std::atomic<std::thread::id> caller_;
  int forks_at_joining_;
};

}  // namespace cotenant::client
