#pragma once

#include <cstdint>
#include <vector>

#include "model/support/json_fwd.hpp"
#include "model/support/names.hpp"

namespace cotenant::inline model {

enum class engine : std::uint8_t { upload, kernel, download };
constexpr auto names_of(model::engine) { return names("upload", "kernel", "download"); }

enum class activity_variant : std::uint8_t { plain, in_graph, pageable, within_device };
constexpr auto names_of(activity_variant) {
  return names("plain", "in-graph", "pageable", "within-device");
}

/// What one thread block of a kernel takes, or what one SM has.
struct block_resources {
  int threads = 0;
  int registers = 0;  ///< Of all its threads.
  int shared_bytes = 0;
};

/// One operation on the device, in nanoseconds on a clock that all workers share.
struct activity {
  int worker = 0;
  int stream = 0;
  model::engine engine = engine::kernel;  ///< A copy within the device counts with the kernels.
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;

  // Only the observer knows the rest.
  activity_variant variant = activity_variant::plain;
  int queue = -1;   ///< The hardware queue.
  int name = -1;    ///< A kernel's index in the timeline's names.
  int cluster = 1;  ///< A kernel's thread blocks that must start together, on nearby SMs.
  std::int64_t issued_ns = 0;  ///< When the host made the call. It may be before the timeline.
  std::int64_t size = 0;       ///< A kernel's thread blocks, or a copy's bytes.
  block_resources block;
  int device = 0;  ///< As its process numbers them. Not stored.

  [[nodiscard]] bool is_kernel() const {
    return engine == engine::kernel && variant != activity_variant::within_device;
  }
};

/// A stretch of an uncounted trial, from 0 to `length_ns`, in which every worker was recorded.
struct timeline {
  /// False where operations were timed by events around them, and so include their waiting.
  bool exact = false;
  std::int64_t length_ns = 0;
  std::vector<activity> activities;
  std::vector<std::string> names;
};

COTENANT_DECLARE_JSON(block_resources, activity, timeline)

}  // namespace cotenant::inline model
