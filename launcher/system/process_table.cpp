#include "launcher/system/process_table.hpp"

#include "launcher/system/files.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

/// The fields of /proc/PID/stat after the program's name: its state, its parent, and so on.
std::vector<std::string> status_fields(const std::string& pid) {
  const std::string line = read_small_file("/proc/" + pid + "/stat").value_or("");
  return split(trimmed(line.substr(line.rfind(')') + 1)), ' ');
}

}  // namespace

std::vector<int> children_of(int pid) {
  std::vector<int> children;
  for (const auto& process : entries_of("/proc")) {
    const std::string name = process.filename();
    if (name.find_first_not_of("0123456789") != std::string::npos) {
      continue;
    }
    if (const auto fields = status_fields(name);
        fields.size() > 1 && fields[1] == std::to_string(pid)) {
      children.push_back(std::stoi(name));
    }
  }
  return children;
}

bool descends_from(int pid, int ancestor) {
  while (pid > 1 && pid != ancestor) {
    const auto fields = status_fields(std::to_string(pid));
    pid = fields.size() > 1 ? std::stoi(fields[1]) : 0;
  }
  return pid == ancestor;
}

bool is_running(int pid) {
  const std::string state = status_fields(std::to_string(pid)).front();
  return !state.empty() && state != "Z" && state != "X";
}

bool is_stopped(int pid) { return status_fields(std::to_string(pid)).front() == "T"; }

}  // namespace cotenant::launcher
