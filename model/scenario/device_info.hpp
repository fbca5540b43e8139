#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/results/timeline.hpp"
#include "model/settings/settings.hpp"
#include "model/support/json_fwd.hpp"

namespace cotenant::inline model {

/// What a back end can say of a device without creating a context on it.
struct device_info {
  backend_kind backend = backend_kind::host;
  int index = 0;
  std::string name;
  std::string architecture;
  std::optional<std::string> uuid;
  std::optional<std::string> pci_address;
  std::string driver;
  std::string runtime;
  std::int64_t memory_bytes = 0;
  int units = 0;
  bool exclusive = false;  ///< The compute mode admits one process at a time.

  bool integrated = false;  ///< Its memory is the host's.
  /// Masks are made of aligned granules of this many units; null where there are no masks.
  std::optional<int> mask_granularity;
  int maskable_units = 0;  ///< Units from this index up cannot be in a mask.
  /// Unit i is on die i % mask_dies. A mask needs at least one unit on every die.
  int mask_dies = 1;
  /// Consecutive units go to different shader engines, so a mask is even in multiples of this.
  int shader_engines = 1;
  bool masks_null_stream = false;
  bool masks_per_thread_stream = false;
  bool masks_with_stream_options = false;  ///< A masked stream may have a priority or not block.
  int max_hw_queues = 0;
  std::optional<block_resources> sm_capacity;  ///< Known on CUDA.
  std::string later_backend;  ///< The name of a later release's back end; `backend` is then `auto`.

  /// "cuda:0".
  [[nodiscard]] std::string label() const;

  /// Its UUID or else its PCI address. The host has neither.
  [[nodiscard]] std::optional<std::string> id() const { return uuid ? uuid : pci_address; }

  /// What the driver and an MPS server leave of its memory.
  [[nodiscard]] double usable_bytes() const { return 0.98 * static_cast<double>(memory_bytes); }

  /// Whether what was measured on one holds for the other.
  [[nodiscard]] bool is_same_card(const device_info& other) const {
    return backend == other.backend && name == other.name && units == other.units;
  }

  /// Whether the hardware is NVIDIA's. HIP can run on it too.
  [[nodiscard]] bool is_nvidia() const { return architecture.starts_with("sm_"); }
};

/// Throws input_error if a count of units is zero, negative or absurdly large.
void check_plausible(const device_info& device);

/// One back end's devices, or why it has none.
struct backend_status {
  backend_kind backend = backend_kind::host;
  std::vector<device_info> devices;
  std::optional<std::string> problem;
};

COTENANT_DECLARE_JSON(device_info, backend_status)

}  // namespace cotenant::inline model
