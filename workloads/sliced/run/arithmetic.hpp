#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>

#include "workloads/sliced/run/ring_view.hpp"
#include "workloads/sliced/run/vectors.hpp"
#include "workloads/sliced/sliced_settings.hpp"
#include "workloads/workload_run.hpp"

namespace cotenant::workloads {

struct input_pair {
  float a = 0;
  float b = 0;
};

/// The arithmetic of a query. Its results must be exact, so that any difference is an error.
class arithmetic : public immovable {
 public:
  /// Roughly what `answer` costs, in multiply-adds.
  [[nodiscard]] virtual std::size_t steps_per_answer() const { return 1; }

  /// One element of each input, made from 64 random bits.
  [[nodiscard]] virtual input_pair inputs_from(std::uint64_t bits) const = 0;

  /// What `c[index]` must be, worked out without the kernel. It depends on `a[index]` and
  /// `b[index]`.
  [[nodiscard]] virtual float answer(const vectors& host, std::size_t index) const = 0;

  /// Kernel number `pass` of one slice, given by its device addresses.
  [[nodiscard]] virtual device::kernel_call kernel(const vectors& slice, int pass) const = 0;

  /// What all the kernels do to a slice, done on the calling thread to a part in host memory.
  virtual void compute_on_host(const vectors& part) const = 0;

  /// A kernel that stays on the device and serves a ring. Throws if the workload has none.
  [[nodiscard]] virtual device::kernel_call resident_kernel(const ring_view& /*ring*/) const {
    throw std::logic_error("this workload has no resident kernel");
  }
};

/// The run half of a workload on the sliced pipeline.
std::unique_ptr<workload_run> make_sliced_run(const run_site& site,
                                              const pipeline_settings& settings,
                                              std::unique_ptr<workloads::arithmetic> arithmetic);

}  // namespace cotenant::workloads
