#include "workloads/sliced/sliced_settings.hpp"

#include <algorithm>

namespace cotenant::workloads {

int sliced_settings::streams_in_use() const {
  if (!creates_streams() || submit == submit_mode::ring) {
    return 1;
  }
  return order == issue_order::by_engine ? 3 : std::min(streams, slice_count());
}

std::int64_t pipeline_settings::host_elements() const {
  return ((size / grain * host_share.percent.value_or(0)) + 50) / 100 * grain;
}

query_demand pipeline_settings::demand() const {
  const auto elements = static_cast<double>(device_elements());
  const double operations = elements * kernels * operations_per_element;
  const double vector_bytes = elements * element_bytes;
  double crossings = 1;
  if (memory == memory_kind::resident) {
    crossings = 0;
  } else if (memory == memory_kind::mapped) {
    crossings = kernels;  // every kernel reads and writes host memory
  }
  return {.upload_bytes = 2 * vector_bytes * crossings,
          .download_bytes = vector_bytes * crossings,
          .kernel_bytes = 3 * vector_bytes * kernels,
          .operations = values_per_word == 1 ? operations : 0,
          .tensor_operations = values_per_word == 1 ? 0 : operations};
}

issue_pattern pipeline_settings::pattern() const {
  const int copies_up = uploads == upload_mode::joined ? 1 : 2;
  return {.memory = memory,
          .submit = submit,
          .order = order,
          .stream_kind = kind,
          .null_op = null_op,
          .rewrites_inputs = refill,
          .in_flight = inflight,
          .streams = streams_in_use(),
          .slices = slice_count(),
          .host_percent = host_elements() > 0 ? host_share.percent.value_or(0) : 0,
          .taper = taper,
          .kernels = kernels,
          .copies = makes_copies() ? copies_up + 1 : 0,
          .dependent_steps = dependent_steps};
}

int pipeline_settings::most_slices() const {
  return static_cast<int>(
      std::min(device_elements() / grain, most_kernels_in_flight / kernels / inflight));
}

}  // namespace cotenant::workloads
