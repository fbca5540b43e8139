#pragma once

#include <cstdint>

#include "workloads/sliced/sliced_settings.hpp"

namespace cotenant::workloads::matmul {

struct matmul_settings {
  int side{};

  [[nodiscard]] slice_work work() const {
    return {.operations_per_element = static_cast<double>(side),
            .grain = std::int64_t{side} * side,
            .rereads_inputs = side > 128};
  }
};

}  // namespace cotenant::workloads::matmul
