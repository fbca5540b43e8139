#include <algorithm>
#include <csignal>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launcher/system/polling.hpp"
#include "launcher/system/process_table.hpp"

namespace cotenant::launcher {

orphan_reaper::orphan_reaper() : earlier_children_(children_of(getpid())) {
  prctl(PR_GET_CHILD_SUBREAPER, &was_reaper_);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a wrong format string could throw
orphan_reaper::~orphan_reaper() {
  // Each generation is inherited when the one before it dies.
  holds_within(std::chrono::seconds{10}, std::chrono::milliseconds{1}, [&] {
    const std::vector<int> orphans = new_children();
    for (const int pid : orphans) {
      kill(pid, SIGKILL);
      waitpid(pid, nullptr, WNOHANG);
    }
    return orphans.empty();
  });
  prctl(PR_SET_CHILD_SUBREAPER, was_reaper_);
}

std::vector<int> orphan_reaper::new_children() const {
  std::vector<int> children = children_of(getpid());
  std::erase_if(children, [&](int pid) { return std::ranges::count(earlier_children_, pid) != 0; });
  return children;
}

}  // namespace cotenant::launcher
