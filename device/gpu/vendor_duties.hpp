#pragma once

// The part of the vendor layer in which CUDA and HIP really differ. A vendor.hpp includes this
// after it has named `status` and `stream_handle`.

#include <memory>
#include <string>

#include "device/device.hpp"
#include "model/settings/codecs.hpp"
#include "model/support/immovable.hpp"

namespace cotenant::device::vendor {

/// The runtime's message, with the likely cause where that is not plain from it.
std::string explain(status code);

device_info describe(int index);

/// For a device that this thread has opened. The priority range is left to the caller.
device_facts facts_of(int index);

/// Makes streams whose kernels run on some of the units only. It outlives them.
class unit_mask : public immovable {
 public:
  [[nodiscard]] virtual int units() const = 0;
  virtual stream_handle create_stream(int priority) = 0;
};

std::unique_ptr<unit_mask> apply_mask(int index, const unit_set& units);

profiler_ranges attached_profiler();

}  // namespace cotenant::device::vendor
