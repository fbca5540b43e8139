#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>

#include "device/device.hpp"
#include "workloads/sliced/run/ring_view.hpp"
#include "workloads/sliced/run/vectors.hpp"

namespace cotenant {

struct input_pair {
  float a = 0;
  float b = 0;
};

/// The arithmetic of a query. Its results must be exact, so that any difference is an error.
class workload : public immovable {
 public:
  /// Elements that must stay in one slice.
  [[nodiscard]] virtual std::size_t grain() const { return 1; }

  /// Roughly what `answer` costs, in multiply-adds.
  [[nodiscard]] virtual std::size_t steps_per_answer() const { return 1; }

  /// One element of each input, made from 64 random bits.
  [[nodiscard]] virtual input_pair inputs_from(std::uint64_t bits) const = 0;

  /// What `c[index]` must be, worked out without the kernel. It depends on `a[index]` and
  /// `b[index]`.
  [[nodiscard]] virtual float answer(const vectors& host, std::size_t index) const = 0;

  /// Kernel number `pass` of one slice, given by its device addresses.
  [[nodiscard]] virtual kernel_call kernel(const vectors& slice, int pass) const = 0;

  /// A kernel that stays on the device and serves a ring. Throws if the workload has none.
  [[nodiscard]] virtual kernel_call resident_kernel(const ring_view& /*ring*/) const {
    throw std::logic_error("this workload has no resident kernel");
  }
};

std::unique_ptr<workload> make_add_workload(const settings& values);
std::unique_ptr<workload> make_matmul_workload(const settings& values);

inline std::unique_ptr<workload> make_workload(const settings& values) {
  return values.workload == workload_kind::matmul ? make_matmul_workload(values)
                                                  : make_add_workload(values);
}

}  // namespace cotenant
