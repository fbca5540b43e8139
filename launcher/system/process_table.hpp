#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/scenario/variables.hpp"
#include "model/support/quantities.hpp"

namespace cotenant::launcher {

std::vector<int> all_processes();

std::vector<int> children_of(int pid);

/// Its children, their children, and so on.
std::vector<int> descendants_of(int pid);

/// 0 for the first process, and for one that has gone.
int parent_of(int pid);

/// True for the process itself too.
bool descends_from(int process, int ancestor);

/// False in a container, whose numbers for processes are not those that a GPU's driver may give.
bool pids_are_the_hosts(const std::filesystem::path& root = "/");

/// Whether a signal such as SIGSTOP has stopped it.
bool is_stopped(int pid);

/// Whether a process exists and is not a zombie.
bool is_running(int pid);

/// The CPU time of a process, and of the children that it has waited for.
nanoseconds cpu_time_of(int pid);

/// The first 15 bytes of its program's name. Empty if it cannot be seen.
std::string program_name_of(int pid);

bool is_mps_server(int pid);

/// The variables that it was started with. Null for another user's process.
std::optional<environment> environment_of(int pid);

std::int64_t resident_bytes_of(int pid);

/// The number of CPUs that it may run on.
std::optional<int> cpu_count_of(int pid);

enum class signal_handling : std::uint8_t { by_default, ignored, caught };
signal_handling handling_of(int pid, int signal);

/// While it lives, this process inherits whatever its descendants leave behind, whatever their
/// session. Destroying it kills those.
class orphan_reaper {
 public:
  orphan_reaper();
  orphan_reaper(const orphan_reaper&) = delete;
  orphan_reaper& operator=(const orphan_reaper&) = delete;
  ~orphan_reaper();

  /// The children that this process did not have when the reaper was made.
  [[nodiscard]] std::vector<int> new_children() const;

 private:
  std::vector<int> earlier_children_;
  int was_reaper_ = 0;
};

}  // namespace cotenant::launcher
