#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "model/results/results.hpp"

// What Linux says of this machine. `root` is / except in tests, which lay out a tree of their own.
namespace cotenant::launcher {

/// A description of this machine, without its devices.
machine_info describe_host(const std::filesystem::path& root = "/");

/// The tightest quota of this process's cgroups, in CPUs.
std::optional<double> cpu_quota(const std::filesystem::path& root);

/// What can be allocated without swapping or passing a cgroup's limit.
std::optional<std::int64_t> available_memory(const std::filesystem::path& root = "/");

/// Whether the machine has a GPU of that back end's vendor, usable or not.
bool has_gpu_for(backend_kind backend, const std::filesystem::path& root = "/");

}  // namespace cotenant::launcher
