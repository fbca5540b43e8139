#include "launcher/system/kfd.hpp"

#include <algorithm>
#include <sstream>
#include <vector>

#include <fmt/format.h>

#include "launcher/system/files.hpp"
#include "launcher/system/process_table.hpp"

namespace cotenant::launcher {
namespace {

namespace fs = std::filesystem;

// From gfx11 on the firmware's MES schedules, to which the runlist's limits do not apply.
constexpr int first_mes_version = 110000;

// The numbering in sysfs, which is not the ioctl's.
constexpr std::int64_t compute_queue = 0;
constexpr std::int64_t sdma_queue = 1;

struct queue_counts {
  int compute = 0;
  int sdma = 0;
};

/// The folder of each process that has queues on a GPU, with their numbers.
std::map<fs::path, queue_counts> processes_on(const kfd_node& node, const fs::path& root) {
  std::map<fs::path, queue_counts> processes;
  for (const fs::path& folder : entries_of(root / "sys/class/kfd/kfd/proc")) {
    std::vector<fs::path> contexts = entries_of(folder);
    std::erase_if(contexts, [](const fs::path& each) {
      return !each.filename().string().starts_with("context_");
    });
    contexts.push_back(folder);
    for (const fs::path& context : contexts) {
      for (const fs::path& queue : entries_of(context / "queues")) {
        if (read_number_file(queue / "gpuid") != node.gpu_id) {
          continue;
        }
        const auto type = read_number_file(queue / "type");
        if (type == compute_queue) {
          ++processes[folder].compute;
        } else if (type == sdma_queue) {
          ++processes[folder].sdma;
        }
      }
    }
  }
  return processes;
}

kfd_node node_of(std::int64_t gpu_id, std::map<std::string, std::uint64_t>& properties) {
  const auto known = [](std::uint64_t count) {
    return count != 0 ? std::optional{static_cast<int>(count)} : std::nullopt;
  };
  return {.gpu_id = gpu_id,
          .dies = known(properties["num_xcc"]).value_or(1),
          .shader_engines = known(properties["array_count"] /
                                  std::max<std::uint64_t>(properties["simd_arrays_per_engine"], 1))
                                .value_or(1),
          .gfx_version = static_cast<int>(properties["gfx_target_version"]),
          .compute_queue_limit = known(properties["num_cp_queues"]),
          .sdma_queue_limit =
              known(properties["num_sdma_engines"] * properties["num_sdma_queues_per_engine"])};
}

/// Until ROCm 6.1.2, HIP gives every partition of a card the PCI function 0.
bool numbers_its_partitions(const device_info& device) {
  return !device.pci_address.value_or("").ends_with(".0") ||
         !(device.runtime.starts_with("HIP 5.") || device.runtime == "HIP 6.0" ||
           device.runtime == "HIP 6.1");
}

/// sysfs does not show the number of VMIDs; these are the driver's, for Instinct and for the rest.
int process_limit_of(const kfd_node& node, const fs::path& root) {
  const bool mi300 = node.gfx_version >= 90400 && node.gfx_version < 100000;
  const bool instinct = mi300 || node.gfx_version == 90008 || node.gfx_version == 90010;
  int vmids = instinct ? 13 : 8;
  if (mi300 && node.dies == 1) {
    vmids = 6;  // one die to a partition
  }
  const auto configured =
      read_number_file(root / "sys/module/amdgpu/parameters/hws_max_conc_proc").value_or(-1);
  return configured < 0 ? vmids : static_cast<int>(std::clamp<std::int64_t>(configured, 1, vmids));
}

}  // namespace

std::optional<kfd_node> find_kfd_node(const device_info& device, const fs::path& root) {
  if (device.backend != backend_kind::hip || !device.pci_address) {
    return std::nullopt;
  }
  std::vector<kfd_node> matches;
  int partitions = 0;
  for (const auto& folder : entries_of(root / "sys/class/kfd/kfd/topology/nodes")) {
    std::map<std::string, std::uint64_t> properties;
    std::istringstream lines{read_small_file(folder / "properties").value_or("")};
    for (std::string key; lines >> key;) {
      lines >> properties[key];
    }
    const auto gpu_id = read_number_file(folder / "gpu_id").value_or(0);
    // Where a cgroup hides a GPU from us, its properties cannot be read.
    const std::uint64_t location = properties["location_id"];
    const std::string card = fmt::format("{:04x}:{:02x}:{:02x}.", properties["domain"],
                                         location / 256, location % 256 / 8);
    if (gpu_id == 0 || !properties.contains("gfx_target_version") ||
        !device.pci_address->starts_with(card)) {
      continue;
    }
    ++partitions;
    if (device.pci_address == fmt::format("{}{:x}", card, location % 8)) {
      matches.push_back(node_of(gpu_id, properties));
    }
  }

  return matches.size() == 1 && (partitions == 1 || numbers_its_partitions(device))
             ? std::optional{matches.front()}
             : std::nullopt;
}

kfd_record read_kfd_queues(const kfd_node& node, std::span<const int> worker_pids,
                           const fs::path& root) {
  kfd_record record{.compute_queue_limit = node.compute_queue_limit,
                    .sdma_queue_limit = node.sdma_queue_limit,
                    .scheduler = "hws"};
  if (node.gfx_version >= first_mes_version) {
    record.scheduler = "mes";
  } else if (read_number_file(root / "sys/module/amdgpu/parameters/sched_policy") == 2) {
    record.scheduler = "none";
  } else {
    record.process_limit = process_limit_of(node, root);
  }

  const auto processes = processes_on(node, root);
  queue_counts all;
  int own_queues = 0;
  std::size_t matched = 0;
  std::optional<double> evicted_ms = 0;
  for (const auto& [folder, counts] : processes) {
    all = {.compute = all.compute + counts.compute, .sdma = all.sdma + counts.sdma};
    if (std::ranges::count(worker_pids, folder.filename().string(),
                           [](int pid) { return std::to_string(pid); }) == 0) {
      continue;
    }
    ++matched;
    own_queues += counts.compute;
    const auto evicted =
        read_number_file(folder / fmt::format("stats_{}", node.gpu_id) / "evicted_ms");
    evicted_ms = evicted && evicted_ms ? std::optional{*evicted_ms + static_cast<double>(*evicted)}
                                       : std::nullopt;
  }
  // Running workers hold queues, so seeing none means that the list is hidden.
  if (processes.empty() && !worker_pids.empty()) {
    return record;
  }
  record.compute_queues = all.compute;
  record.sdma_queues = all.sdma;
  record.processes = static_cast<int>(processes.size());
  if (matched == worker_pids.size() && pids_are_the_hosts(root)) {
    record.own_compute_queues = own_queues;
    record.evicted_ms = evicted_ms;
  }
  return record;
}

std::map<int, std::optional<std::int64_t>> read_kfd_memory(const kfd_node& node,
                                                           const fs::path& root) {
  std::map<int, std::optional<std::int64_t>> memory;
  for (const auto& [folder, counts] : processes_on(node, root)) {
    const int pid = std::stoi(folder.filename());
    memory[pids_are_the_hosts(root) ? pid : -pid] =
        read_number_file(folder / fmt::format("vram_{}", node.gpu_id));
  }
  return memory;
}

}  // namespace cotenant::launcher
