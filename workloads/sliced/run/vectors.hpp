#pragma once

#include <cstddef>

namespace cotenant::workloads {

/// A query's two inputs and its output, or one slice of them.
struct vectors {
  float* a = nullptr;
  float* b = nullptr;
  float* c = nullptr;
  std::size_t count = 0;

  [[nodiscard]] vectors part(std::size_t first, std::size_t length) const {
    return {.a = a + first, .b = b + first, .c = c + first, .count = length};
  }
};

}  // namespace cotenant::workloads
