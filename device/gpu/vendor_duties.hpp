#pragma once

// The part of the vendor layer in which CUDA and HIP really differ. A vendor.hpp includes this
// after vendor_names.hpp.

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "device/device.hpp"
#include "device/gpu/blas_interface.hpp"
#include "model/settings/codecs.hpp"
#include "model/support/immovable.hpp"

namespace cotenant::device::vendor {

/// The runtime's message, with the likely cause where that is not plain from it.
std::string explain(status code);

device_info describe(int index);

/// The facts of a device that this thread has opened. The caller adds the priority range.
device_facts facts_of(int index);

/// Makes streams whose kernels run on some of the units only. It outlives them.
class unit_mask : public immovable {
 public:
  [[nodiscard]] virtual int units() const = 0;
  virtual stream_handle create_stream(int priority) = 0;
};

std::unique_ptr<unit_mask> apply_mask(int index, const unit_set& units);

profiler_ranges attached_profiler();

/// As stream::write_value and stream::wait_for_value.
void write_value(stream_handle stream, std::uint64_t* address, std::uint64_t value);
void wait_for_value(stream_handle stream, std::uint64_t* address, std::uint64_t least);

/// The builds of the vendor's BLAS that may be installed, newest first.
std::span<const blas_interface> blas_interfaces();

}  // namespace cotenant::device::vendor
