#pragma once

// CU masks on CUDA. Only granules of one split are disjoint, so every process makes the same,
// finest split and merges the granules that its mask names.

#include <optional>

#include "device/cuda/driver/driver.hpp"
#include "model/support/immovable.hpp"
#include "model/support/unit_set.hpp"

namespace cotenant::device::cuda {

/// The equal granules that a device's SMs split into. Unit i of a mask lies in granule i / size.
struct unit_granules {
  int size = 0;
  int count = 0;
};

/// Null where the toolkit, the driver or the device has no green contexts.
std::optional<unit_granules> unit_granules_of(int index);

/// A context whose kernels run on some of a device's SMs only. Failures are std::runtime_error.
class green_context final : public immovable {
 public:
  green_context(int index, const unit_set& units);
  ~green_context() override;

  [[nodiscard]] int units() const { return units_; }

  /// Making this current puts the null stream, and every stream that is then created, inside it.
  [[nodiscard]] CUcontext as_context() const { return as_context_; }

  [[nodiscard]] CUstream create_stream(int priority) const;

 private:
  struct CUgreenCtx_st* context_ = nullptr;
  CUcontext as_context_ = nullptr;
  int units_ = 0;
};

}  // namespace cotenant::device::cuda
