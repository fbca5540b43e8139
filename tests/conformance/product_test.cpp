// cotenant's own matrix product, in the shapes that take each of its kernels.

#include <cstddef>
#include <vector>

#include "tests/conformance/subject.hpp"
#include "workloads/group/run/group_work.hpp"
#include "workloads/products/kernels.hpp"

namespace cotenant::testing {
namespace {

std::vector<float> small_numbers(int count, int period) {
  std::vector<float> values(static_cast<std::size_t>(count));
  for (int next = 0; float& value : values) {
    value = static_cast<float>((next++ % period) - 5);
  }
  return values;
}

TEST_CASE_METHOD(backend_fixture,
                 "a product is right in every shape, and writes nothing beyond its result",
                 "[odd]") {
  device::matrix_product shape = GENERATE(
      device::matrix_product{.rows = 5, .columns = 7, .depth = 3, .a_stride = 9, .count = 3},
      device::matrix_product{.rows = 65, .columns = 67, .depth = 33, .a_stride = 33},
      device::matrix_product{.rows = 64, .columns = 128, .depth = 48, .a_stride = 64, .count = 2},
      device::matrix_product{
          .rows = 128, .columns = 64, .depth = 32, .a_stride = 32, .count = 128});
  const auto a = small_numbers(shape.count * shape.rows * shape.a_stride, 13);
  const auto b = small_numbers(shape.count * shape.depth * shape.columns, 11);
  const int results = shape.count * shape.rows * shape.columns;
  std::vector<float> expected(static_cast<std::size_t>(results) + 64, -1000);

  const auto context = open();
  const auto queue = context->create_stream(stream_kind::custom, 0);
  std::vector<device::buffer> buffers;
  const auto uploaded = [&](const std::vector<float>& values) {
    auto* const to = buffers
                         .emplace_back(context->allocate(values.size() * sizeof(float),
                                                         device::memory_place::device))
                         .on_device<float>();
    workloads::upload(*queue, to, values);
    return to;
  };
  shape.a = uploaded(a);
  shape.b = uploaded(b);
  shape.c = uploaded(expected);
  queue->launch(workloads::product_call(shape));

  for (std::ptrdiff_t index = 0; index < results; ++index) {
    const std::ptrdiff_t row = index / shape.columns;
    const float* const left = a.data() + (row * shape.a_stride);
    const float* const right =
        b.data() + (row / shape.rows * shape.depth * shape.columns) + (index % shape.columns);
    float sum = 0;
    for (std::ptrdiff_t k = 0; k < shape.depth; ++k) {
      sum += left[k] * right[k * shape.columns];
    }
    expected[static_cast<std::size_t>(index)] = sum;
  }
  CHECK((workloads::download<float>(*queue, shape.c, expected.size()) == expected));
}

}  // namespace

}  // namespace cotenant::testing
