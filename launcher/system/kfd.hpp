#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>

#include "model/results/trial.hpp"
#include "model/scenario/device_info.hpp"

// AMD's kernel driver, KFD, as sysfs shows it. `root` is / except in tests.
namespace cotenant::launcher {

/// One GPU or partition in the driver's topology.
struct kfd_node {
  std::int64_t gpu_id = 0;
  int dies = 1;
  int shader_engines = 1;  ///< Of all its dies.
  int gfx_version = 0;     ///< 90402 is gfx942.
  std::optional<int> compute_queue_limit;
  std::optional<int> sdma_queue_limit;
};

/// By PCI address, because node numbers do not follow HIP's device numbers. Null for a device that
/// is not HIP's, and for a partition that its address does not tell from the others of its card.
std::optional<kfd_node> find_kfd_node(const device_info& device,
                                      const std::filesystem::path& root = "/");

/// The queues that all processes hold on the node just now. `evicted_ms` is the workers' total.
kfd_record read_kfd_queues(const kfd_node& node, std::span<const int> worker_pids,
                           const std::filesystem::path& root = "/");

/// The processes with queues on the node, and the device memory of each. A number that belongs to
/// another PID namespace is negative, so that it matches no process here.
std::map<int, std::optional<std::int64_t>> read_kfd_memory(const kfd_node& node,
                                                           const std::filesystem::path& root = "/");

}  // namespace cotenant::launcher
