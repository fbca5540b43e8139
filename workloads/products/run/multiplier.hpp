#pragma once

#include <memory>

#include "device/blas.hpp"
#include "workloads/products/kernels.hpp"
#include "workloads/products/product_settings.hpp"

namespace cotenant::workloads {

/// Makes products with the library that the settings name. It outlives its calls.
class multiplier {
 public:
  multiplier(const product_settings& settings, const device::device_facts& facts)
      : blas_(settings.library == product_library::blas ? device::load_blas(facts) : nullptr) {}

  [[nodiscard]] device::kernel_call call_for(const device::matrix_product& product) const {
    return blas_ ? blas_->call_for(product) : product_call(product);
  }

 private:
  std::unique_ptr<device::blas> blas_;
};

}  // namespace cotenant::workloads
