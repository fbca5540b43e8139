#include "launcher/system/host_machine.hpp"

#include <sstream>

#include <sys/utsname.h>

#include <fmt/format.h>

#include "ipc/system/affinity.hpp"
#include "launcher/system/environment.hpp"
#include "launcher/system/files.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

namespace fs = std::filesystem;

/// This process's cgroup and all above it, in the unified tree and in a controller's own.
std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  for (const auto& line : split(read_small_file(root / "proc/self/cgroup").value_or(""), '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() < 3 ||
        (!fields[1].empty() && std::ranges::count(split(fields[1], ','), controller) == 0)) {
      continue;
    }
    folders.push_back(root / "sys/fs/cgroup" / fields[1]);
    for (const auto& part : fs::path{fields[2]}.relative_path()) {
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

std::optional<std::int64_t> meminfo_bytes(const fs::path& root, std::string_view key) {
  std::istringstream lines{read_small_file(root / "proc/meminfo").value_or("")};
  for (std::string word; lines >> word;) {
    if (std::int64_t kibibytes = 0; word == key && lines >> kibibytes) {
      return kibibytes * 1024;
    }
  }
  return std::nullopt;
}

template <class T>
void lower_to(std::optional<T>& least, std::optional<T> limit) {
  if (limit && (!least || *limit < *least)) {
    least = limit;
  }
}

}  // namespace

std::optional<double> cpu_quota(const fs::path& root) {
  std::optional<double> least;
  for (const auto& folder : cgroup_folders(root, "cpu")) {
    std::istringstream limits{
        read_small_file(folder / "cpu.max")
            .value_or(read_small_file(folder / "cpu.cfs_quota_us").value_or("") +
                      read_small_file(folder / "cpu.cfs_period_us").value_or(""))};
    double quota = 0;
    double period = 0;
    if (limits >> quota >> period && quota > 0 && period > 0) {
      lower_to<double>(least, quota / period);
    }
  }
  return least;
}

std::optional<std::int64_t> available_memory(const fs::path& root) {
  auto least = meminfo_bytes(root, "MemAvailable:");
  for (const auto& folder : cgroup_folders(root, "memory")) {
    lower_to(least, read_number_file(folder / "memory.max"));
    lower_to(least, read_number_file(folder / "memory.limit_in_bytes"));
  }
  return least;
}

machine_info describe_host(const fs::path& root) {
  utsname system{};
  uname(&system);

  return {
      .hostname = &system.nodename[0],
      .system = fmt::format("{} {} {}", &system.sysname[0], &system.release[0], &system.machine[0]),
      .cpus = static_cast<int>(ipc::allowed_cpus().size()),
      .cpu_quota = cpu_quota(root),
      .memory_bytes = meminfo_bytes(root, "MemTotal:").value_or(0),
      .environment = gpu_variables(inherited_environment())};
}

bool has_gpu_for(backend_kind backend, const fs::path& root) {
  const bool nvidia = backend == backend_kind::cuda;
  if (std::error_code ignored; fs::exists(root / (nvidia ? "dev/nvidiactl" : "dev/kfd"), ignored)) {
    return true;
  }
  return std::ranges::any_of(entries_of(root / "sys/bus/pci/devices"), [&](const fs::path& device) {
    // Display controllers, and processing accelerators such as AMD's Instinct.
    const std::string kind = read_small_file(device / "class").value_or("");
    return (kind.starts_with("0x03") || kind.starts_with("0x12")) &&
           read_small_file(device / "vendor")
               .value_or("")
               .starts_with(nvidia ? "0x10de" : "0x1002");
  });
}

}  // namespace cotenant::launcher
