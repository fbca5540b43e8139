#pragma once

// The observers in this user's programs, as `launcher watch` reaches them. Any of them may be slow,
// stopped or gone, so every exchange has a deadline.

#include <optional>
#include <string>
#include <vector>

#include "ipc/observer_messages.hpp"
#include "ipc/system/local_socket.hpp"
#include "model/scenario/device_info.hpp"

namespace cotenant::launcher {

struct live_observer {
  std::string socket;
  int pid = 0;
  ipc::observer_message description;

  /// The process's own number for a device. Null if it does not see it.
  [[nodiscard]] std::optional<std::size_t> ordinal_of(const device_info& device) const;
};

/// Those that answer, from this PID namespace or one within it.
std::vector<live_observer> find_observers();

/// While it lives, these observers record.
class running_burst {
 public:
  explicit running_burst(const std::vector<live_observer>& observers);

  /// Ends it. Each observer's answer has its records, or else a problem.
  std::vector<ipc::observer_message> collect();

  [[nodiscard]] ipc::instant asked() const { return asked_; }
  [[nodiscard]] ipc::instant all_record() const { return all_record_; }

 private:
  ipc::instant asked_ = ipc::now();
  ipc::instant all_record_;
  std::vector<std::optional<ipc::local_connection>> connections_;
  std::vector<ipc::observer_message> answers_;
};

}  // namespace cotenant::launcher
