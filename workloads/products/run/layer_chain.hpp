#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "workloads/group/run/group_work.hpp"
#include "workloads/products/run/multiplier.hpp"

namespace cotenant::workloads {

/// The work of stages and split-matmul, which is the same: for each layer, x = activation(x * W).
///
/// All values are whole numbers from -8 to 8, so sums are exact in fp32, from fp16 too. The first x
/// has only a few different rows, which repeat. Every later x does too, so the host can afford to
/// work out a whole result. A variant of the input starts at another row.
class layer_chain {
 public:
  /// Works out the result of so many layers. `on_progress` is called now and then meanwhile.
  layer_chain(const product_settings& settings, const device::device_facts& facts, int layers,
              const std::function<void()>& on_progress);

  /// The bytes in so many rows of x or of W.
  [[nodiscard]] std::size_t bytes_of(std::size_t rows) const {
    return rows * side_ * settings_.input_bytes();
  }
  [[nodiscard]] std::size_t matrix_bytes() const { return bytes_of(side_); }
  [[nodiscard]] std::size_t input_bytes() const { return bytes_of(side_ + most_variants); }
  [[nodiscard]] std::size_t sums_bytes() const { return side_ * side_ * sizeof(float); }

  /// Some columns of x, and the same rows of W.
  struct band {
    std::size_t first = 0;
    std::size_t count = 0;
  };
  [[nodiscard]] band whole() const { return {.count = side_}; }

  void upload_input(device::stream& queue, void* to) const;
  void upload_weights(device::stream& queue, void* to, int layer, band rows) const;
  [[nodiscard]] void* input_of(void* input, const group_query& query) const {
    return at_offset<void>(input, bytes_of(query.variant));
  }

  /// `weights` holds only the band's rows.
  [[nodiscard]] device::kernel_call product(void* x, const void* weights, band part,
                                            float* sums) const;
  [[nodiscard]] device::kernel_call activation(const float* sums, void* x, float* witness) const;

  /// What the last activation writes to its witness.
  [[nodiscard]] known_element witness(const group_query& query) const;

  /// Throws wrong_result unless all of x is the result of this query.
  void check(device::stream& queue, const void* x, const group_query& query) const;

 private:
  void upload_values(device::stream& queue, void* to, const std::vector<float>& values) const;
  [[nodiscard]] float answer(std::size_t index, const group_query& query) const;

  product_settings settings_;
  std::size_t side_;
  multiplier multiplier_;
  std::vector<int> result_rows_;
};

}  // namespace cotenant::workloads
