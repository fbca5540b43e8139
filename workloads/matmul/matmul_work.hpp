#pragma once

#include <cstdint>

#include "workloads/products/product_settings.hpp"
#include "workloads/sliced/sliced_settings.hpp"

namespace cotenant::workloads::matmul {

inline slice_work work_of(const product_settings& own) {
  const int per_word = own.is_half() ? 2 : 1;
  return {.operations_per_element = static_cast<double>(own.side) * per_word,
          .grain = std::int64_t{own.side} * own.side / per_word,
          .rereads_inputs = own.side > 128,
          .values_per_word = per_word};
}

}  // namespace cotenant::workloads::matmul
