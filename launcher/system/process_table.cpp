#include "launcher/system/process_table.hpp"

#include <algorithm>
#include <string>

#include <sched.h>
#include <unistd.h>

#include <fmt/format.h>

#include "launcher/system/files.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

/// The fields of /proc/PID/stat after the program's name: its state, its parent, and so on.
std::vector<std::string> status_fields(int pid) {
  const std::string line = read_small_file(fmt::format("/proc/{}/stat", pid)).value_or("");
  return split(trimmed(line.substr(line.rfind(')') + 1)), ' ');
}

/// The children of every process.
std::map<int, std::vector<int>> family_tree() {
  std::map<int, std::vector<int>> children;
  for (const int pid : all_processes()) {
    children[parent_of(pid)].push_back(pid);
  }
  return children;
}

}  // namespace

std::vector<int> all_processes() {
  std::vector<int> pids;
  for (const auto& process : entries_of("/proc")) {
    const std::string name = process.filename();
    if (name.find_first_not_of("0123456789") == std::string::npos) {
      pids.push_back(std::stoi(name));
    }
  }
  return pids;
}

std::vector<int> children_of(int pid) { return family_tree()[pid]; }

std::vector<int> descendants_of(int pid) {
  auto tree = family_tree();
  std::vector<int> found = std::exchange(tree[pid], {});
  for (std::size_t next = 0; next < found.size(); ++next) {
    std::ranges::copy(std::exchange(tree[found[next]], {}), std::back_inserter(found));
  }
  return found;
}

int parent_of(int pid) {
  const auto fields = status_fields(pid);
  return fields.size() > 1 ? std::stoi(fields[1]) : 0;
}

bool descends_from(int process, int ancestor) {
  while (process > 1 && process != ancestor) {
    process = parent_of(process);
  }
  return process == ancestor;
}

bool is_running(int pid) {
  const std::string state = status_fields(pid).front();
  return !state.empty() && state != "Z" && state != "X";
}

bool pids_are_the_hosts(const std::filesystem::path& root) {
  std::error_code unreadable;
  const auto name = std::filesystem::read_symlink(root / "proc/self/ns/pid", unreadable);
  return unreadable || name == "pid:[4026531836]";  // the kernel's fixed number for the first one
}

bool is_stopped(int pid) { return status_fields(pid).front() == "T"; }

nanoseconds cpu_time_of(int pid) {
  // User and system time, and then the children's.
  constexpr std::size_t first_field = 11;
  const auto fields = status_fields(pid);
  double ticks = 0;
  for (std::size_t field = first_field; field < std::min(first_field + 4, fields.size()); ++field) {
    ticks += std::stod(fields[field]);
  }
  return from_seconds(ticks / static_cast<double>(sysconf(_SC_CLK_TCK)));
}

std::string program_name_of(int pid) {
  return std::string{trimmed(read_small_file(fmt::format("/proc/{}/comm", pid)).value_or(""))};
}

bool is_mps_server(int pid) { return program_name_of(pid).starts_with("nvidia-cuda-mps"); }

std::optional<environment> environment_of(int pid) {
  const auto entries = read_small_file(fmt::format("/proc/{}/environ", pid));
  return entries && !entries->empty() ? std::optional{variables_of(split(*entries, '\0'))}
                                      : std::nullopt;
}

std::int64_t resident_bytes_of(int pid) {
  constexpr std::size_t resident_pages = 21;
  const auto fields = status_fields(pid);
  return fields.size() > resident_pages ? std::stoll(fields[resident_pages]) * sysconf(_SC_PAGESIZE)
                                        : 0;
}

std::optional<int> cpu_count_of(int pid) {
  cpu_set_t cpus;
  return sched_getaffinity(pid, sizeof(cpus), &cpus) == 0 ? std::optional{CPU_COUNT(&cpus)}
                                                          : std::nullopt;
}

signal_handling handling_of(int pid, int signal) {
  const std::string status = read_small_file(fmt::format("/proc/{}/status", pid)).value_or("");
  const auto is_in = [&](std::string_view mask) {
    const std::size_t at = status.find(mask);
    return at != std::string::npos &&
           ((std::stoull(status.substr(at + mask.size()), nullptr, 16) >> (signal - 1)) & 1U) != 0;
  };
  if (is_in("\nSigCgt:")) {
    return signal_handling::caught;
  }
  return is_in("\nSigIgn:") ? signal_handling::ignored : signal_handling::by_default;
}

}  // namespace cotenant::launcher
