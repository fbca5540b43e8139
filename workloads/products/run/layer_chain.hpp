#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "workloads/group/run/group_work.hpp"
#include "workloads/products/run/multiplier.hpp"

namespace cotenant::workloads {

/// The work of stages and split-matmul, which is the same: for each layer, x = activation(x * W).
///
/// All values are whole numbers from -8 to 8, so sums are exact in fp32, from fp16 too. The first x
/// has only a few different rows, which repeat. Every later x does too, so the host can afford to
/// work out a whole result. A variant of the input starts at another row.
class layer_chain : public group_work {
 public:
  void load(device::stream& queue, void* own_memory) final;
  /// What the last activation writes.
  [[nodiscard]] std::optional<known_element> witness(const group_query& query) const final;
  void check_output(device::stream& queue, const group_query& query) const final;

 protected:
  /// The rank has the layers from `first_layer` up to `end_layer`. Of each it multiplies a band of
  /// x's columns by the same rows of W.
  layer_chain(const run_site& site, int first_layer, int end_layer, band rows);

  /// Reserves the input and the weights. They depend on the rank, so this comes last.
  void reserve_inputs();
  /// Where the rank's last activation writes x.
  [[nodiscard]] virtual void* output_of(const group_query& query) const = 0;

  [[nodiscard]] std::size_t layers() const { return weights_.size(); }
  [[nodiscard]] std::size_t matrix_bytes() const { return bytes_of(side_); }
  [[nodiscard]] std::size_t sums_bytes() const { return side_ * side_ * sizeof(float); }
  [[nodiscard]] void* own(std::size_t offset) const { return at_offset<void>(own_, offset); }
  /// Only a rank with the first layer has it.
  [[nodiscard]] void* input_of(const group_query& query) const {
    return own(input_ + bytes_of(query.variant));
  }

  // `layer` counts the rank's own, and `sums` is an offset into its memory.
  [[nodiscard]] device::kernel_call product(void* x, std::size_t layer, std::size_t sums) const;
  /// That of the last layer writes the query's witness too.
  [[nodiscard]] device::kernel_call activation(std::size_t sums, std::size_t layer,
                                               const group_query& query) const;

 private:
  /// The bytes in so many rows of x or of W.
  [[nodiscard]] std::size_t bytes_of(std::size_t rows) const {
    return rows * side_ * settings_.input_bytes();
  }
  void upload_rows(device::stream& queue, std::size_t offset, int matrix, band rows) const;
  [[nodiscard]] float answer(std::size_t index, const group_query& query) const;

  product_settings settings_;
  std::size_t side_;
  int first_layer_;
  band rows_;
  multiplier multiplier_;
  std::vector<int> result_rows_;
  std::size_t input_ = 0;
  std::vector<std::size_t> weights_;
  void* own_ = nullptr;
};

}  // namespace cotenant::workloads
