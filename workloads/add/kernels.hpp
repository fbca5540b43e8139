#pragma once

#include "device/kernel_call.hpp"
#include "workloads/sliced/run/ring_view.hpp"

namespace cotenant::workloads::add {

struct step_arguments {
  int intensity;
  float factor;  // always 1, but the compiler must not know
  float increment;
};

struct add_arguments {
  const float* x;
  const float* b;
  float* c;
  std::size_t count;
  step_arguments steps;
  bool in_host_memory;
};

/// c = x + b, and then the steps.
device::kernel_call add_call(const add_arguments& arguments);

/// The same on the calling thread.
void add_on_cpu(const add_arguments& call);

/// A kernel that stays on the device, and does the same for each task of a ring.
device::kernel_call resident_add_call(const ring_view& ring, const step_arguments& steps);

}  // namespace cotenant::workloads::add
