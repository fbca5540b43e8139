#pragma once

#include <memory>

#include "device/device.hpp"
#include "device/matrix_product.hpp"

namespace cotenant::device {

/// A BLAS library, loaded at run time. It outlives the calls that it makes.
class blas : public immovable {
 public:
  [[nodiscard]] virtual kernel_call call_for(const matrix_product& product) = 0;
};

/// Each back end defines this: cuBLAS, hipBLAS, or on the host a CBLAS. It acts on the device that
/// the calling thread has opened. Throws std::runtime_error if the library is not installed.
std::unique_ptr<blas> load_blas(const device_facts& facts);

}  // namespace cotenant::device
