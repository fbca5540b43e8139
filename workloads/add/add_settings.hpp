#pragma once

#include "workloads/sliced/sliced_settings.hpp"

namespace cotenant::workloads::add {

struct add_settings {
  int kernels{};
  int intensity{};

  [[nodiscard]] slice_work work() const {
    return {.kernels = kernels,
            .dependent_steps = intensity,
            .operations_per_element = intensity + 1.0,
            .has_resident_kernel = kernels == 1,
            .rereads_inputs = kernels > 1};
  }
};

}  // namespace cotenant::workloads::add
