#include "workloads/products/product_settings.hpp"

#include <string_view>

#include <fmt/format.h>

#include "model/settings/declare.hpp"

namespace cotenant::workloads {

query_demand product_settings::demand(int products, double bytes) const {
  const double multiply_adds = products * area() * side;
  return {.kernel_bytes = bytes,
          .operations = is_half() ? 0 : multiply_adds,
          .tensor_operations = is_half() ? multiply_adds : 0};
}

void product_settings::check() const {
  require(!is_half() || library == product_library::blas,
          "precision: cotenant's own kernel computes in fp32; fp16 is allowed with library blas");
  require(!is_half() || side % 2 == 0,
          fmt::format("matrix: {} is odd; allowed with precision fp16: an even side", side));
}

std::vector<setting_spec> declare_product_settings() {
  constexpr std::string_view multiplies = "workload matmul, stages or split-matmul";
  return {
      declare(
          &product_settings::side, codec::integer{4, 16384},
          {.name = "matrix",
           .default_text = "256",
           .help = "The side of each matrix. For matmul, size must be a multiple of its square.",
           .needs = multiplies,
           .effect = work_effect::changes}),
      declare(&product_settings::library, codec::choice<product_library>{},
              {.name = "library",
               .default_text = "own",
               .help = "What multiplies matrices: cotenant's own kernel, or cuBLAS, hipBLAS or on "
                       "the host OpenBLAS.",
               .needs = multiplies,
               .effect = work_effect::moves}),
      declare(&product_settings::precision, codec::choice<product_precision>{},
              {.name = "precision",
               .default_text = "fp32",
               .help = "The type of the matrices' elements. fp16 needs library blas, and uses "
                       "tensor cores. Sums are formed in fp32.",
               .needs = multiplies,
               .effect = work_effect::changes}),
  };
}

}  // namespace cotenant::workloads
