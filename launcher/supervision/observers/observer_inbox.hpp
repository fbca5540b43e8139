#pragma once

#include <map>
#include <string>
#include <vector>

#include "ipc/control.hpp"
#include "ipc/observer_messages.hpp"
#include "launcher/system/files.hpp"

namespace cotenant::launcher {

/// The launcher's end of the file that the observers of one start write to.
class observer_inbox {
 public:
  /// The path by which the workers' processes reach the file.
  [[nodiscard]] std::string path() const { return file_.path(); }

  /// Reads what has arrived. Throws trial_failure if it is damaged.
  void receive();

  /// The first slot of each process that has initialised CUDA, by process id: of those that are
  /// still there, and of those that have ended or have become another program.
  [[nodiscard]] std::map<int, std::size_t> still_attached() const { return attached(true); }
  [[nodiscard]] std::map<int, std::size_t> ended() const { return attached(false); }
  [[nodiscard]] bool has_attached(std::size_t worker) const;

  /// The attached processes that are still there and have not answered a request.
  [[nodiscard]] std::vector<int> silent_on(ipc::observer_request request) const;

  /// The answers to a request. Each process that is silent gets one that says so.
  std::vector<ipc::observer_message> take_answers(ipc::observer_request request);

  /// What processes have said as they exited, since the last call.
  std::vector<ipc::observer_message> take_partings() { return std::exchange(partings_, {}); }

 private:
  [[nodiscard]] bool is_held_by(int pid) const;
  [[nodiscard]] std::map<int, std::size_t> attached(bool alive) const;

  scratch_file file_;
  std::string unread_;
  std::map<int, std::size_t> attached_;
  std::vector<ipc::observer_message> answers_;
  std::vector<ipc::observer_message> partings_;
};

}  // namespace cotenant::launcher
