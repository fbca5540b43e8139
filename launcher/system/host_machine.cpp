#include "launcher/system/host_machine.hpp"

#include <algorithm>
#include <sstream>
#include <string_view>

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
    // The path may hold colons itself.
    const fs::path cgroup{joined({fields.begin() + 2, fields.end()}, ":")};
    for (const auto& part : cgroup.relative_path()) {
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

/// The number after a key, in a file of such pairs.
std::optional<std::int64_t> number_after(std::string_view key, const fs::path& file) {
  std::istringstream lines{read_small_file(file).value_or("")};
  for (std::string word; lines >> word;) {
    if (std::int64_t number = 0; word == key && lines >> number) {
      return number;
    }
  }
  return std::nullopt;
}

std::optional<std::int64_t> meminfo_bytes(const fs::path& root, std::string_view key) {
  const auto kibibytes = number_after(key, root / "proc/meminfo");
  return kibibytes ? std::optional{*kibibytes * 1024} : std::nullopt;
}

/// A cgroup's limit less its usage. Cached files count as used, but give way.
std::optional<std::int64_t> memory_left_in(const fs::path& folder, const char* limit_file,
                                           const char* usage_file, const std::string& prefix) {
  const auto limit = read_number_file(folder / limit_file);
  const auto cached = [&](const char* kind) {
    return number_after(prefix + kind, folder / "memory.stat").value_or(0);
  };
  const std::int64_t used = read_number_file(folder / usage_file).value_or(0) -
                            cached("active_file") - cached("inactive_file");
  return limit ? std::optional{*limit - std::clamp<std::int64_t>(used, 0, *limit)} : std::nullopt;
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
    lower_to(least, memory_left_in(folder, "memory.max", "memory.current", ""));
    lower_to(least,
             memory_left_in(folder, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"));
  }
  return least;
}

machine_info describe_host(const fs::path& root) {
  utsname system{};
  uname(&system);
  const std::vector<int> cpus = ipc::allowed_cpus();

  return {
      .hostname = &system.nodename[0],
      .system = fmt::format("{} {} {}", &system.sysname[0], &system.release[0], &system.machine[0]),
      .cpus = static_cast<int>(cpus.size()),
      .cpu_list = unit_set_text({cpus.begin(), cpus.end()}),
      .cpu_quota = cpu_quota(root),
      .memory_bytes = meminfo_bytes(root, "MemTotal:").value_or(0),
      .environment = gpu_variables(inherited_environment())};
}

bool has_gpu_for(backend_kind backend, const fs::path& root) {
  const bool nvidia = backend == backend_kind::cuda;
  const auto has = [&](const char* file) {
    std::error_code ignored;
    return fs::exists(root / file, ignored);
  };
  // WSL2 shows every GPU as Microsoft's, and Windows' driver puts its library there.
  if (nvidia ? has("dev/nvidiactl") || (has("dev/dxg") && has("usr/lib/wsl/lib/libcuda.so.1"))
             : has("dev/kfd")) {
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
