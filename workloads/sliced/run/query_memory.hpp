#pragma once

#include <cstddef>
#include <vector>

#include "workloads/sliced/run/arithmetic.hpp"
#include "workloads/sliced/run/slicing.hpp"

namespace cotenant::workloads {

/// One query's three vectors, as the host and the device address them, and their slices.
class query_memory {
 public:
  query_memory(device::context& context, const pipeline_settings& settings);

  [[nodiscard]] const vectors& on_host() const { return host_; }
  [[nodiscard]] const vectors& on_device() const { return device_; }
  /// The slices that the device computes.
  [[nodiscard]] const std::vector<slice>& slices() const { return slices_; }

  /// The part after those slices, which the CPU computes. It may be empty.
  [[nodiscard]] slice host_part() const {
    const std::size_t first = slices_.back().first + slices_.back().count;
    return {.first = first, .count = host_.count - first};
  }

  /// With joined uploads, how far b lies behind a on both sides. Otherwise 0.
  [[nodiscard]] std::size_t bytes_between_inputs() const { return bytes_between_inputs_; }

 private:
  vectors allocate(device::context& context, device::memory_place place, std::size_t count);

  std::size_t bytes_between_inputs_;
  std::vector<slice> slices_;
  std::vector<device::buffer> buffers_;
  vectors host_;
  vectors device_;
};

}  // namespace cotenant::workloads
