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
                           const ipc::group& group) {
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
    group.beat();
  }
  for (int& sum : sums) {
    sum = (((sum % modulus) + modulus) % modulus) - activation_limit;
  }
  return sums;
}

}  // namespace

layer_chain::layer_chain(const run_site& site, int first_layer, int end_layer, band rows)
    : settings_(site.settings.own<product_settings>()),
      side_(static_cast<std::size_t>(settings_.side)),
      first_layer_(first_layer),
      rows_(rows),
      multiplier_(settings_, site.context.facts()),
      result_rows_(distinct_rows * side_),
      weights_(static_cast<std::size_t>(end_layer - first_layer)) {
  for (std::size_t index = 0; index < result_rows_.size(); ++index) {
    result_rows_[index] = value_at(0, index);
  }
  for (int layer = 0; layer < end_layer; ++layer) {
    result_rows_ = next_rows(result_rows_, side_, layer, *site.group);
  }
}

void layer_chain::reserve_inputs() {
  input_ = reserve(first_layer_ == 0 ? bytes_of(side_ + most_variants) : 0);
  std::ranges::generate(weights_, [&] { return reserve(bytes_of(rows_.count)); });
}

void layer_chain::upload_rows(device::stream& queue, std::size_t offset, int matrix,
                              band rows) const {
  std::vector<float> values(rows.count * side_);
  for (std::size_t index = rows.first * side_; float& value : values) {
    value = static_cast<float>(value_at(matrix, matrix == 0 ? index % result_rows_.size() : index));
    ++index;
  }
  if (!settings_.is_half()) {
    upload(queue, own(offset), values);
    return;
  }
  std::vector<half_bits> halves(values.size());
  std::ranges::transform(values, halves.begin(), to_half);
  upload(queue, own(offset), halves);
}

void layer_chain::load(device::stream& queue, void* own_memory) {
  own_ = own_memory;
  if (first_layer_ == 0) {
    upload_rows(queue, input_, 0, {.count = side_ + most_variants});
  }
  for (int matrix = first_layer_ + 1; const std::size_t offset : weights_) {
    upload_rows(queue, offset, matrix++, rows_);
  }
}

device::kernel_call layer_chain::product(void* x, std::size_t layer, std::size_t sums) const {
  return multiplier_.call_for({.a = at_offset<void>(x, rows_.first * settings_.input_bytes()),
                               .b = own(weights_[layer]),
                               .c = own(sums),
                               .rows = settings_.side,
                               .columns = settings_.side,
                               .depth = static_cast<int>(rows_.count),
                               .a_stride = settings_.side,
                               .half_inputs = settings_.is_half()});
}

device::kernel_call layer_chain::activation(std::size_t sums, std::size_t layer,
                                            const group_query& query) const {
  return activation_call({.sums = at_offset<float>(own_, sums),
                          .results = output_of(query),
                          .count = side_ * side_,
                          .half_results = settings_.is_half(),
                          .witness = layer + 1 == layers() ? query.witness : nullptr});
}

float layer_chain::answer(std::size_t index, const group_query& query) const {
  return static_cast<float>(result_rows_[(index + (query.variant * side_)) % result_rows_.size()]);
}

std::optional<known_element> layer_chain::witness(const group_query& query) const {
  const std::size_t last = (side_ * side_) - 1;
  return known_element{.index = last, .value = answer(last, query)};
}

void layer_chain::check_output(device::stream& queue, const group_query& query) const {
  const void* const x = output_of(query);
  std::vector<float> values;
  if (settings_.is_half()) {
    std::ranges::transform(download<half_bits>(queue, x, side_ * side_), std::back_inserter(values),
                           from_half);
  } else {
    values = download<float>(queue, x, side_ * side_);
  }
  for (std::size_t index = 0; index < values.size(); ++index) {
    check_element(index, values[index], answer(index, query));
  }
}

}  // namespace cotenant::workloads
