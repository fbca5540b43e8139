#pragma once

#include <cstddef>

#include "device/kernel_call.hpp"
#include "device/matrix_product.hpp"

namespace cotenant::workloads {

/// cotenant's own product, of fp32 matrices.
device::kernel_call product_call(const device::matrix_product& product);

/// The same on the calling thread.
void multiply_on_cpu(const device::matrix_product& product);

/// An activation's results lie between minus this and this.
constexpr int activation_limit = 8;

struct activation_arguments {
  const float* sums;  ///< Whole numbers.
  void* results;
  std::size_t count;
  bool half_results;
  float* witness;  ///< Also gets the last result. May be null.
};

/// Reduces each sum modulo 17 to the range from -8 to 8, so that the next product is exact too.
device::kernel_call activation_call(const activation_arguments& arguments);

}  // namespace cotenant::workloads
