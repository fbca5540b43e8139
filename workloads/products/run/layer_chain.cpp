#include "workloads/products/run/layer_chain.hpp"

#include <algorithm>
#include <cstdint>

#include "model/support/half.hpp"

namespace cotenant::workloads {
namespace {

constexpr std::size_t distinct_rows = most_variants;
constexpr int modulus = (2 * activation_limit) + 1;

/// A value that looks random, and that every rank can work out. Matrix 0 is x, and 1 the first W.
int value_at(int matrix, std::size_t index) {
  std::uint64_t bits =
      (index + (static_cast<std::uint64_t>(matrix) << 32U) + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 29U)) * 0xbf58476d1ce4e5b9U;
  return static_cast<int>(((bits >> 32U) * modulus) >> 32U) - activation_limit;
}

/// In integers, and with no code in common with the kernels.
std::vector<int> next_rows(const std::vector<int>& rows, std::size_t side, int layer,
                           const std::function<void()>& on_progress) {
  std::vector<int> sums(rows.size());
  std::vector<int> weights(side);
  for (std::size_t k = 0; k < side; ++k) {
    for (std::size_t column = 0; column < side; ++column) {
      weights[column] = value_at(layer + 1, (k * side) + column);
    }
    for (std::size_t first = 0; first < rows.size(); first += side) {
      for (std::size_t column = 0; column < side; ++column) {
        sums[first + column] += rows[first + k] * weights[column];
      }
    }
    on_progress();
  }
  for (int& sum : sums) {
    sum = (((sum % modulus) + modulus) % modulus) - activation_limit;
  }
  return sums;
}

}  // namespace

layer_chain::layer_chain(const product_settings& settings, const device::device_facts& facts,
                         int layers, const std::function<void()>& on_progress)
    : settings_(settings),
      side_(static_cast<std::size_t>(settings.side)),
      multiplier_(settings, facts),
      result_rows_(distinct_rows * side_) {
  for (std::size_t index = 0; index < result_rows_.size(); ++index) {
    result_rows_[index] = value_at(0, index);
  }
  for (int layer = 0; layer < layers; ++layer) {
    result_rows_ = next_rows(result_rows_, side_, layer, on_progress);
  }
}

void layer_chain::upload_values(device::stream& queue, void* to,
                                const std::vector<float>& values) const {
  if (!settings_.is_half()) {
    upload(queue, to, values);
    return;
  }
  std::vector<half_bits> halves(values.size());
  std::ranges::transform(values, halves.begin(), to_half);
  upload(queue, to, halves);
}

void layer_chain::upload_input(device::stream& queue, void* to) const {
  std::vector<float> values((side_ + most_variants) * side_);
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = static_cast<float>(value_at(0, index % result_rows_.size()));
  }
  upload_values(queue, to, values);
}

void layer_chain::upload_weights(device::stream& queue, void* to, int layer, band rows) const {
  std::vector<float> values(rows.count * side_);
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = static_cast<float>(value_at(layer + 1, (rows.first * side_) + index));
  }
  upload_values(queue, to, values);
}

// NOLINTBEGIN(readability-non-const-parameter): the kernels write through them
device::kernel_call layer_chain::product(void* x, const void* weights, band part,
                                         float* sums) const {
  return multiplier_.call_for({.a = at_offset<void>(x, part.first * settings_.input_bytes()),
                               .b = weights,
                               .c = sums,
                               .rows = settings_.side,
                               .columns = settings_.side,
                               .depth = static_cast<int>(part.count),
                               .a_stride = settings_.side,
                               .half_inputs = settings_.is_half()});
}

device::kernel_call layer_chain::activation(const float* sums, void* x, float* witness) const {
  return activation_call({.sums = sums,
                          .results = x,
                          .count = side_ * side_,
                          .half_results = settings_.is_half(),
                          .witness = witness});
}
// NOLINTEND(readability-non-const-parameter)

float layer_chain::answer(std::size_t index, const group_query& query) const {
  return static_cast<float>(result_rows_[(index + (query.variant * side_)) % result_rows_.size()]);
}

known_element layer_chain::witness(const group_query& query) const {
  const std::size_t last = (side_ * side_) - 1;
  return {.index = last, .value = answer(last, query)};
}

void layer_chain::check(device::stream& queue, const void* x, const group_query& query) const {
  std::vector<float> values;
  if (settings_.is_half()) {
    std::ranges::transform(download<half_bits>(queue, x, side_ * side_), std::back_inserter(values),
                           from_half);
  } else {
    values = download<float>(queue, x, side_ * side_);
  }
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (values[index] != answer(index, query)) {
      throw wrong_result(index, values[index], answer(index, query));
    }
  }
}

}  // namespace cotenant::workloads
