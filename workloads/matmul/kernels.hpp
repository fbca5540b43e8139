#pragma once

#include "device/kernel_call.hpp"

namespace cotenant::workloads::matmul {

struct matmul_arguments {
  const float* a;
  const float* b;
  float* c;
  std::size_t products;
  std::size_t side;
};

device::kernel_call matmul_call(const matmul_arguments& arguments);

}  // namespace cotenant::workloads::matmul
