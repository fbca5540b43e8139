#include "device/blas.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "ipc/system/shared_library.hpp"
#include "model/support/half.hpp"

namespace cotenant::device {
namespace {

using sgemm_function = void(int layout, int transpose_a, int transpose_b, int m, int n, int k,
                            float alpha, const float* a, int lda, const float* b, int ldb,
                            float beta, float* c, int ldc);

struct sgemm_arguments {
  sgemm_function* sgemm;
  matrix_product product;
};

/// A CPU's BLAS has no fp16, so such a matrix is widened into `scratch`.
const float* as_floats(const void* matrices, bool is_half, std::size_t first, std::size_t count,
                       std::vector<float>& scratch) {
  if (!is_half) {
    return static_cast<const float*>(matrices) + first;
  }
  scratch.resize(count);
  std::ranges::transform(std::span{static_cast<const half_bits*>(matrices) + first, count},
                         scratch.begin(), from_half);
  return scratch.data();
}

void run_sgemm(const sgemm_arguments& call, void* /*stream*/) {
  constexpr int row_major = 101;
  constexpr int not_transposed = 111;
  thread_local std::array<std::vector<float>, 3> scratch;
  const matrix_product& what = call.product;
  const auto area = [](int rows, int columns) {
    return static_cast<std::size_t>(rows) * static_cast<std::size_t>(columns);
  };
  const std::size_t a_span = area(what.rows - 1, what.a_stride) + area(1, what.depth);
  const std::size_t b_size = area(what.depth, what.columns);
  const std::size_t c_size = area(what.rows, what.columns);
  scratch[2].resize(what.half_result ? c_size : 0);
  for (std::size_t index = 0; std::cmp_less(index, what.count); ++index) {
    call.sgemm(
        row_major, not_transposed, not_transposed, what.rows, what.columns, what.depth, 1,
        as_floats(what.a, what.half_inputs, index * area(what.rows, what.a_stride), a_span,
                  scratch[0]),
        what.a_stride, as_floats(what.b, what.half_inputs, index * b_size, b_size, scratch[1]),
        what.columns, 0,
        what.half_result ? scratch[2].data() : static_cast<float*>(what.c) + (index * c_size),
        what.columns);
    std::ranges::transform(scratch[2], static_cast<half_bits*>(what.c) + (index * c_size), to_half);
  }
}

class host_blas final : public blas {
 public:
  explicit host_blas(sgemm_function* sgemm) : sgemm_(sgemm) {}

  [[nodiscard]] kernel_call call_for(const matrix_product& product) override {
    return kernel_call::of<run_sgemm>(sgemm_arguments{.sgemm = sgemm_, .product = product});
  }

 private:
  sgemm_function* sgemm_;
};

}  // namespace

std::unique_ptr<blas> load_blas(const device_facts& /*facts*/) {
  const ipc::shared_library library{"libopenblas.so.0"};
  auto* const sgemm = library.find<sgemm_function>("cblas_sgemm");
  if (sgemm == nullptr) {
    throw std::runtime_error(
        "library blas needs libopenblas.so.0 on the host; install OpenBLAS, or use library own");
  }
  // A queue is one thread, and its kernels stay on it.
  library.find<void(int)>("openblas_set_num_threads")(1);
  return std::make_unique<host_blas>(sgemm);
}

}  // namespace cotenant::device
