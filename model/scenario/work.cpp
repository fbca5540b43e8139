#include "model/scenario/work.hpp"

namespace cotenant::inline model {

query_work work_of(const model::settings& settings) {
  if (settings.own_program()) {
    return {};
  }
  const auto elements = static_cast<double>(settings.size);
  const double vector_bytes = elements * element_bytes;
  double crossings = 1;
  if (settings.memory == memory_kind::resident) {
    crossings = 0;
  } else if (settings.memory == memory_kind::mapped) {
    crossings = settings.kernels;
  }  // every kernel reads and writes host memory
  return {.upload_bytes = 2 * vector_bytes * crossings,
          .download_bytes = vector_bytes * crossings,
          .kernel_bytes = 3 * vector_bytes * settings.kernels,
          .operations = elements * settings.kernels *
                        (settings.workload == workload_kind::matmul ? settings.matrix
                                                                    : settings.intensity + 1.0)};
}

footprint footprint_of(const model::settings& settings) {
  if (settings.own_program()) {
    return {};
  }
  const double per_vector = static_cast<double>(settings.size) * element_bytes * settings.inflight;
  // A refill copies from a master of both inputs.
  return {.host_bytes = per_vector * (settings.refill ? 5 : 3),
          .device_bytes = settings.memory == memory_kind::mapped ? 0 : per_vector * 3};
}

}  // namespace cotenant::inline model
