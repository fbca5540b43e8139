#include "device/cuda/driver/driver.hpp"

#include <stdexcept>

#include <fmt/format.h>

namespace cotenant::device::cuda {

const ipc::shared_library& driver_library() {
  static const ipc::shared_library library{"libcuda.so.1"};
  return library;
}

void check_driver(CUresult code, const char* call) {
  if (code == CUDA_SUCCESS) {
    return;
  }
  const char* name = nullptr;
  if (auto* const name_of_error = COTENANT_FIND(driver_library(), cuGetErrorName)) {
    name_of_error(code, &name);
  }
  throw std::runtime_error(
      fmt::format("{} (in {})", name != nullptr ? name : "an unknown error", call));
}

}  // namespace cotenant::device::cuda
