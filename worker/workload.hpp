#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "worker/device.hpp"

namespace cotenant {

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
};

std::unique_ptr<workload> make_add_workload(const settings& values);
std::unique_ptr<workload> make_matmul_workload(const settings& values);

inline std::unique_ptr<workload> make_workload(const settings& values) {
  return values.workload == workload_kind::matmul ? make_matmul_workload(values)
                                                  : make_add_workload(values);
}

}  // namespace cotenant
