#include <algorithm>
#include <cstddef>

#include "device/kernel_language.hpp"
#include "workloads/products/kernels.hpp"

namespace cotenant::workloads {
namespace {

COTENANT_CPU_KERNEL void multiply_one(const float* a, const float* b, float* c,
                                      const device::matrix_product& shape) {
  constexpr std::size_t cached_rows = 64;  // of b
  const auto rows = static_cast<std::size_t>(shape.rows);
  const auto columns = static_cast<std::size_t>(shape.columns);
  const auto depth = static_cast<std::size_t>(shape.depth);
  const auto stride = static_cast<std::size_t>(shape.a_stride);
  std::fill_n(c, rows * columns, 0.0F);
  for (std::size_t first = 0; first < depth; first += cached_rows) {
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t k = first; k < std::min(first + cached_rows, depth); ++k) {
        const float factor = a[(i * stride) + k];
        for (std::size_t j = 0; j < columns; ++j) {
          c[(i * columns) + j] += factor * b[(k * columns) + j];
        }
      }
    }
  }
}

}  // namespace

void multiply_on_cpu(const device::matrix_product& product) {
  for (std::ptrdiff_t index = 0; index < product.count; ++index) {
    multiply_one(static_cast<const float*>(product.a) + (index * product.rows * product.a_stride),
                 static_cast<const float*>(product.b) + (index * product.depth * product.columns),
                 static_cast<float*>(product.c) + (index * product.rows * product.columns),
                 product);
  }
}

}  // namespace cotenant::workloads
