#include "model/scenario/work.hpp"

namespace cotenant {

query_work work_of(const settings& values) {
  if (values.own_program()) {
    return {};
  }
  const auto elements = static_cast<double>(values.size);
  const double vector_bytes = elements * element_bytes;
  double crossings = 1;
  if (values.memory == memory_kind::resident) {
    crossings = 0;
  } else if (values.memory == memory_kind::mapped) {
    crossings = values.kernels;
  }  // every kernel reads and writes host memory
  return {.upload_bytes = 2 * vector_bytes * crossings,
          .download_bytes = vector_bytes * crossings,
          .kernel_bytes = 3 * vector_bytes * values.kernels,
          .operations =
              elements * values.kernels *
              (values.workload == workload_kind::matmul ? values.matrix : values.intensity + 1.0)};
}

footprint footprint_of(const settings& values) {
  if (values.own_program()) {
    return {};
  }
  const double per_vector = static_cast<double>(values.size) * element_bytes * values.inflight;
  // A refill copies from a master of both inputs.
  return {.host_bytes = per_vector * (values.refill ? 5 : 3),
          .device_bytes = values.memory == memory_kind::mapped ? 0 : per_vector * 3};
}

}  // namespace cotenant
